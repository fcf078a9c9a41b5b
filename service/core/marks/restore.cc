#include "service/core/marks/restore.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "common/remedy.h"
#include "common/text/units.h"
#include "fmt/ranges.h"
#include "service/core/marks/bring_back.h"
#include "service/core/marks/new_names.h"
#include "service/core/marks/shortfall.h"
#include "service/core/marks/unarchive.h"
#include "service/core/survey/explain.h"
#include "service/core/units/lifecycle.h"
#include "service/core/units/lineage.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

constexpr size_t kMaxFailuresNamed = 10;
constexpr int kMaxLookedAt = 100;  // How many of a run's entries in the ledger are examined.

// The tables that a restore request resolves to, and what to tell the caller about them.
struct Choice {
  Survey survey;
  // The table in quarantine that is to get the request's new name, if there is a new name.
  Oid named = 0;
  std::vector<Oid> tables;  // All tables that are to return.
  // If no table is to return: the tables that an earlier restore has already brought back.
  std::vector<Oid> back;
  std::vector<std::string> notes;
  std::vector<std::string> failures;
  std::vector<Remedy> remedies;
};

absl::Status NotInQuarantine(const MarkQuery& which) {
  return NotFound("no {} {} is in quarantine; `tablegc history` shows what was dropped",
                  which.origin ? NounFor(*which.origin) : "table",
                  which.origin ? Display(*which.origin)
                  : which.run  ? fmt::format("of run {}", which.run)
                               : fmt::format("with id {}", which.oid));
}

absl::Status Ambiguous(const Survey& survey, Oids generations) {
  std::vector<std::string> times;
  std::vector<Remedy> choices;
  for (Oid oid : generations) {
    const Quarantine& mark = *survey.Find(oid)->table.quarantine();
    times.push_back(fmt::format("run {} at {}", mark.run, FormatUtc(mark.since)));
    choices.push_back(RemedyFor(survey, oid, RemedyKind::kChooseGeneration));
    choices.back().run = mark.run;
  }
  const TableName& name = survey.Find(generations.front())->table.known_as();
  return WithRemedies(Refused("{} quarantined {}s were named {}: {}", generations.size(),
                              NounFor(name), Display(name), fmt::join(times, ", ")),
                      choices);
}

// Returns the tables among `tables` that are in quarantine, in order of OID.
std::vector<Oid> InQuarantine(const Survey& survey, std::vector<Oid> tables) {
  std::erase_if(
      tables, [&](Oid oid) { return !survey.Find(oid) || !survey.Find(oid)->table.quarantine(); });
  std::ranges::sort(tables);
  return tables;
}

std::vector<Oid> WithTheirUnits(const Survey& survey, Oids tables) {
  std::vector<Oid> all;
  absl::flat_hash_set<Oid> seen;
  for (Oid oid : tables) {
    if (survey.Find(oid) == nullptr) continue;
    const Oids unit = survey.UnitOf(*survey.Find(oid)).members;
    if (seen.insert(unit.front()).second) all.insert(all.end(), unit.begin(), unit.end());
  }
  return InQuarantine(survey, std::move(all));
}

