#pragma once

#include "service/app/daemon.h"

namespace tablegc {

struct CheckOptions {
  bool strict = false;  // A warning makes the check fail.
  bool json = false;
};

// Checks all that can be checked without connecting, and prints the rules in words.
absl::Status CheckConfig(const DaemonOptions& daemon, const CheckOptions& options);

}  // namespace tablegc
