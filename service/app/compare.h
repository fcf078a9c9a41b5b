#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace tablegc {

struct CompareOptions {
  std::string config_path;
  std::string other_path;
  std::string database;   // Empty for all databases of each configuration.
  absl::Duration within;  // Also compare what falls due within this time.
  bool json = false;
};

// Prints the tables that the two configurations treat differently, and the rules that differ. Each
// configuration is judged alone: without the protections of the stored configurations, and without
// waiting for notices.
absl::Status ComparePlans(const CompareOptions& options);

}  // namespace tablegc