// Handles a request that names nothing in quarantine. This is no error if an earlier restore has
// brought the table back and the table is still held, since the caller may be repeating a restore
// that was interrupted.
absl::StatusOr<Choice> AlreadyBack(ManagedDatabase& database, Transaction& transaction,
                                   const MarkQuery& which) {
  Store& store = transaction.store();
  std::vector<Oid> candidates = {which.oid};
  if (which.oid == 0) {
    ASSIGN_OR_RETURN(const auto latest, store.History({.table = which.origin,
                                                       .run = which.run,
                                                       .limit = which.run ? kMaxLookedAt : 1,
                                                       .fold = true}));
    for (const LedgerEntry& entry : latest) candidates.push_back(entry.oid);
  }
  if (which.run != 0) {
    // A table that has come back from an archive has another OID than the run recorded.
    ASSIGN_OR_RETURN(const auto back,
                     store.History({.limit = kMaxLookedAt, .fold = true, .undone_run = which.run}));
    for (const LedgerEntry& entry : back) candidates.push_back(entry.oid);
    std::ranges::sort(candidates);
    candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
  }
  Choice choice;
  ASSIGN_OR_RETURN(choice.survey, SurveyUnits(transaction, database.policy(), candidates));
  for (Oid oid : candidates) {
    const Entry* entry = choice.survey.Find(oid);
    if (entry == nullptr || entry->verdict.state != State::kHeld) continue;
    ASSIGN_OR_RETURN(const auto last, store.History({.table = entry->table.name}));
    if (last.empty() || last.front().event != Event::kRestored) continue;
    if (choice.back.empty()) {
      choice.notes = {fmt::format("{} has been back since {}.", Display(entry->table.name),
                                  FormatUtc(last.front().time))};
    }
    choice.back.push_back(oid);
  }
  if (!choice.back.empty()) return choice;
  if (which.run == 0) return NotInQuarantine(which);
  ASSIGN_OR_RETURN(const Shortfall shortfall, FindLostOfRun(transaction, which.run, {}));
  if (!shortfall.incomplete) return NotInQuarantine(which);
  return NotFound("no table of run {} is in quarantine. {}", which.run, shortfall.notes.front());
}

// Handles a request that names a table which is not in quarantine. Other tables of its tree may be
// in quarantine, because an earlier restore was interrupted or partitions were detached from it.
absl::StatusOr<Choice> ChooseAround(ManagedDatabase& database, Transaction& transaction,
                                    const MarkQuery& which) {
  std::vector<Oid> tree = {which.oid};
  if (which.origin) {
    ASSIGN_OR_RETURN(tree, transaction.catalog().Find(Lookup::kObject, {&*which.origin, 1}));
  }
  const Oid live = tree.front();
  Choice choice;
  ASSIGN_OR_RETURN(choice.survey, SurveyUnits(transaction, database.policy(), tree));
  if (choice.survey.Find(live) == nullptr) return AlreadyBack(database, transaction, which);
  const std::vector<Oid> below = Descendants(choice.survey, tree);
  tree.insert(tree.end(), below.begin(), below.end());
  ASSIGN_OR_RETURN(std::vector<Oid> around,
                   transaction.store().FindMarked({.detached_from = tree}));
  around.push_back(live);
  ASSIGN_OR_RETURN(choice.survey, SurveyUnits(transaction, database.policy(), around));
  choice.tables = WithTheirUnits(choice.survey, around);
  if (!choice.tables.empty()) return choice;
  return AlreadyBack(database, transaction, which);
}

absl::StatusOr<std::vector<Oid>> FindAskedFor(Transaction& transaction, const MarkQuery& which) {
  if (!which.origin) return transaction.store().FindMarked(which);
  if (!which.origin->schema.starts_with(kQuarantinePrefix))
    return FindQuarantined(transaction, *which.origin);
  return transaction.catalog().Find(Lookup::kObject, {&*which.origin, 1});
}

// A listed unit that is no longer in quarantine is skipped and noted as a failure. It causes no
// error, since another restore may have brought the unit back.
absl::StatusOr<Choice> ChooseListed(ManagedDatabase& database, Transaction& transaction,
                                    std::span<const TableName> names) {
  Choice choice;
  ASSIGN_OR_RETURN(const std::vector<Oid> found,
                   transaction.catalog().Find(Lookup::kObject, names));
  ASSIGN_OR_RETURN(choice.survey, SurveyUnits(transaction, database.policy(), found));
  for (size_t i = 0; i < found.size(); ++i) {
    if (InQuarantine(choice.survey, {found[i]}).empty())
      choice.failures.push_back(Display(names[i]) + " is no longer in quarantine.");
  }
  choice.tables = WithTheirUnits(choice.survey, InQuarantine(choice.survey, found));
  return choice;
}

