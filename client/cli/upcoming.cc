#include <map>

#include "absl/strings/str_join.h"
#include "client/cli/table_commands.h"
#include "client/cli/words.h"
#include "client/client.h"
#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

std::string FateOf(const v1::Table& table) {
  if (table.action() == v1::ACTION_REPORT)
    return fmt::format("to be reported by rule {}, which takes no action yet", table.rule());
  return fmt::format("to be {}, {}",
                     table.action() == v1::ACTION_DROP ? "dropped for good" : "quarantined",
                     table.state() == v1::TABLE_STATE_HELD ? "when their hold expires"
                     : table.has_quarantine()              ? "at the end of their quarantine"
                     : table.rule().empty()                ? "at the end of their lease"
                                                           : "by rule " + table.rule());
}

}  // namespace

void SelectUpcoming(v1::ListTablesRequest& request, absl::Duration within) {
  request.set_order(v1::TABLE_ORDER_DUE_FIRST);
  *request.mutable_due_within() = client::ToProto(within);
  request.set_with_reported(true);
}

// Lists every name rather than a sample, because each owner has to find their own tables.
Lines UpcomingView(const v1::ListTablesResponse& list, absl::Duration within) {
  if (list.tables().empty())
    return {fmt::format("Nothing falls due within {}.", text::SpellDuration(within))};
  std::map<std::string, std::map<std::string, std::vector<std::string>>> by_owner;
  for (const v1::Table& table : list.tables()) {
    const std::string day = When(table.due_time()).substr(0, 10);
    by_owner[table.owner_role()][fmt::format("From {}: {}", day, FateOf(table))].push_back(
        KnownAs(table) + If(table.kind() != v1::KIND_TABLE, " (" + Noun(table.kind()) + ")"));
  }
  Lines lines = {fmt::format("Unless something changes, these will fall due within {} ({} in all).",
                             text::SpellDuration(within), text::FormatCount(list.total_size()))};
  for (const auto& [owner, days] : by_owner) {
    Lines section;
    for (const auto& [heading, names] : days) {
      Append(section, Wrap(fmt::format("{} ({})", heading, text::FormatCount(std::ssize(names)))));
      Append(section, Wrap(absl::StrJoin(names, ", "), kSectionWidth - 2), "  ");
    }
    AddSection(lines, "Owned by " + owner, section);
  }
  AddSection(
      lines, "To keep a table, or to get it back from quarantine, run one of these as its owner.",
      {"SELECT tablegc.hold('schema.table', 'why it is needed');  -- or hold_schema('schema', ...)",
       "SELECT tablegc.restore('schema.table');"});
  return lines;
}

Result Upcoming(const Invocation& invocation, const ListOptions& options, absl::Duration within) {
  v1::ListTablesRequest request = ToRequest(invocation, options);
  SelectUpcoming(request, within);
  invocation.WarnOfOldRules();
  return invocation.Present(invocation.client().ListAll(request),
                            [&](const auto& list) { return UpcomingView(list, within); });
}

}  // namespace tablegc::cli
