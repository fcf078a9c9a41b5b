#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "service/app/target.h"

namespace tablegc {

struct SweepOptions {
  DatabaseOptions target;
  std::vector<std::string> schemas;  // Globs, as are the next two.
  std::vector<std::string> match;
  std::vector<std::string> exclude;
  std::vector<std::string> whole_schemas;  // Globs, in place of `schemas` and `match`.
  std::vector<std::string> regexes;
  std::vector<std::string> kinds;
  std::string list_path;  // Of table names; "-" is standard input.
  std::optional<absl::Duration> older_than;
  std::optional<absl::Duration> idle_for;
  std::optional<absl::Duration> quarantine;
  std::optional<absl::Duration> max_stall;
  std::string archive_to;
  std::string age_from;
  std::string idle_from;
  std::vector<std::string> standbys;         // Connection strings.
  std::vector<std::string> unread_standbys;  // Globs.
  bool allow_references = false;
  std::string preset;
  int keep_last = 0;
  std::string date_format;
  std::vector<std::string> take_along;
  std::optional<int> connections;
  int64_t stop_after_bytes = 0;  // 0 for no limit.
  bool acknowledge_publications = false;
  bool allow_empty = false;
  bool json = false;
  bool yes = false;
};

// Runs `tablegc plan`, or with `yes` `tablegc run`, on a service inside this process. Returns their
// exit status. InvalidArgument if the options make no sense.
absl::StatusOr<int> Sweep(const SweepOptions& options);

}  // namespace tablegc
