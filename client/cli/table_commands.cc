#include "client/cli/table_commands.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "absl/strings/str_join.h"
#include "client/cli/table_stream.h"
#include "client/cli/terminal.h"
#include "client/cli/words.h"
#include "client/client.h"
#include "common/text/name_list.h"
#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

using client::Client;
using client::ToProto;
using text::FormatBytes;
using text::FormatCount;
using text::Plural;
using Tables = google::protobuf::RepeatedPtrField<v1::Table>;

constexpr int kMaxChangedRows = 20;

Lines ListView(const v1::ListTablesResponse& list, bool members) {
  if (list.tables().empty()) return {"No tables."};
  Grid grid = {"TABLE", "KIND", "STATE", "REASON", ">SIZE", "DUE", "RULE", "OWNER", "WAS"};
  bool trees = false;
  bool only_tables = true;
  for (const v1::Table& table : list.tables()) {
    trees |= table.member_count() > 0;
    only_tables &= UnlessTable(table.kind()).empty();
    grid.Add({WithMembers(table.name(), table.member_count()), UnlessTable(table.kind()),
              Word(table.state()), Word(table.reason()), SizeIn(table.state(), table.size_bytes()),
              When(table.due_time()), table.rule(), table.lease().owner(),
              table.quarantine().original_name()});
  }
  Lines lines = grid.Render();
  AddSection(lines, "",
             {If(list.tables_size() < list.total_size(), FormatCount(list.tables_size()) + " of ") +
              Plural(list.total_size(), only_tables ? "table" : "object") +
              If(trees && !members,
                 only_tables ? ", counting each tree as one; --members lists them all"
                             : ", counting each tree or schema as one; --members lists them all")});
  AddPagingHint(lines, list.next_page_token());
  return lines;
}

std::string InWords(const v1::Lease& lease) {
  std::vector<std::string> along;
  for (const int more : lease.take_along()) along.push_back(Word(static_cast<v1::TakeAlong>(more)));
  return fmt::format("until {}, ttl {}{}{}{}", When(lease.end_time()),
                     text::SpellDuration(client::FromProto(lease.ttl())),
                     If(!lease.owner().empty(), ", owner " + lease.owner()),
                     If(!lease.caller().empty(), ", by " + lease.caller()),
                     If(!along.empty(), ", with all its " + absl::StrJoin(along, " and ")));
}

std::string InWords(const v1::Hold& hold) {
  return fmt::format("since {}{}{}", When(hold.create_time()),
                     If(!hold.caller().empty(), " by " + hold.caller()),
                     If(!hold.note().empty(), ": " + hold.note()));
}

std::string InWords(const v1::Quarantine& quarantine) {
  return fmt::format(
      "was {}; moved by run {} on {}, for {}{}{}", quarantine.original_name(), quarantine.run_id(),
      When(quarantine.start_time()), text::SpellDuration(client::FromProto(quarantine.keep_for())),
      If(quarantine.stage() != v1::STAGE_UNSPECIFIED && quarantine.stage() != v1::STAGE_QUARANTINED,
         "; " + Word(quarantine.stage())),
      If(quarantine.archived(), "; archived"));
}

Lines WhyView(const v1::ExplainTableResponse& response) {
  const v1::Table& table = response.table();
  Lines lines;
  AddSection(lines, fmt::format("{} is {}", table.name(), Word(table.state())),
             Facts({
                 {"Why", table.explanation()},
                 {"Kind", UnlessTable(table.kind())},
                 {"Rule", table.rule() + If(!response.rule_description().empty(),
                                            ": " + response.rule_description())},
                 {"Due", When(table.due_time())},
                 {"Action", Word(table.action())},
                 {"Dates from", If(table.has_age_time(),
                                   fmt::format("{} or before, going by {}", When(table.age_time()),
                                               Word(table.age_evidence())))},
                 {"Lease", If(table.has_lease(), InWords(table.lease()))},
                 {"Hold", If(table.has_hold(), InWords(table.hold()))},
                 {"Quarantine", If(table.has_quarantine(), InWords(table.quarantine()))},
                 {"Members", If(table.member_count() > 0, FormatCount(table.member_count()))},
                 {"Member of", table.root()},
                 {"Size", FormatBytes(table.size_bytes())},
                 {"Role", table.owner_role()},
                 {"Id", std::to_string(table.id())},
             }));
  AddSection(lines, "Warnings", {response.warnings().begin(), response.warnings().end()});
  return lines;
}

