#pragma once

#include <string>

#include "absl/status/status.h"
#include "service/config/config.h"

namespace tablegc {

struct DaemonOptions {
  std::string config_path;  // May be empty in test mode.
  BackEnd back_end = BackEnd::kPostgres;
  std::string listen;  // Only for test mode: see AdaptToTestMode().
};

// Serves until SIGTERM or SIGINT, and reloads on SIGHUP. Call it before starting any thread.
absl::Status RunDaemon(const DaemonOptions& options);

// Reads the file, and adapts it to test mode if that is asked for.
absl::StatusOr<Config> ReadConfig(const DaemonOptions& options);

}  // namespace tablegc
