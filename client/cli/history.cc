#include <fmt/format.h>

#include <map>
#include <tuple>

#include "client/cli/page_stream.h"
#include "client/cli/table_commands.h"
#include "client/cli/words.h"
#include "client/client.h"

namespace tablegc::cli {
namespace {

// The ledger entries that one action wrote for the same cause.
using Deed = std::vector<const v1::LedgerEntry*>;

std::vector<Deed> DeedsOf(const v1::ListHistoryResponse& history) {
  using Key = std::tuple<int64_t, int, int, std::string, std::string, std::string, std::string,
                         std::string>;
  std::map<Key, size_t> places;
  std::vector<Deed> deeds;
  for (const v1::LedgerEntry& entry : history.entries()) {
    // Entries that no run wrote stay in their order, since a hold may be lifted and put back.
    const bool by_run = entry.run_id() != 0;
    const Key key = {
        entry.run_id(),    entry.event(),
        entry.reason(),    entry.caller(),
        entry.source(),    entry.rule_description(),
        entry.leased_by(), by_run ? entry.archive() : Minute(entry.time()) + entry.note()};
    const auto [place, added] = places.try_emplace(key, deeds.size());
    if (added || (!by_run && place->second + 1 < deeds.size())) {
      place->second = deeds.size();
      deeds.emplace_back();
    }
    deeds[place->second].push_back(&entry);
  }
  return deeds;
}

std::string EvidenceOf(const v1::LedgerEntry& entry) {
  if (!entry.has_age_time())
    return If(entry.run_id() != 0 && entry.rule_description().empty(), entry.note());
  return fmt::format("{}: {}{}", Word(entry.age_evidence()), Minute(entry.age_time()),
                     If(entry.has_idle_time(), ", idle since " + Minute(entry.idle_time())));
}

void AddDeed(Lines& lines, const Deed& deed) {
  const v1::LedgerEntry& first = *deed.front();
  const bool by_run = first.run_id() != 0;

  Grid grid = {"TABLE", "KIND", "ROLE", ">ID", ">SIZE", "*EVIDENCE"};
  int64_t bytes = 0;
  for (const v1::LedgerEntry* entry : deed) {
    bytes += entry->size_bytes();
    grid.Add({entry->members_only()
                  ? text::Plural(entry->member_count(), "member") + " of " + entry->table()
                  : WithMembers(entry->table(), entry->member_count()),
              UnlessTable(entry->kind()), entry->owner_role(), std::to_string(entry->table_id()),
              If(by_run, text::FormatBytes(entry->size_bytes())), EvidenceOf(*entry)});
  }
  const bool by_rule = !first.rule_description().empty();
  Lines section = Facts({
      {by_run ? "Started by" : "By",
       first.caller() + If(first.approved(), ", who also approved it")},
      {"Rule", If(by_rule, first.source() + ": " + first.rule_description())},
      {"Reason", If(by_run && !by_rule,
                    Word(first.reason()) + If(!first.source().empty(), ", " + first.source()))},
      {"Leased by", first.leased_by()},
      {"Note", If(!by_run || by_rule, first.note())},
      {"Archive", first.archive()},
  });
  Append(section, grid.Render());
  AddSection(
      lines,
      fmt::format("{}  {}{} {}{}", When(first.time()),
                  If(by_run, fmt::format("run {} ", first.run_id())), Word(first.event()),
                  text::FormatCount(std::ssize(deed)), If(by_run, ", " + text::FormatBytes(bytes))),
      section);
}

Lines HistoryView(const v1::ListHistoryResponse& history) {
  if (history.entries().empty()) return {"Nothing on record."};
  Lines lines;
  for (const Deed& deed : DeedsOf(history)) AddDeed(lines, deed);
  AddPagingHint(lines, history.next_page_token());
  return lines;
}

}  // namespace

Result History(const Invocation& invocation, const HistoryOptions& options) {
  auto request = invocation.NewRequest<v1::ListHistoryRequest>();
  request.set_table(options.subject.table);
  request.set_whole_schema(options.subject.whole_schema);
  request.set_run_id(options.filter.run_id);
  request.set_schema_glob(options.filter.schema_glob);
  request.set_name_glob(options.filter.name_glob);
  request.set_rule(options.filter.rule);
  request.set_owner_role(options.filter.role);
  request.set_members(options.members);
  request.set_marks(true);
  if (options.since) *request.mutable_max_age() = client::ToProto(*options.since);
  request.set_page_token(options.paging.page_token);
  if (!invocation.json()) {
    return invocation.Present(invocation.client().ListAll(request, options.paging.limit),
                              HistoryView);
  }
  ASSIGN_OR_RETURN(HistoryStream stream,
                   HistoryStream::Open(invocation.client(), request, options.paging.limit));
  return Report{.json = {[entries = std::move(stream)](JsonWriter& json) mutable {
                  absl::Status status = entries.Print(json.Key("entries"));
                  json.Key("next_page_token").String(entries.page().next_page_token());
                  return status;
                }}};
}

}  // namespace tablegc::cli
