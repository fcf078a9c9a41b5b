#include "service/core/marks/restore.h"

#include <algorithm>
#include <map>

#include "common/remedy.h"
#include "common/text/units.h"
#include "fmt/ranges.h"
#include "service/core/marks/bring_back.h"
#include "service/core/marks/new_names.h"
#include "service/core/marks/overtaken.h"
#include "service/core/marks/restore_choice.h"
#include "service/core/marks/shortfall.h"
#include "service/core/marks/unarchive.h"
#include "service/core/survey/explain.h"
#include "service/core/units/lifecycle.h"

namespace tablegc {
namespace {

constexpr size_t kMaxFailuresNamed = 10;

// A restore whose tables are marked as returning.
struct Accepted : Restored {
  // Empty for a repeated request, since its tables may have returned long ago.
  std::vector<ReturnTarget> targets;
};

// Removes `units`, which cannot have their old names back, from `choice` and from `marked`, and
// records a failure for each unit.
void LeaveOut(const std::map<Oid, absl::Status>& units, RestoreChoice& choice,
              std::vector<MarkedTable>& marked) {
  const auto is_left_out = [&](Oid oid) {
    return units.contains(choice.survey.UnitOf(*choice.survey.Find(oid)).root());
  };
  std::erase_if(choice.tables, is_left_out);
  std::erase_if(marked, [&](const MarkedTable& table) { return is_left_out(table.id.oid); });
  for (const auto& [root, error] : units) {
    choice.failures.push_back(fmt::format("{} is not back: {}.",
                                          Display(choice.survey.Find(root)->table.known_as()),
                                          Message(error)));
    if (choice.failures.size() <= kMaxFailuresNamed)
      AddRemedies(AdviceIn(error).remedies, choice.remedies);
  }
}

absl::Status NoteLosses(Transaction& transaction, const Survey& survey, Oids tables,
                        Restored& restored) {
  for (std::string& loss : LossesOf(survey, tables)) {
    restored.notes.push_back(std::move(loss));
    restored.incomplete = true;
  }
  for (Oid oid : tables) {
    const Entry& entry = *survey.Find(oid);
    if (!entry.leads_unit() || survey.UnitOf(entry).lost == 0) continue;
    const TableName& name = entry.table.known_as();
    ASSIGN_OR_RETURN(const auto archived, transaction.archives().Find({.oid = oid}));
    if (!archived.empty())
      restored.notes.push_back(fmt::format(
          "The archive of {} has all of it, and can be restored beside it.", Display(name)));
    if (restored.remedies.size() >= kMaxFailuresNamed) continue;
    restored.remedies.push_back(Remedy::For(
        archived.empty() ? RemedyKind::kListMembers : RemedyKind::kRestoreUnderNewName, name));
  }
  return absl::OkStatus();
}

// A repeated request marks nothing anew, but tries again what the server refused the first time.
absl::StatusOr<Accepted> Repeat(ManagedDatabase& database, Transaction& transaction, Oids tables) {
  ASSIGN_OR_RETURN(const Survey survey, SurveyTables(transaction, database.policy(), tables));
  std::vector<MarkedTable> refused;
  for (Oid oid : InQuarantine(survey, {tables.begin(), tables.end()})) {
    const Table& table = survey.Find(oid)->table;
    if (table.inherits_quarantine() || table.quarantine()->back.refusal.empty()) continue;
    refused.push_back({table.id, table.name, table.marks()});
    refused.back().marks.quarantine->back.refusal.clear();
  }
  RETURN_IF_ERROR(transaction.store().Write(record::SaveMarks{MarkKind::kQuarantine, refused}));
  return Accepted{{{.tables = {tables.begin(), tables.end()}}}};
}

// `returning` has the names of tables that must not be reported as lost, because the restore
// reports on them in another way.
absl::StatusOr<Shortfall> FindShortfall(Transaction& transaction, const MarkQuery& asked,
                                        const RestoreChoice& choice,
                                        std::vector<TableName> returning) {
  for (Oid oid : choice.tables) {
    const Quarantine& mark = *choice.survey.Find(oid)->table.quarantine();
    if (asked.origin == mark.origin)
      return FindLaterGeneration(transaction.store(), mark.origin, mark.run);
    returning.push_back(mark.origin);
  }
  return asked.run == 0 ? Shortfall{} : FindLostOfRun(transaction, asked.run, returning);
}

// Records the names that these tables are returning under, because the archives of other tables may
// refer to them by their names in quarantine.
absl::Status NoteReturning(Transaction& transaction, std::span<const MarkedTable> tables) {
  std::vector<std::pair<TableName, TableName>> names;
  for (const MarkedTable& table : tables) {
    const Quarantine& mark = *table.marks.quarantine;
    if (mark.moved()) names.emplace_back(table.name, mark.name_on_return());
  }
  return transaction.archives().NoteReturning(names);
}

// Marks the chosen tables as returning. This happens inside the gate, so that no batch can drop any
// of the tables once this transaction has committed.
absl::StatusOr<Accepted> MarkAsReturning(ManagedDatabase& database, Transaction& transaction,
                                         const Call& call, const RestoreRequest& request,
                                         const Unarchived& loaded) {
  Store& store = transaction.store();
  RETURN_IF_ERROR(TakeRestoreTurn(transaction));
  RETURN_IF_ERROR(transaction.EnterGate(GateSide::kCaller));
  if (!call.request_id.empty()) {
    ASSIGN_OR_RETURN(const auto earlier, store.ClaimRequest(call.request_id));
    if (earlier) return Repeat(database, transaction, *earlier);
  }
  ASSIGN_OR_RETURN(RestoreChoice choice,
                   ChooseForRestore(database, transaction, request, loaded.roots));
  ASSIGN_OR_RETURN(const Shortfall shortfall,
                   FindShortfall(transaction, request.which, choice, loaded.failed));
  choice.notes.insert(choice.notes.end(), shortfall.notes.begin(), shortfall.notes.end());
  std::vector<MarkedTable> marked;
  for (Oid oid : choice.tables) {
    const Table& table = choice.survey.Find(oid)->table;
    if (table.inherits_quarantine()) continue;
    Quarantine& mark =
        *marked.emplace_back(MarkedTable{table.id, table.name, table.marks()}).marks.quarantine;
    RETURN_IF_ERROR(Advance(mark, Transition::kBeginRestore));
    mark.back = {.caller = call.caller};
    // From here on the unit's tables leave quarantine one by one, so counting them no longer shows
    // how many were dropped. The mark stores that number instead.
    mark.lost = choice.survey.UnitOf(*choice.survey.Find(oid)).lost;
    mark.unit_size = 0;
  }
  if (choice.named != 0) {
    RETURN_IF_ERROR(
        GiveNewNames(transaction.catalog(), choice.survey, choice.named, request.new_name, marked));
  }
  ASSIGN_OR_RETURN(const auto nameless, CheckTargets(transaction.catalog(), choice.survey, marked));
  if (!nameless.empty() && request.quarantined.empty()) return nameless.begin()->second;
  LeaveOut(nameless, choice, marked);
  RETURN_IF_ERROR(store.Write(record::SaveMarks{MarkKind::kQuarantine, marked}));
  RETURN_IF_ERROR(NoteReturning(transaction, marked));
  if (!call.request_id.empty()) {
    RETURN_IF_ERROR(store.Write(record::SaveRequest{call.request_id, choice.tables}));
  }

  std::vector<ReturnTarget> targets = TargetsOf(choice.survey, choice.tables, marked);
  Accepted restored = {{{std::move(choice.survey), std::move(choice.tables)},
                        std::move(choice.notes),
                        shortfall.incomplete,
                        std::move(choice.failures),
                        std::move(choice.remedies)},
                       std::move(targets)};
  RETURN_IF_ERROR(NoteLosses(transaction, restored.changed.survey, choice.back, restored));
  return restored;
}

// Marks the units that have just been loaded as returning. If the request is for a whole run, it
// also marks the run's tables that were still in quarantine.
absl::StatusOr<Accepted> MarkLoaded(ManagedDatabase& database, Transaction& transaction, Call call,
                                    const RestoreRequest& request, const Unarchived& loaded) {
  absl::StatusOr<Accepted> restored = MarkAsReturning(database, transaction, call, request, loaded);
  if (!restored.ok()) return restored;
  restored->notes.insert(restored->notes.end(), loaded.notes.begin(), loaded.notes.end());
  restored->incomplete |= loaded.incomplete;
  AddRemedies(loaded.remedies, restored->remedies);
  if (loaded.needed.empty()) return restored;

  call.request_id.clear();
  ASSIGN_OR_RETURN(const Accepted needed,
                   MarkAsReturning(database, transaction, call, {}, {.roots = loaded.needed}));
  std::vector<Oid>& tables = restored->changed.tables;
  tables.insert(tables.end(), needed.changed.tables.begin(), needed.changed.tables.end());
  std::ranges::sort(tables);
  tables.erase(std::ranges::unique(tables).begin(), tables.end());
  return restored;
}

// Marks the requested tables as returning. A table that has been dropped is first loaded from its
// archive into quarantine. A run may have both dropped and quarantined tables. If a name matches
// both sorts, it means the table in quarantine.
absl::StatusOr<Accepted> Accept(ManagedDatabase& database, const Call& call,
                                const RestoreRequest& request) {
  const MarkQuery& which = request.which;
  absl::StatusOr<Accepted> restored = absl::NotFoundError("none of these units has an archive");
  const bool one_unit = which.run == 0 && request.archived.empty();
  if (one_unit) {
    restored = database.Transact(TransactionMode::kDurable, [&](Transaction& transaction) {
      return MarkAsReturning(database, transaction, call, request, {});
    });
  }
  if (!absl::IsNotFound(restored.status()) || !request.quarantined.empty()) return restored;

  ArchiveQuery query = {
      .names = request.archived, .oid = which.oid, .run = which.run, .not_restored = !one_unit};
  if (which.origin) query.names = {*which.origin};
  RETURN_IF_ERROR(Unarchive(
      database, {query, one_unit, request.new_name, request.rows_only},
      [&](Transaction& transaction, const Unarchived& loaded) {
        if (which.run != 0 || !loaded.roots.empty())
          restored = MarkLoaded(database, transaction, call, request, loaded);
        const bool all_failed = !restored.ok() && loaded.incomplete && loaded.roots.empty();
        return all_failed
                   ? WithRemedies(Refused("{}", fmt::join(loaded.notes, " ")), loaded.remedies)
                   : restored.status();
      }));
  return restored;
}

// A durable commit makes all earlier ones durable, provided that it has written something itself.
absl::Status AwaitDurability(ManagedDatabase& database) {
  return database.Transact(TransactionMode::kDurable, [&](Transaction& transaction) {
    const Context& context = database.context();
    const std::string id =
        fmt::format("restore {} {}", context.instance, absl::ToUnixNanos(context.clock.Now()));
    return transaction.store().ClaimRequest(id).status();
  });
}

absl::Status Unfinished(const std::vector<BroughtBack::Failure>& failures,
                        const Restored& restored) {
  const Changed& changed = restored.changed;
  const size_t staying = InQuarantine(changed.survey, changed.tables).size();
  std::string message = fmt::format("{} restored. {} still in quarantine, and will not expire.",
                                    text::Plural(changed.tables.size() - staying, "table"),
                                    text::Plural(staying, "table"));
  std::vector<Remedy> remedies;
  for (const auto& failure :
       std::span(failures).first(std::min(failures.size(), kMaxFailuresNamed))) {
    message +=
        fmt::format(" {} cannot return: {}. ", Display(failure.name), Message(failure.error));
    message += failure.refused ? "Remove the cause and restore it again."
                               : "Restore it again, or leave that to the next run.";
    if (failure.refused && changed.survey.Find(failure.table))
      remedies.push_back(
          RemedyFor(changed.survey, failure.table, RemedyKind::kRestoreUnderNewName));
  }
  if (failures.size() > kMaxFailuresNamed) {
    message +=
        fmt::format(" `tablegc why` explains the other {}.", failures.size() - kMaxFailuresNamed);
  }
  for (const std::string& note : restored.notes) message += " " + note;
  AddRemedies(restored.remedies, remedies);
  return WithRemedies({failures.front().error.code(), message}, remedies);
}

}  // namespace

absl::StatusOr<Restored> Restore(ManagedDatabase& database, const Call& call,
                                 const RestoreRequest& request) {
  if (request.which.run != 0 && !request.new_name.empty()) {
    return Invalid("a new name is for one table, not for a whole run");
  }
  ASSIGN_OR_RETURN(Accepted restored, Accept(database, call, request));
  Changed& changed = restored.changed;
  changed.survey = {};
  ASSIGN_OR_RETURN(const BroughtBack back, BringBack(database, changed.tables));
  restored.notes.insert(restored.notes.end(), back.notes.begin(), back.notes.end());

  std::vector<std::string> overtaken;
  RETURN_IF_ERROR(
      database.Transact(TransactionMode::kRead, [&](Transaction& transaction) -> absl::Status {
        ASSIGN_OR_RETURN(changed.survey,
                         SurveyUnits(transaction, database.policy(), changed.tables));
        std::erase_if(changed.tables, [&](Oid oid) { return !changed.survey.Find(oid); });
        ASSIGN_OR_RETURN(overtaken,
                         FindOvertaken(transaction.catalog(), changed.survey, restored.targets));
        return NoteLosses(transaction, changed.survey, changed.tables, restored);
      }));
  RETURN_IF_ERROR(AwaitDurability(database));
  // Ignore a failure if none of its unit's tables is in quarantine any more. Another process may
  // have finished the restore, or our COMMIT may have succeeded although its reply was lost.
  std::vector<BroughtBack::Failure> failures = back.failures;
  std::erase_if(failures, [&](const BroughtBack::Failure& failure) {
    const Entry* entry = changed.survey.Find(failure.table);
    if (entry == nullptr) return false;
    const Oids unit = changed.survey.UnitOf(*entry).members;
    return InQuarantine(changed.survey, {unit.begin(), unit.end()}).empty();
  });
  for (Oid oid : InQuarantine(changed.survey, changed.tables)) {
    const Table& table = changed.survey.Find(oid)->table;
    const std::string& refusal = table.quarantine()->back.refusal;
    if (table.inherits_quarantine() || refusal.empty() ||
        std::ranges::count(back.failures, oid, &BroughtBack::Failure::table) > 0)
      continue;
    failures.push_back({oid, table.known_as(), absl::FailedPreconditionError(refusal), true});
  }
  if (failures.empty()) {
    restored.notes.insert(restored.notes.end(), overtaken.begin(), overtaken.end());
    restored.incomplete |= !overtaken.empty();
  } else {
    absl::Status unfinished = Unfinished(failures, restored);
    if (request.quarantined.empty()) return unfinished;
    restored.failures.push_back(Message(unfinished));
    restored.remedies = AdviceIn(unfinished).remedies;
    restored.notes.clear();  // The message of `unfinished` includes the notes.
  }
  std::erase_if(changed.tables,
                [&](Oid oid) { return changed.survey.Find(oid)->table.quarantine(); });
  return Restored(std::move(restored));
}

}  // namespace tablegc