// `loaded` has the roots of the units that have just been loaded from their archives. If there are
// any, only those units are chosen, unless the request is for a whole run.
absl::StatusOr<Choice> Choose(ManagedDatabase& database, Transaction& transaction,
                              const RestoreRequest& request, Oids loaded) {
  if (!request.quarantined.empty()) return ChooseListed(database, transaction, request.quarantined);
  const MarkQuery& which = request.which;
  Choice choice;
  std::vector<Oid> found(loaded.begin(), loaded.end());
  if (loaded.empty() || which.run != 0) {
    ASSIGN_OR_RETURN(found, FindAskedFor(transaction, which));
  }
  ASSIGN_OR_RETURN(choice.survey, SurveyUnits(transaction, database.policy(), found));
  Survey& survey = choice.survey;
  found = InQuarantine(survey, std::move(found));
  if (found.empty()) {
    if (which.run != 0 || !request.new_name.empty())
      return AlreadyBack(database, transaction, which);
    return ChooseAround(database, transaction, which);
  }
  if (which.origin && found.size() > 1) return Ambiguous(survey, found);
  choice.tables = WithTheirUnits(survey, found);
  if (request.new_name.empty()) return choice;

  choice.named = found.front();
  const Entry& named = *survey.Find(choice.named);
  const Handling handling = HandlingOf(survey, named);
  if (handling.is_carried() || (!handling.is_root() && !named.table.parents.empty())) {
    return WithRemedy(
        Refused("{0} is a member of {1}, and returns with it, so only {1} can get a new name",
                Display(named.table.known_as()),
                Display(survey.Find(named.root)->table.known_as())),
        RemedyFor(survey, named.root, RemedyKind::kRestoreUnderNewName));
  }
  // The table was detached before its parent went into quarantine, so it can return alone.
  if (!handling.is_root()) {
    choice.tables = InQuarantine(survey, Descendants(survey, found));
    choice.tables.push_back(choice.named);
  }
  return choice;
}

