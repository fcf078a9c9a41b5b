#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "service/app/target.h"

namespace tablegc {

struct ReportOptions {
  DatabaseOptions target;
  std::vector<std::string> schemas;  // Globs. Empty means all.
  bool csv = false;
  bool json = false;
};

// Prints what looks like garbage. It only reads, so it also works on a standby.
absl::Status PrintReport(const ReportOptions& options);

}  // namespace tablegc
