// The commands that look at tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/cli/invocation.h"
#include "client/cli/paging.h"

namespace tablegc::v1 {
class ListTablesRequest;
class ListTablesResponse;
}  // namespace tablegc::v1

namespace tablegc::cli {

// Enums are given in the words that the output uses. An empty filter lets everything through.
struct ListOptions {
  std::vector<std::string> states;
  std::string schema_glob;
  std::string name_glob;
  std::string rule;
  std::string owner;
  std::string role;
  int64_t run_id = 0;
  std::string order;
  bool members = false;
  Paging paging;
};

// Exactly one of the two fields is set, except that `history` may leave both empty.
struct Subject {
  std::string table;
  std::string whole_schema;
};

struct HistoryOptions {
  Subject subject;
  ListOptions filter;
  std::optional<absl::Duration> since;
  bool members = false;
  Paging paging;
};

Result List(const Invocation& invocation, const ListOptions& options);
Result Why(const Invocation& invocation, const Subject& subject);
Result History(const Invocation& invocation, const HistoryOptions& options);
// Lists by owner the tables that fall due within `within`, in a form that can be mailed.
Result Upcoming(const Invocation& invocation, const ListOptions& options, absl::Duration within);

// The two halves of Upcoming(), which `plan --within` uses too.
void SelectUpcoming(v1::ListTablesRequest& request, absl::Duration within);
Lines UpcomingView(const v1::ListTablesResponse& list, absl::Duration within);

v1::ListTablesRequest ToRequest(const Invocation& invocation, const ListOptions& options);

}  // namespace tablegc::cli
