#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "service/app/target.h"
#include "service/config/rule_options.h"

namespace tablegc {

struct SweepOptions {
  DatabaseOptions target;
  std::vector<std::string> schemas;  // Globs.
  std::string list_path;             // A file of table names; "-" is standard input.
  std::vector<std::string> tables;   // Table names from the command line, quoted as in SQL.
  config::GivenRuleOptions rule;
  std::optional<absl::Duration> quarantine;
  std::optional<absl::Duration> max_stall;
  StandbyOptions standbys;
  std::optional<int> connections;
  int64_t stop_after_bytes = 0;  // 0 for no limit.
  bool acknowledge_publications = false;
  bool allow_empty = false;
  bool json = false;
  bool yes = false;
  bool quiet = false;
  std::string note;

  bool has_list() const { return !list_path.empty() || !tables.empty(); }
};

// Runs `tablegc plan`, or `tablegc run` if `yes` is set, on a service inside this process. Returns
// that command's exit status, or InvalidArgument if the options make no sense.
absl::StatusOr<int> Sweep(const SweepOptions& options);

}  // namespace tablegc
