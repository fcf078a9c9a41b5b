#include "client/cli/change_commands.h"

#include <algorithm>
#include <map>
#include <set>

#include "client/cli/advice.h"
#include "client/cli/collect.h"
#include "client/cli/terminal.h"
#include "client/cli/words.h"
#include "client/client.h"
#include "common/status.h"
#include "common/text/name_list.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

using client::Client;
using client::ToProto;
using text::FormatCount;
using text::Plural;
using Tables = google::protobuf::RepeatedPtrField<v1::Table>;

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

// Returns a sentence such as "Held 3 tables.", followed by the new verdicts on the first few
// tables. The members of a tree are not listed if their root is.
Lines ChangeView(std::string_view deed, const Counts& counts, const Tables& tables) {
  int64_t count = counts.tables;
  for (const v1::KindCount& other : counts.others) count += other.count();
  std::set<std::string> roots;
  for (const v1::Table& table : tables) {
    if (table.member_count() > 0) roots.insert(table.name());
  }
  Lines lines = {fmt::format("{} {}.", deed, Things(counts.tables, counts.others))};
  Causes causes;
  // A large response lacks some members, but their root still stands for them.
  int64_t covered = 0;
  for (const v1::Table& table : tables) {
    if (table.member_count() == 0 && roots.contains(table.root())) continue;
    covered += 1 + table.member_count();
    if (!roots.contains(table.root()))
      causes.Add(table.name(), ExplanationOf(table, Reader::kCommand));
  }
  Append(lines,
         causes.Render(tables.empty() ? 0
                                      : count - std::clamp<int64_t>(covered, tables.size(), count)),
         "  ");
  return lines;
}

template <typename Response>
Counts CountOf(const Response& response) {
  Counts counts;
  counts.tables = response.table_count();
  for (const v1::KindCount& other : response.other_counts())
    counts.Add(other.kind(), other.count());
  return counts;
}

// Presents the response to a change. If a tree has already lost members, the result is not reported
// as a plain success.
template <typename Response>
Result PresentChange(const Invocation& invocation, const absl::StatusOr<Response>& response,
                     std::string_view deed) {
  Result result = invocation.Present(response, [deed](const Response& changed) {
    Lines lines = ChangeView(deed, CountOf(changed), changed.tables());
    Lines notes;
    if constexpr (requires { changed.failures(); }) Append(notes, Paragraphs(changed.failures()));
    if constexpr (requires { changed.notes(); }) Append(notes, Paragraphs(changed.notes()));
    if constexpr (requires { changed.remedies(); })
      Append(notes, Paragraphs(InWords(changed.remedies(), Reader::kCommand)));
    AddSection(lines, "Notes", notes);
    return lines;
  });
  if constexpr (requires { response->incomplete(); }) {
    if (result.ok() && response->incomplete()) result->exit_status = kTablesRemain;
  }
  return result;
}

Result PresentRestore(const Invocation& invocation,
                      const absl::StatusOr<v1::RestoreTablesResponse>& response,
                      const ListOptions& filter = {}) {
  std::string filters;
  for (const auto& [option, value] : {std::pair("--schema ", filter.schema_glob),
                                      {"--match ", filter.name_glob},
                                      {"--rule ", filter.rule},
                                      {"--role ", filter.role}}) {
    if (!value.empty()) filters += option + ShellWord(value) + " ";
  }
  ASSIGN_OR_RETURN(Report report, PresentChange(invocation, response, "Restored"));
  std::vector<const v1::Table*> held;
  std::set<std::string> commands;
  for (const v1::Table& table : response->tables()) {
    // A hold that names no run was not placed by the restore, so the user is not told to lift it.
    if (table.hold().run_id() == 0) continue;
    held.push_back(&table);
    commands.insert(invocation.Command(
        fmt::format("unhold --run {} --restored {}--yes", table.hold().run_id(), filters)));
  }
  if (held.size() == 1) {
    commands = {invocation.Command("unhold " +
                                   If(held[0]->kind() == v1::KIND_SCHEMA, "--whole-schema ") +
                                   ShellWord(held[0]->name()))};
  }
  AddSection(
      report.text,
      "The restored tables are on hold. Once no rule would collect them again, lift the holds:",
      {commands.begin(), commands.end()});
  if (!response->failures().empty()) report.exit_status = kFailed;
  return report;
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
  all.set_table_count(all.table_count() + part.table_count());
  all.mutable_other_counts()->MergeFrom(part.other_counts());
  if constexpr (requires { all.incomplete(); }) {
    all.set_incomplete(all.incomplete() || part.incomplete());
  }
  if constexpr (requires { all.notes(); }) all.mutable_notes()->MergeFrom(part.notes());
  if constexpr (requires { all.failures(); }) {
    all.mutable_failures()->MergeFrom(part.failures());
    all.mutable_remedies()->MergeFrom(part.remedies());
  }
  all.mutable_tables()->MergeFrom(part.tables());
}

