#include "client/cli/table_commands.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "client/cli/advice.h"
#include "client/cli/page_stream.h"
#include "client/cli/words.h"
#include "client/client.h"
#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

using text::FormatBytes;
using text::FormatCount;
using text::Plural;

Lines ListView(const v1::ListTablesResponse& list, const ListOptions& options) {
  if (list.tables().empty() && !options.owner.empty()) {
    return Wrap(
        fmt::format("No tables. --owner means the job that has leased them; for those of a role, "
                    "use --role {}.",
                    ShellWord(options.owner)));
  }
  if (list.tables().empty()) return {"No tables."};
  Grid grid = {"TABLE", "KIND", "STATE", "REASON", ">SIZE", "DUE", "RULE", "OWNER", "WAS"};
  bool trees = false;
  bool only_tables = true;
  for (const v1::Table& table : list.tables()) {
    trees |= table.member_count() > 0;
    only_tables &= UnlessTable(table.kind()).empty();
    grid.Add({WithMembers(table.name(), table.member_count()), UnlessTable(table.kind()),
              Word(table.state()),
              If(Word(table.reason()) != Word(table.state()), Word(table.reason())),
              SizeIn(table.state(), table.size_bytes()), Minute(table.due_time()), table.rule(),
              table.lease().owner(), table.quarantine().original_name()});
  }
  Lines lines = grid.Render();
  AddSection(lines, "",
             {If(list.tables_size() < list.total_size(), FormatCount(list.tables_size()) + " of ") +
              Plural(list.total_size(), only_tables ? "table" : "object") +
              If(trees && !options.members,
                 only_tables ? ", counting each tree as one; --members lists them all"
                             : ", counting each tree or schema as one; --members lists them all")});
  AddPagingHint(lines, list.next_page_token());
  return lines;
}

std::string InWords(const v1::Lease& lease) {
  const std::string& by = lease.taken_by().empty() ? lease.caller() : lease.taken_by();
  std::vector<std::string> along;
  for (const int more : lease.take_along()) along.push_back(Word(static_cast<v1::TakeAlong>(more)));
  return fmt::format("until {}, ttl {}{}{}{}", When(lease.end_time()),
                     text::SpellDuration(client::FromProto(lease.ttl())),
                     If(!lease.owner().empty(), ", owner " + lease.owner()),
                     If(!by.empty(), ", by " + by),
                     If(!along.empty(), ", with all its " + absl::StrJoin(along, " and ")));
}

std::string InWords(const v1::Hold& hold) {
  return fmt::format("since {}{}{}{}", When(hold.create_time()),
                     If(hold.has_end_time(), ", until " + When(hold.end_time())),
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

std::string InWords(const v1::Use& use) {
  return fmt::format(
      "{} and {}{}; {}", text::Plural(use.read_count(), "scan"),
      text::Plural(use.write_count(), "written row"),
      If(use.has_count_start_time(), " counted since " + When(use.count_start_time())),
      use.has_last_use_time() ? "last used at " + When(use.last_use_time()) + " or before"
                              : "the time of its last use is unknown");
}

Lines WhyView(const v1::ExplainTableResponse& response) {
  const v1::Table& table = response.table();
  Lines lines;
  AddSection(lines, fmt::format("{} is {}", table.name(), Word(table.state())),
             Facts({
                 {"Why", ExplanationOf(table, Reader::kCommand)},
                 {"Kind", UnlessTable(table.kind())},
                 {"Rule", table.rule() + If(!response.rule_description().empty(),
                                            ": " + response.rule_description())},
                 {"Due", When(table.due_time())},
                 {"Action", Word(table.action())},
                 {"Dates from", If(table.has_age_time(),
                                   fmt::format("{} or before, going by {}", When(table.age_time()),
                                               Word(table.age_evidence())))},
                 {"Use", If(table.has_use(), InWords(table.use()))},
                 {"Lease", If(table.has_lease(), InWords(table.lease()))},
                 {"Hold", If(table.has_hold(), InWords(table.hold()))},
                 {"Quarantine", If(table.has_quarantine(), InWords(table.quarantine()))},
                 {"Members", If(table.member_count() > 0, FormatCount(table.member_count()))},
                 {"Member of", table.root()},
                 {"Size", FormatBytes(table.size_bytes())},
                 {"Role", table.owner_role()},
                 {"Id", std::to_string(table.id())},
             }));
  AddSection(lines, "Warnings", Paragraphs(response.warnings()));
  return lines;
}

}  // namespace

v1::ListTablesRequest ToRequest(const Invocation& invocation, const ListOptions& options) {
  auto request = invocation.NewRequest<v1::ListTablesRequest>();
  for (const std::string& state : options.states)
    request.add_states(FromWord<v1::TableState>(state));
  request.set_schema_glob(options.schema_glob);
  request.set_name_glob(options.name_glob);
  request.set_rule(options.rule);
  request.set_lease_owner(options.owner);
  request.set_members(options.members);
  request.set_order(FromWord<v1::TableOrder>(options.order));
  request.set_owner_role(options.role);
  request.set_run_id(options.run_id);
  request.set_page_token(options.paging.page_token);
  return request;
}

Result List(const Invocation& invocation, const ListOptions& options) {
  const v1::ListTablesRequest request = ToRequest(invocation, options);
  if (!invocation.json()) {
    return invocation.Present(invocation.client().ListAll(request, options.paging.limit),
                              [&](const auto& list) { return ListView(list, options); });
  }
  auto tables = TableStream::Open(invocation.client(), request, options.paging.limit);
  if (!tables.ok()) return tables.status();
  return Report{.json = {[tables = *std::move(tables)](JsonWriter& json) mutable {
                  absl::Status status = tables.Print(json.Key("tables"));
                  json.Key("next_page_token").String(tables.page().next_page_token());
                  json.Key("total_size").Number(tables.page().total_size());
                  return status;
                }}};
}

Result Why(const Invocation& invocation, const Subject& subject) {
  auto request = invocation.NewRequest<v1::ExplainTableRequest>();
  request.set_table(subject.table);
  request.set_whole_schema(subject.whole_schema);
  return invocation.Present(invocation.client().ExplainTable(request), WhyView);
}

}  // namespace tablegc::cli
