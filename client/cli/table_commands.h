// The commands that look at tables, and those that lease, hold and restore them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/cli/invocation.h"
#include "client/cli/paging.h"

namespace tablegc::cli {

// Enums are given in the words that the output uses. An empty filter lets everything through.
struct ListOptions {
  std::vector<std::string> states;
  std::string schema_glob;
  std::string name_glob;
  std::string rule;
  std::string owner;
  std::string order;
  bool members = false;
  Paging paging;
};

// One of the two, or for `history` neither.
struct Subject {
  std::string table;
  std::string whole_schema;
};

struct HistoryOptions {
  Subject subject;
  int64_t run_id = 0;
  std::optional<absl::Duration> since;
  bool members = false;
  Paging paging;
};

Result List(const Invocation& invocation, const ListOptions& options);
Result Why(const Invocation& invocation, const Subject& subject);
Result History(const Invocation& invocation, const HistoryOptions& options);
Result Suggest(const Invocation& invocation);

// Each command reads the fields that its request has.
struct ChangeOptions {
  std::vector<std::string> tables;
  std::vector<std::string> whole_schemas;
  // A file of further names; "-" is standard input.
  std::string from;
  std::string owner;
  std::optional<absl::Duration> ttl;
  std::string action;
  std::optional<absl::Duration> keep_for;
  std::vector<std::string> take_along;
  std::string note;
};

// Each 10,000 names change together or not at all, and an error says how many have changed.
Result Register(const Invocation& invocation, const ChangeOptions& options);
Result Renew(const Invocation& invocation, const ChangeOptions& options);
Result Release(const Invocation& invocation, const ChangeOptions& options);
Result Unregister(const Invocation& invocation, const ChangeOptions& options);
Result Hold(const Invocation& invocation, const ChangeOptions& options);
Result Unhold(const Invocation& invocation, const ChangeOptions& options);

// One of the first three says what to restore.
struct RestoreOptions {
  Subject subject;
  uint32_t table_id = 0;
  int64_t run_id = 0;
  std::string new_name;
};

Result Restore(const Invocation& invocation, const RestoreOptions& options);

}  // namespace tablegc::cli