absl::StatusOr<std::vector<std::string>> NamesIn(const ChangeOptions& options) {
  if (options.from.empty()) return options.tables;
  absl::StatusOr<std::vector<std::string>> names = text::ReadNameList(options.from);
  if (!names.ok()) return names;
  // A failed export leaves an empty list. Success would let the user believe that the tables had
  // been held.
  if (names->empty() && !options.allow_empty)
    return absl::InvalidArgumentError(
        "the list names no table, so nothing was done. If it may be empty, add --allow-empty.");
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
      if (done > 0)
        Write(stderr, {fmt::format("{} the first {} of {} before this error.", deed,
                                   FormatCount(done), Plural(std::ssize(*names), "table"))});
      return response.status();
    }
    request.clear_whole_schemas();
    Accumulate(all, *response);
    done += std::ssize(part);
  }
  return PresentChange<Response>(invocation, std::move(all), deed);
}

// Describes how a command acts on the tables that filters select.
struct Bulk {
  std::string_view verb;
  bool (*applies)(const v1::Table&);
  bool members = false;
  std::string_view warning;
  bool all_kinds = false;
  bool archived = false;  // Also select what has been dropped and has an archive.
};

// Passes the selected tables to `act` if the user gave --yes. Otherwise only shows the tables.
Result InBulk(const Invocation& invocation, const Selection& selection, const Bulk& bulk,
              absl::FunctionRef<Result(const Tables&)> act) {
  v1::ListTablesRequest request = ToRequest(invocation, selection.filter);
  request.set_members(bulk.members);
  request.set_all_kinds(bulk.all_kinds);
  ASSIGN_OR_RETURN(v1::ListTablesResponse list, invocation.client().ListAll(request));
  Tables& tables = *list.mutable_tables();
  if (bulk.archived) {
    request.set_archived(true);
    ASSIGN_OR_RETURN(const v1::ListTablesResponse dropped, invocation.client().ListAll(request));
    tables.MergeFrom(dropped.tables());
  }
  tables.erase(std::remove_if(tables.begin(), tables.end(), std::not_fn(bulk.applies)),
               tables.end());
  list.set_total_size(tables.size());
  invocation.WarnOfOldRules();
  // A typo in a filter must not look like success.
  if (tables.empty())
    return NotFound("there is nothing to {} among the tables that match.", bulk.verb);
  if (selection.yes) return act(tables);

  Counts counts;
  Causes causes;
  for (const v1::Table& table : tables) {
    counts.Add(table.kind(), 1);
    causes.Add(KnownAs(table), ExplanationOf(table, Reader::kCommand));
  }
  Lines lines;
  AddSection(lines,
             fmt::format("This would {} {}.{}", bulk.verb, Things(counts.tables, counts.others),
                         bulk.warning),
             causes.Render(0, "; --json lists them all"));
  if (selection.preview || invocation.json() || !CanAsk()) {
    AddSection(lines, "", {"Nothing was changed. Add --yes to go ahead."});
    return Report{lines, {FieldsOf(std::move(list))}};
  }
  invocation.Say(lines);
  if (!Confirm("Go ahead?")) return absl::CancelledError("not confirmed, so nothing was done.");
  return act(tables);
}

// Runs `command` on the names that the options select.
Result ByNames(const Invocation& invocation, const ChangeOptions& options, const Bulk& bulk,
               Result (*command)(const Invocation&, const ChangeOptions&)) {
  return InBulk(invocation, options.selection, bulk, [&](const Tables& tables) {
    ChangeOptions named = options;
    named.selection = {};
    named.keep_flags = true;  // Nobody has looked at these tables one by one.
    named.only_restored = false;
    for (const v1::Table& table : tables)
      (table.kind() == v1::KIND_SCHEMA ? named.whole_schemas : named.tables)
          .push_back(table.name());
    return command(invocation, named);
  });
}