// Removes `units`, which cannot have their old names back, from `choice` and from `marked`, and
// records a failure for each unit.
void LeaveOut(const std::map<Oid, absl::Status>& units, Choice& choice,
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

void NoteLosses(const Survey& survey, Oids tables, Restored& restored) {
  for (std::string& loss : LossesOf(survey, tables)) {
    restored.notes.push_back(std::move(loss));
    restored.incomplete = true;
  }
  for (Oid oid : tables) {
    const Entry& entry = *survey.Find(oid);
    if (!entry.has_members() || survey.UnitOf(entry).lost == 0 ||
        restored.remedies.size() >= kMaxFailuresNamed)
      continue;
    restored.remedies.push_back(Remedy::For(RemedyKind::kListMembers, entry.table.known_as()));
  }
}

// A repeated request marks nothing anew, but tries again what the server refused the first time.
absl::StatusOr<Restored> Repeat(ManagedDatabase& database, Transaction& transaction, Oids tables) {
  ASSIGN_OR_RETURN(const Survey survey, SurveyTables(transaction, database.policy(), tables));
  std::vector<MarkedTable> refused;
  for (Oid oid : InQuarantine(survey, {tables.begin(), tables.end()})) {
    const Table& table = survey.Find(oid)->table;
    if (table.inherits_quarantine() || table.quarantine()->back.refusal.empty()) continue;
    refused.push_back({table.id, table.name, table.marks()});
    refused.back().marks.quarantine->back.refusal.clear();
  }
  RETURN_IF_ERROR(transaction.store().Write(record::SaveMarks{MarkKind::kQuarantine, refused}));
  return Restored{{.tables = {tables.begin(), tables.end()}}};
}

// `returning` has the names of tables that must not be reported as lost, because the restore
// reports on them in another way.
absl::StatusOr<Shortfall> FindShortfall(Transaction& transaction, const MarkQuery& asked,
                                        const Choice& choice, std::vector<TableName> returning) {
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
absl::StatusOr<Restored> MarkAsReturning(ManagedDatabase& database, Transaction& transaction,
                                         const Call& call, const RestoreRequest& request,
                                         const Unarchived& loaded) {
  Store& store = transaction.store();
  RETURN_IF_ERROR(TakeRestoreTurn(transaction));
  RETURN_IF_ERROR(transaction.EnterGate(GateSide::kCaller));
  if (!call.request_id.empty()) {
    ASSIGN_OR_RETURN(const auto earlier, store.ClaimRequest(call.request_id));
    if (earlier) return Repeat(database, transaction, *earlier);
  }
  ASSIGN_OR_RETURN(Choice choice, Choose(database, transaction, request, loaded.roots));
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

  Restored restored = {{std::move(choice.survey), std::move(choice.tables)},
                       std::move(choice.notes),
                       shortfall.incomplete,
                       std::move(choice.failures),
                       std::move(choice.remedies)};
  NoteLosses(restored.changed.survey, choice.back, restored);
  return restored;
}

// Marks the units that have just been loaded as returning. If the request is for a whole run, it
// also marks the run's tables that were still in quarantine.
absl::StatusOr<Restored> MarkLoaded(ManagedDatabase& database, Transaction& transaction, Call call,
                                    const RestoreRequest& request, const Unarchived& loaded) {
  absl::StatusOr<Restored> restored = MarkAsReturning(database, transaction, call, request, loaded);
  if (!restored.ok()) return restored;
  restored->notes.insert(restored->notes.end(), loaded.notes.begin(), loaded.notes.end());
  restored->incomplete |= loaded.incomplete;
  AddRemedies(loaded.remedies, restored->remedies);
  if (loaded.needed.empty()) return restored;

  call.request_id.clear();
  ASSIGN_OR_RETURN(const Restored needed,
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
absl::StatusOr<Restored> Accept(ManagedDatabase& database, const Call& call,
                                const RestoreRequest& request) {
  const MarkQuery& which = request.which;
  absl::StatusOr<Restored> restored = absl::NotFoundError("none of these units has an archive");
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
  ASSIGN_OR_RETURN(Restored restored, Accept(database, call, request));
  Changed& changed = restored.changed;
  changed.survey = {};
  ASSIGN_OR_RETURN(const BroughtBack back, BringBack(database, changed.tables));
  restored.notes.insert(restored.notes.end(), back.notes.begin(), back.notes.end());

  RETURN_IF_ERROR(AwaitDurability(database));
  ASSIGN_OR_RETURN(changed.survey,
                   database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                     return SurveyUnits(transaction, database.policy(), changed.tables);
                   }));
  std::erase_if(changed.tables, [&](Oid oid) { return !changed.survey.Find(oid); });
  NoteLosses(changed.survey, changed.tables, restored);
  std::vector<BroughtBack::Failure> failures = back.failures;
  for (Oid oid : InQuarantine(changed.survey, changed.tables)) {
    const Table& table = changed.survey.Find(oid)->table;
    const std::string& refusal = table.quarantine()->back.refusal;
    if (table.inherits_quarantine() || refusal.empty() ||
        std::ranges::count(back.failures, oid, &BroughtBack::Failure::table) > 0)
      continue;
    failures.push_back({oid, table.known_as(), absl::FailedPreconditionError(refusal), true});
  }
  if (failures.empty()) return restored;
  absl::Status unfinished = Unfinished(failures, restored);
  if (request.quarantined.empty()) return unfinished;
  restored.failures.push_back(Message(unfinished));
  restored.remedies = AdviceIn(unfinished).remedies;
  restored.notes.clear();  // The message of `unfinished` includes the notes.
  std::erase_if(changed.tables,
                [&](Oid oid) { return changed.survey.Find(oid)->table.quarantine(); });
  return restored;
}

}  // namespace tablegc
