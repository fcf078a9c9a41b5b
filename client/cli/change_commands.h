// The commands that lease, hold and restore tables.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/table_commands.h"

namespace tablegc::cli {

// Tables by what they have in common. A change to them is shown first, and needs a yes.
struct Selection {
  ListOptions filter;
  bool yes = false;
  bool preview = false;  // Also for the filters that act at once.

  // Whether it has a filter other than the job and the run.
  bool narrowed() const {
    return !(filter.schema_glob + filter.name_glob + filter.rule + filter.role).empty();
  }
};

// Each command reads the fields that its request has.
struct ChangeOptions {
  std::vector<std::string> tables;
  std::vector<std::string> whole_schemas;
  // A file of further names; "-" is standard input.
  std::string from;
  std::optional<absl::Duration> ttl;
  std::string action;
  std::optional<absl::Duration> keep_for;
  std::vector<std::string> take_along;
  std::string note;
  Selection selection;
  bool allow_empty = false;
  bool only_restored = false;
  bool keep_flags = false;
  bool approve = false;
};

// Each 10,000 names change together or not at all, and an error says how many have changed.
Result Register(const Invocation& invocation, const ChangeOptions& options);
Result Renew(const Invocation& invocation, const ChangeOptions& options);
Result Release(const Invocation& invocation, const ChangeOptions& options);
Result Unregister(const Invocation& invocation, const ChangeOptions& options);
Result Hold(const Invocation& invocation, const ChangeOptions& options);
Result Unhold(const Invocation& invocation, const ChangeOptions& options);
Result WaiveArchive(const Invocation& invocation, const ChangeOptions& options);
// Takes up to 10,000 names.
Result QuarantineNamed(const Invocation& invocation, const ChangeOptions& options);

// The subject, the id or the selection says what to restore.
struct RestoreOptions {
  Subject subject;
  uint32_t table_id = 0;
  Selection selection;
  std::string new_name;
  bool rows_only = false;
};

Result Restore(const Invocation& invocation, const RestoreOptions& options);

}  // namespace tablegc::cli