// Whether the command must first list the tables that its filters select. If the only filter is a
// job, and the API accepts a job (`takes_job`), the command acts at once instead.
bool MustListFirst(const Selection& selection, bool takes_job) {
  return selection.narrowed() || selection.filter.run_id != 0 ||
         (!selection.filter.owner.empty() && (selection.preview || !takes_job));
}

// Restores the units in a few calls: first the units in quarantine, and then the archived units. A
// name that several units have had gets a call of its own, so that the service restores the unit in
// quarantine or lists the choices. A call that fails does not stop the other calls.
Result RestoreSelected(const Invocation& invocation, const Tables& tables,
                       const RestoreOptions& options) {
  v1::RestoreTablesResponse all;
  const auto restore = [&](const std::string& what,
                           absl::FunctionRef<void(v1::RestoreTablesRequest&)> choose) {
    auto request = invocation.NewRequest<v1::RestoreTablesRequest>();
    request.set_rows_only(options.rows_only);
    choose(request);
    const auto restored = invocation.client().RestoreTables(request);
    if (client::ServiceIsAway(restored.status())) return restored.status();
    if (restored.ok()) {
      Accumulate(all, *restored);
      return absl::OkStatus();
    }
    const std::optional<v1::Advice> advice = client::AdviceOf(restored.status());
    all.add_failures(fmt::format("{} is not back: {}", what,
                                 advice ? advice->cause() : Message(restored.status())));
    if (advice) all.mutable_remedies()->MergeFrom(advice->remedies());
    return absl::OkStatus();
  };
  std::map<std::string, std::vector<const v1::Table*>> generations;
  for (const v1::Table& table : tables) generations[KnownAs(table)].push_back(&table);
  std::vector<std::string> quarantined;
  std::vector<std::string> archived;
  for (const auto& [original, units] : generations) {
    const v1::Table& unit = *units.front();
    if (units.size() == 1)
      (unit.state() == v1::TABLE_STATE_ARCHIVED ? archived : quarantined).push_back(unit.name());
  }
  for (const std::span<const std::string> part : client::SplitIntoCalls(quarantined)) {
    RETURN_IF_ERROR(restore("What is in quarantine", [&](auto& request) {
      request.mutable_quarantined_units()->Assign(part.begin(), part.end());
    }));
  }
  for (const auto& named : generations) {
    if (named.second.size() == 1) continue;
    RETURN_IF_ERROR(restore(named.first, [&](auto& request) {
      named.second.front()->kind() == v1::KIND_SCHEMA ? request.set_whole_schema(named.first)
                                                      : request.set_table(named.first);
    }));
  }
  for (const std::span<const std::string> part : client::SplitIntoCalls(archived)) {
    RETURN_IF_ERROR(restore("What was archived", [&](auto& request) {
      request.mutable_archived_units()->Assign(part.begin(), part.end());
    }));
  }
  return PresentRestore(invocation, all, options.selection.filter);
}

// After a change that leaves tables to the rules, warns if the rules in force are out of date.
Result WithWarnings(const Invocation& invocation, Result result) {
  if (result.ok()) invocation.WarnOfOldRules();
  return result;
}

}  // namespace

Result Register(const Invocation& invocation, const ChangeOptions& options) {
  auto request = invocation.NewRequest<v1::RegisterTablesRequest>();
  request.set_owner(options.selection.filter.owner);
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
  request.set_owner(options.selection.filter.owner);
  if (options.ttl) *request.mutable_ttl() = ToProto(*options.ttl);
  return Change(invocation, options, &Client::RenewLeases, request, "Renewed");
}

Result Release(const Invocation& invocation, const ChangeOptions& options) {
  // Filters never select a flagged table. A person must look at it and release it by name.
  const auto waits = [](const v1::Table& table) {
    if (table.has_quarantine())
      return table.state() == v1::TABLE_STATE_QUARANTINED && table.reason() != v1::REASON_RETURNING;
    return table.has_lease() && table.state() == v1::TABLE_STATE_LEASED;
  };
  if (MustListFirst(options.selection, /*takes_job=*/true))
    return ByNames(
        invocation, options,
        {.verb = "release",
         .applies = waits,
         .warning = " The next run collects them, and drops those in quarantine for good."},
        Release);
  auto request = invocation.NewRequest<v1::ReleaseLeasesRequest>();
  request.set_keep_flags(options.keep_flags);
  request.set_owner(options.selection.filter.owner);
  return WithWarnings(invocation,
                      Change(invocation, options, &Client::ReleaseLeases, request, "Released"));
}