Lines HistoryView(const v1::ListHistoryResponse& history) {
  if (history.entries().empty()) return {"Nothing on record."};
  Grid grid = {"TIME", "EVENT",  "TABLE",  "KIND",   ">ID",    ">SIZE",
               ">RUN", "REASON", "SOURCE", "CALLER", "ARCHIVE"};
  for (const v1::LedgerEntry& entry : history.entries()) {
    const std::string what = entry.members_only()
                                 ? Plural(entry.member_count(), "member") + " of " + entry.table()
                                 : WithMembers(entry.table(), entry.member_count());
    grid.Add({When(entry.time()), Word(entry.event()), what, UnlessTable(entry.kind()),
              std::to_string(entry.table_id()), FormatBytes(entry.size_bytes()),
              If(entry.run_id() != 0, std::to_string(entry.run_id())), Word(entry.reason()),
              entry.source(), entry.caller(), entry.archive()});
  }
  Lines lines = grid.Render();
  AddPagingHint(lines, history.next_page_token());
  return lines;
}

Lines SuggestView(const v1::SuggestRulesResponse& suggestions) {
  if (suggestions.families().empty()) return {"No families of names to suggest a rule for."};
  Grid grid = {"SCHEMA", "NAMES", ">TABLES", ">SIZE", "OLDEST", "NEWEST", "PRESET", "MANAGED"};
  for (const v1::Family& family : suggestions.families()) {
    grid.Add({family.schema(), family.glob(), FormatCount(family.table_count()),
              EstimatedSize(family.size_bytes()), When(family.oldest_time()),
              When(family.newest_time()), family.preset(), family.managed() ? "yes" : "no"});
  }
  Lines lines = grid.Render();
  AddSection(lines, "", SplitLines(suggestions.rules_yaml()));
  return lines;
}

struct Counts {
  void Add(v1::Kind kind, int64_t count) {
    if (kind == v1::KIND_TABLE || kind == v1::KIND_UNSPECIFIED) {
      tables += count;
      return;
    }
    const auto known = std::ranges::find(others, kind, &v1::KindCount::kind);
    v1::KindCount& sum = known == others.end() ? *others.Add() : *known;
    sum.set_kind(kind);
    sum.set_count(sum.count() + count);
  }

  int64_t tables = 0;
  KindCounts others;
};

// Such as "Held 3 tables.", and what now becomes of the first few. A root stands for its members.
Lines ChangeView(std::string_view deed, const Counts& counts, const Tables& tables) {
  int64_t count = counts.tables;
  for (const v1::KindCount& other : counts.others) count += other.count();
  std::set<std::string> roots;
  for (const v1::Table& table : tables) {
    if (table.member_count() > 0) roots.insert(table.name());
  }
  Lines lines = {fmt::format("{} {}.", deed, Things(counts.tables, counts.others))};
  Grid grid = {"TABLE", "STATE", "WHY"};
  int shown = 0;
  int64_t folded = 0;
  for (const v1::Table& table : tables) {
    if (roots.contains(table.root())) {
      ++folded;
    } else if (shown < kMaxChangedRows) {
      grid.Add({WithMembers(table.name(), table.member_count()), Word(table.state()),
                table.explanation()});
      ++shown;
    }
  }
  const int64_t rows = folded > 0 ? tables.size() - folded : count;
  if (shown > 0) AddSection(lines, "", WithRest(grid.Render(), shown, rows));
  return lines;
}

template <typename Response>
Counts CountOf(const Response& response) {
  Counts counts;
  if constexpr (requires { response.table_count(); }) {
    counts.tables = response.table_count();
    for (const v1::KindCount& other : response.other_counts())
      counts.Add(other.kind(), other.count());
  } else {
    for (const v1::Table& table : response.tables()) counts.Add(table.kind(), 1);
  }
  return counts;
}

