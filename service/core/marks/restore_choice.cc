#include "service/core/marks/restore_choice.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "fmt/ranges.h"
#include "service/core/marks/new_names.h"
#include "service/core/marks/shortfall.h"
#include "service/core/survey/explain.h"
#include "service/core/units/lineage.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

constexpr int kMaxLookedAt = 100;  // How many of a run's entries in the ledger are examined.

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

// Explains a request for a dropped member of a unit whose other members are still in quarantine.
absl::Status CheckNotPartlyDropped(ManagedDatabase& database, Transaction& transaction,
                                   const TableName& name) {
  ASSIGN_OR_RETURN(const auto last, transaction.store().History({.table = name}));
  if (last.empty() || last.front().event != Event::kDropped) return absl::OkStatus();
  const LedgerRoot& root = last.front().root;
  ASSIGN_OR_RETURN(const Survey survey,
                   SurveyTables(transaction, database.policy(), {&root.oid, 1}));
  if (InQuarantine(survey, {root.oid}).empty()) return absl::OkStatus();
  return NotFound(
      "{} has been dropped, but the rest of {} is still in quarantine. Restore that first",
      Display(name), Display(root.name));
}

// Handles a request that names nothing in quarantine. This is no error if an earlier restore has
// brought the table back and the table is still held, since the caller may be repeating a restore
// that was interrupted.
absl::StatusOr<RestoreChoice> AlreadyBack(ManagedDatabase& database, Transaction& transaction,
                                          const MarkQuery& which, bool under_new_name = false) {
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
  RestoreChoice choice;
  ASSIGN_OR_RETURN(choice.survey, SurveyUnits(transaction, database.policy(), candidates));
  for (Oid oid : candidates) {
    const Entry* entry = choice.survey.Find(oid);
    if (entry == nullptr || entry->verdict.state != State::kHeld) continue;
    // The caller wants a second copy, which only an archive can give.
    if (under_new_name && which.origin == entry->table.name) continue;
    ASSIGN_OR_RETURN(const auto last, store.History({.table = entry->table.name}));
    if (last.empty() || last.front().event != Event::kRestored) continue;
    if (choice.back.empty()) {
      choice.notes = {fmt::format("{} has been back since {}.", Display(entry->table.name),
                                  FormatUtc(last.front().time))};
    }
    choice.back.push_back(oid);
  }
  if (!choice.back.empty()) return choice;
  if (which.origin) RETURN_IF_ERROR(CheckNotPartlyDropped(database, transaction, *which.origin));
  if (which.run == 0) return NotInQuarantine(which);
  ASSIGN_OR_RETURN(const Shortfall shortfall, FindLostOfRun(transaction, which.run, {}));
  if (!shortfall.incomplete) return NotInQuarantine(which);
  return NotFound("no table of run {} is in quarantine. {}", which.run, shortfall.notes.front());
}

// Handles a request that names a table which is not in quarantine. Other tables of its tree may be
// in quarantine, because an earlier restore was interrupted or partitions were detached from it.
absl::StatusOr<RestoreChoice> ChooseAround(ManagedDatabase& database, Transaction& transaction,
                                           const MarkQuery& which) {
  std::vector<Oid> tree = {which.oid};
  if (which.origin) {
    ASSIGN_OR_RETURN(tree, transaction.catalog().Find(Lookup::kObject, {&*which.origin, 1}));
  }
  const Oid live = tree.front();
  RestoreChoice choice;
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
absl::StatusOr<RestoreChoice> ChooseListed(ManagedDatabase& database, Transaction& transaction,
                                           std::span<const TableName> names) {
  RestoreChoice choice;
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

}  // namespace

absl::StatusOr<RestoreChoice> ChooseForRestore(ManagedDatabase& database, Transaction& transaction,
                                               const RestoreRequest& request, Oids loaded) {
  if (!request.quarantined.empty()) return ChooseListed(database, transaction, request.quarantined);
  const MarkQuery& which = request.which;
  RestoreChoice choice;
  std::vector<Oid> found(loaded.begin(), loaded.end());
  if (loaded.empty() || which.run != 0) {
    ASSIGN_OR_RETURN(found, FindAskedFor(transaction, which));
  }
  ASSIGN_OR_RETURN(choice.survey, SurveyUnits(transaction, database.policy(), found));
  Survey& survey = choice.survey;
  found = InQuarantine(survey, std::move(found));
  if (found.empty()) {
    if (which.run != 0 || !request.new_name.empty())
      return AlreadyBack(database, transaction, which, !request.new_name.empty());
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

std::vector<Oid> InQuarantine(const Survey& survey, std::vector<Oid> tables) {
  std::erase_if(
      tables, [&](Oid oid) { return !survey.Find(oid) || !survey.Find(oid)->table.quarantine(); });
  std::ranges::sort(tables);
  return tables;
}

}  // namespace tablegc