Result Unregister(const Invocation& invocation, const ChangeOptions& options) {
  const auto leased = [](const v1::Table& table) { return table.has_lease(); };
  if (MustListFirst(options.selection, /*takes_job=*/true))
    return ByNames(invocation, options, {"unregister", leased, /*members=*/true}, Unregister);
  auto request = invocation.NewRequest<v1::UnregisterTablesRequest>();
  request.set_owner(options.selection.filter.owner);
  return WithWarnings(
      invocation, Change(invocation, options, &Client::UnregisterTables, request, "Unregistered"));
}

Result Hold(const Invocation& invocation, const ChangeOptions& options) {
  // Tables that are already held are selected too, since their owner could lift a hold taken
  // in SQL.
  const auto markable = [](const v1::Table& table) { return table.kind() != v1::KIND_OTHER; };
  if (MustListFirst(options.selection, /*takes_job=*/false))
    return ByNames(invocation, options, {.verb = "hold", .applies = markable, .all_kinds = true},
                   Hold);
  auto request = invocation.NewRequest<v1::HoldTablesRequest>();
  request.set_note(options.note);
  if (options.keep_for) *request.mutable_duration() = client::ToProto(*options.keep_for);
  return Change(invocation, options, &Client::HoldTables, request, "Held");
}

Result Unhold(const Invocation& invocation, const ChangeOptions& options) {
  const auto held = [](const v1::Table& table) { return table.has_hold(); };
  const auto restored = [](const v1::Table& table) { return table.hold().run_id() != 0; };
  if (MustListFirst(options.selection, /*takes_job=*/false)) {
    return ByNames(invocation, options,
                   {"unhold", options.only_restored ? +restored : +held, /*members=*/true}, Unhold);
  }
  if (options.only_restored) return UsageError("--restored needs a filter, such as --run.");
  const auto request = invocation.NewRequest<v1::UnholdTablesRequest>();
  return WithWarnings(invocation, Change(invocation, options, &Client::UnholdTables, request,
                                         "Lifted the hold on"));
}

Result WaiveArchive(const Invocation& invocation, const ChangeOptions& options) {
  const auto pending = [](const v1::Table& table) {
    return !table.quarantine().archive_to().empty() && !table.quarantine().archived();
  };
  if (MustListFirst(options.selection, /*takes_job=*/false)) {
    return ByNames(invocation, options,
                   {.verb = "waive the archive of",
                    .applies = pending,
                    .warning = " When their quarantine ends, they are dropped with no way back."},
                   WaiveArchive);
  }
  auto request = invocation.NewRequest<v1::WaiveArchivesRequest>();
  request.set_note(options.note);
  return Change(invocation, options, &Client::WaiveArchives, request, "Waived the archive of");
}

Result QuarantineNamed(const Invocation& invocation, const ChangeOptions& options) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, NamesIn(options));
  if (names.empty() && options.whole_schemas.empty())
    return Report{.text = {"The list names no table."}};
  v1::QuarantineByHand request;
  request.mutable_tables()->Assign(names.begin(), names.end());
  request.mutable_whole_schemas()->Assign(options.whole_schemas.begin(),
                                          options.whole_schemas.end());
  *request.mutable_keep_for() = ToProto(*options.keep_for);
  for (const std::string& more : options.take_along)
    request.add_take_along(FromWord<v1::TakeAlong>(more));
  request.set_note(options.note);
  request.set_signpost(options.signpost);
  return Quarantine(invocation, request, options.approve);
}

Result Restore(const Invocation& invocation, const RestoreOptions& options) {
  const Selection& selection = options.selection;
  if (selection.narrowed() || selection.preview) {
    const auto away = [](const v1::Table& table) {
      return table.has_quarantine() && table.kind() != v1::KIND_OTHER;
    };
    return InBulk(
        invocation, selection, {.verb = "restore", .applies = away, .archived = true},
        [&](const Tables& tables) { return RestoreSelected(invocation, tables, options); });
  }
  auto request = invocation.NewRequest<v1::RestoreTablesRequest>();
  if (!options.subject.table.empty()) request.set_table(options.subject.table);
  if (!options.subject.whole_schema.empty()) request.set_whole_schema(options.subject.whole_schema);
  if (options.table_id != 0) request.set_table_id(options.table_id);
  if (selection.filter.run_id != 0) request.set_run_id(selection.filter.run_id);
  request.set_new_name(options.new_name);
  request.set_rows_only(options.rows_only);
  return PresentRestore(invocation, invocation.client().RestoreTables(request));
}

}  // namespace tablegc::cli