// A tree that has lost members is no plain success.
template <typename Response>
Result PresentChange(const Invocation& invocation, const absl::StatusOr<Response>& response,
                     std::string_view deed) {
  Result result = invocation.Present(response, [deed](const Response& changed) {
    Lines lines = ChangeView(deed, CountOf(changed), changed.tables());
    if constexpr (requires { changed.notes(); }) {
      AddSection(lines, "Notes", {changed.notes().begin(), changed.notes().end()});
    }
    return lines;
  });
  if constexpr (requires { response->incomplete(); }) {
    if (result.ok() && response->incomplete()) result->exit_status = kTablesRemain;
  }
  return result;
}

// Adds the response to one call to those of the calls before it.
template <typename Response>
void Accumulate(Response& all, const Response& part) {
  if constexpr (requires { all.end_time(); }) {
    if (!all.has_end_time() ||
        client::FromProto(part.end_time()) < client::FromProto(all.end_time())) {
      *all.mutable_end_time() = part.end_time();
    }
  }
  if constexpr (requires { all.table_count(); }) {
    all.set_table_count(all.table_count() + part.table_count());
    all.mutable_other_counts()->MergeFrom(part.other_counts());
  }
  if constexpr (requires { all.incomplete(); }) {
    all.set_incomplete(all.incomplete() || part.incomplete());
    all.mutable_notes()->MergeFrom(part.notes());
  }
  all.mutable_tables()->MergeFrom(part.tables());
}

absl::StatusOr<std::vector<std::string>> NamesIn(const ChangeOptions& options) {
  if (options.from.empty()) return options.tables;
  absl::StatusOr<std::vector<std::string>> names = text::ReadNameList(options.from);
  if (!names.ok()) return names;
  // That is what a failed export leaves, and its author must not believe the tables held.
  if (names->empty())
    return absl::InvalidArgumentError("the list names no table, so nothing was done.");
  names->insert(names->begin(), options.tables.begin(), options.tables.end());
  return names;
}

// Makes `call` for the tables that the options name, or else once, for their whole schemas or for
// the owner in `request`.
template <typename Request, typename Response>
Result Change(const Invocation& invocation, const ChangeOptions& options,
              absl::StatusOr<Response> (Client::*call)(const Request&) const, Request request,
              std::string_view deed) {
  request.mutable_whole_schemas()->Assign(options.whole_schemas.begin(),
                                          options.whole_schemas.end());
  if (options.tables.empty() && options.from.empty()) {
    return PresentChange(invocation, (invocation.client().*call)(request), deed);
  }
  const absl::StatusOr<std::vector<std::string>> names = NamesIn(options);
  if (!names.ok()) return names.status();
  Response all;
  int64_t done = 0;
  for (const std::span<const std::string> part : client::SplitIntoCalls(*names)) {
    request.mutable_tables()->Assign(part.begin(), part.end());
    const absl::StatusOr<Response> response = (invocation.client().*call)(request);
    if (!response.ok()) {
      return absl::Status(
          response.status().code(),
          std::string(response.status().message()) +
              If(done > 0, fmt::format(". {} the first {} of {} before that.", deed,
                                       FormatCount(done), Plural(std::ssize(*names), "table"))));
    }
    Accumulate(all, *response);
    done += std::ssize(part);
  }
  return PresentChange<Response>(invocation, std::move(all), deed);
}

// For a change that leaves tables to the rules.
Result WithWarnings(const Invocation& invocation, Result result) {
  if (result.ok()) invocation.WarnOfOldRules();
  return result;
}

}  // namespace

Result List(const Invocation& invocation, const ListOptions& options) {
  auto request = invocation.NewRequest<v1::ListTablesRequest>();
  for (const std::string& state : options.states)
    request.add_states(FromWord<v1::TableState>(state));
  request.set_schema_glob(options.schema_glob);
  request.set_name_glob(options.name_glob);
  request.set_rule(options.rule);
  request.set_lease_owner(options.owner);
  request.set_members(options.members);
  request.set_order(FromWord<v1::TableOrder>(options.order));
  request.set_page_token(options.paging.page_token);
  if (!invocation.json()) {
    return invocation.Present(invocation.client().ListAll(request, options.paging.limit),
                              [&](const auto& list) { return ListView(list, options.members); });
  }
  auto tables = TableStream::Open(invocation.client(), request, options.paging.limit);
  if (!tables.ok()) return tables.status();
  return Report{.stream = [tables = *std::move(tables)]() mutable {
    WritePart(R"({"tables":)");
    absl::Status status = tables.Print();
    WritePart(fmt::format(R"(,"next_page_token":{},"total_size":{})",
                          JsonString(tables.page().next_page_token()), tables.page().total_size()));
    return status;
  }};
}

