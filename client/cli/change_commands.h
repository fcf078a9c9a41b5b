// The commands that lease, hold and restore tables.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/table_commands.h"

namespace tablegc::cli {

// Tables that are selected by filters instead of by name. The command shows the selected tables,
// and changes them only with --yes.
struct Selection {
  ListOptions filter;
  bool yes = false;
  // Only show the tables, even for a filter that normally acts without --yes.
  bool preview = false;

  // Whether it has a filter other than the job and the run.
  bool narrowed() const {
    return !(filter.schema_glob + filter.name_glob + filter.rule + filter.role).empty();
  }
};

// The options of all these commands. Each command reads only the fields that apply to it.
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
  bool signpost = false;
};

// These commands change each group of 10,000 names together or not at all. An error says how many
// tables have already changed.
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
