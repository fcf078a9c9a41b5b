#include "service/core/collect/diagnosis.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "service/core/collect/confirm.h"
#include "service/core/survey/explain.h"

namespace tablegc {
namespace {

Outcome BlameLiveTable(const LiveTable& table, const std::string& how,
                       absl::Duration busy_for = absl::ZeroDuration()) {
  return {.ending = Ending::kLiveTableBusy,
          .busy_live_table = table.oid,
          .busy_because = LocksLiveTable(table.name, how),
          .busy_for = busy_for};
}

// Objects to each of the batch's tables whose removal needs a lock that another session holds on a
// due table.
absl::StatusOr<std::vector<Objection>> FindLockedDueTables(const BatchScope& scope,
                                                           Catalog& catalog) {
  const Plan& plan = scope.plan;
  absl::flat_hash_map<Oid, std::vector<Oid>> needed_by;
  for (int index : scope.batch.groups) {
    const Group& group = plan.groups.all[index];
    for (Oid oid : group.tables) needed_by[oid].push_back(oid);
    for (Oid oid : group.touched()) needed_by[oid].push_back(group.tables.front());
  }
  std::vector<Oid> oids = scope.tables;
  for (Oid oid : scope.batch.touched) {
    if (needed_by.contains(oid)) oids.push_back(oid);
  }
  ASSIGN_OR_RETURN(const std::vector<Blocker> blockers, catalog.Blockers(oids));
  std::vector<Objection> objections;
  for (const Blocker& blocker : blockers) {
    for (Oid oid : needed_by[blocker.table]) {
      const std::string what = oid == blocker.table
                                   ? "it"
                                   : Display(plan.survey.Find(blocker.table)->table.known_as()) +
                                         ", which its drop locks";
      objections
          .emplace_back(MakeObjection(plan, oid, Reason::kLocked,
                                      Describe(blocker) + " holds a lock on " + what))
          .vacuum_yields = blocker.yields;
    }
  }
  return objections;
}

absl::StatusOr<Outcome> ExplainMissedLock(const BatchScope& scope, Catalog& catalog,
                                          const LiveTable& table) {
  ASSIGN_OR_RETURN(const std::vector<Oid> now, catalog.Find(Lookup::kObject, {&table.name, 1}));
  if (now.front() != table.oid)
    return BlameLiveTable(table, "has been renamed or dropped since the plan was made");
  ASSIGN_OR_RETURN(std::optional<Outcome> busy,
                   FindBusyLiveTable(scope, catalog, absl::ZeroDuration(),
                                     [&](const LiveTable& live) { return live.oid == table.oid; }));
  return busy ? *std::move(busy) : BlameLiveTable(table, "was in use");
}

absl::StatusOr<Outcome> FindCause(const BatchScope& scope, Transaction& transaction,
                                  const absl::Status& error) {
  BatchCheck check(scope);
  absl::Status checked = check.CheckTables(transaction, Depth::kDependents);
  if (checked.ok()) checked = check.CheckChainsNotHeld(transaction);
  if (!check.objections().empty())
    return Outcome{.ending = Ending::kObjected, .objections = check.objections()};
  RETURN_IF_ERROR(checked);
  if (absl::IsDeadlineExceeded(error) && !scope.live.empty())
    return Outcome{.ending = Ending::kStalledTooLong};
  if (!absl::IsAborted(error)) return Outcome{.ending = Ending::kFailed};

  Catalog& catalog = transaction.catalog();
  for (const LiveTable& table : scope.live) {
    if (Message(error).find(LiveLock{table.oid}.busy_message()) != std::string::npos)
      return ExplainMissedLock(scope, catalog, table);
  }
  ASSIGN_OR_RETURN(std::vector<Objection> locked, FindLockedDueTables(scope, catalog));
  if (!locked.empty()) return Outcome{.ending = Ending::kObjected, .objections = std::move(locked)};
  // The DROP itself locks the live tables that our role may not LOCK.
  ASSIGN_OR_RETURN(
      const std::optional<Outcome> busy,
      FindBusyLiveTable(scope, catalog, absl::ZeroDuration(), [](const LiveTable& table) {
        return !table.lockable && !table.untouched;
      }));
  return busy.value_or(Outcome{.ending = Ending::kLockNotFree});
}

}  // namespace

Outcome Diagnose(const BatchScope& scope, const absl::Status& error) {
  if (absl::IsUnavailable(error)) return {.ending = Ending::kInDoubt, .error = error};
  if (absl::IsResourceExhausted(error)) return {.ending = Ending::kLockTableFull, .error = error};
  absl::StatusOr<Outcome> outcome = scope.database.Transact(
      TransactionMode::kRead,
      [&](Transaction& transaction) { return FindCause(scope, transaction, error); });
  if (!outcome.ok()) {  // Without a diagnosis no table is to blame.
    return {.ending = Ending::kInDoubt,
            .error = absl::UnavailableError(outcome.status().message())};
  }
  outcome->error = error;
  return *std::move(outcome);
}

absl::StatusOr<std::optional<Outcome>> FindBusyLiveTable(
    const BatchScope& scope, Catalog& catalog, absl::Duration age,
    absl::FunctionRef<bool(const LiveTable&)> among) {
  std::vector<Oid> oids;
  for (const LiveTable& table : scope.live) {
    if (among(table)) oids.push_back(table.oid);
  }
  if (oids.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const std::vector<Blocker> blockers, catalog.Blockers(oids));
  if (blockers.empty() || blockers.front().age < age) return std::nullopt;
  const Blocker& oldest = blockers.front();
  return BlameLiveTable(*std::ranges::find(scope.live, oldest.table, &LiveTable::oid),
                        HeldBy(oldest), oldest.age);
}

}  // namespace tablegc