Result Why(const Invocation& invocation, const Subject& subject) {
  auto request = invocation.NewRequest<v1::ExplainTableRequest>();
  request.set_table(subject.table);
  request.set_whole_schema(subject.whole_schema);
  return invocation.Present(invocation.client().ExplainTable(request), WhyView);
}

Result History(const Invocation& invocation, const HistoryOptions& options) {
  auto request = invocation.NewRequest<v1::ListHistoryRequest>();
  request.set_table(options.subject.table);
  request.set_whole_schema(options.subject.whole_schema);
  request.set_run_id(options.run_id);
  request.set_members(options.members);
  if (options.since) *request.mutable_max_age() = ToProto(*options.since);
  request.set_page_token(options.paging.page_token);
  return invocation.Present(invocation.client().ListAll(request, options.paging.limit),
                            HistoryView);
}

Result Suggest(const Invocation& invocation) {
  const auto request = invocation.NewRequest<v1::SuggestRulesRequest>();
  return invocation.Present(invocation.client().SuggestRules(request), SuggestView);
}

Result Register(const Invocation& invocation, const ChangeOptions& options) {
  auto request = invocation.NewRequest<v1::RegisterTablesRequest>();
  request.set_owner(options.owner);
  request.set_action(FromWord<v1::Action>(options.action));
  for (const std::string& more : options.take_along)
    request.add_take_along(FromWord<v1::TakeAlong>(more));
  if (options.ttl) *request.mutable_ttl() = ToProto(*options.ttl);
  if (options.keep_for) {
    if (request.action() != v1::ACTION_QUARANTINE)
      return UsageError("--keep-for needs --action quarantine.");
    *request.mutable_keep_for() = ToProto(*options.keep_for);
  }
  return Change(invocation, options, &Client::RegisterTables, request, "Registered");
}

Result Renew(const Invocation& invocation, const ChangeOptions& options) {
  auto request = invocation.NewRequest<v1::RenewLeasesRequest>();
  request.set_owner(options.owner);
  if (options.ttl) *request.mutable_ttl() = ToProto(*options.ttl);
  return Change(invocation, options, &Client::RenewLeases, request, "Renewed");
}

Result Release(const Invocation& invocation, const ChangeOptions& options) {
  auto request = invocation.NewRequest<v1::ReleaseLeasesRequest>();
  request.set_owner(options.owner);
  return WithWarnings(invocation,
                      Change(invocation, options, &Client::ReleaseLeases, request, "Released"));
}

Result Unregister(const Invocation& invocation, const ChangeOptions& options) {
  auto request = invocation.NewRequest<v1::UnregisterTablesRequest>();
  request.set_owner(options.owner);
  return WithWarnings(
      invocation, Change(invocation, options, &Client::UnregisterTables, request, "Unregistered"));
}

Result Hold(const Invocation& invocation, const ChangeOptions& options) {
  auto request = invocation.NewRequest<v1::HoldTablesRequest>();
  request.set_note(options.note);
  return Change(invocation, options, &Client::HoldTables, request, "Held");
}

Result Unhold(const Invocation& invocation, const ChangeOptions& options) {
  const auto request = invocation.NewRequest<v1::UnholdTablesRequest>();
  return WithWarnings(invocation, Change(invocation, options, &Client::UnholdTables, request,
                                         "Lifted the hold on"));
}

Result Restore(const Invocation& invocation, const RestoreOptions& options) {
  auto request = invocation.NewRequest<v1::RestoreTablesRequest>();
  if (!options.subject.table.empty()) request.set_table(options.subject.table);
  if (!options.subject.whole_schema.empty()) request.set_whole_schema(options.subject.whole_schema);
  if (options.table_id != 0) request.set_table_id(options.table_id);
  if (options.run_id != 0) request.set_run_id(options.run_id);
  request.set_new_name(options.new_name);
  return PresentChange(invocation, invocation.client().RestoreTables(request), "Restored");
}

}  // namespace tablegc::cli
