#include "service/core/collect/detaching.h"

#include <algorithm>

#include "common/log.h"
#include "fmt/format.h"
#include "service/core/collect/attempt.h"
#include "service/core/collect/diagnosis.h"
#include "service/core/marks/bring_back.h"
#include "service/core/marks/quarantine.h"
#include "service/core/survey/explain.h"
#include "service/core/units/lifecycle.h"

namespace tablegc {
namespace {

Outcome CannotDetach(const BatchScope& scope, const absl::Status& error) {
  const LiveTable& parent =
      *std::ranges::find(scope.live, scope.batch.detach_from, &LiveTable::oid);
  return {.ending = Ending::kLiveTableBusy,
          .error = error,
          .busy_live_table = parent.oid,
          .busy_because = LocksLiveTable(
              parent.name, "is always in use, and DETACH CONCURRENTLY failed: " + Message(error)),
          .cannot_detach = true};
}

// Step 1. Returns the partition to detach.
absl::StatusOr<Oid> StoreDecision(const BatchScope& scope, BatchCheck& check,
                                  Transaction& transaction) {
  RETURN_IF_ERROR(check.CheckTables(transaction, Depth::kDependents));
  RETURN_IF_ERROR(transaction.EnterGate(GateSide::kBatch));
  RETURN_IF_ERROR(check.CheckMarks(transaction));
  std::vector<MarkedTable> leaving = MarkAsLeaving(check.fresh(), scope.subjects, scope.run.id);
  const std::vector<const MarkedTable*> roots =
      NoteAttachments(check.fresh(), check.ties(), leaving);
  if (roots.size() != 1 || leaving.size() != scope.subjects.size() ||
      std::ranges::any_of(scope.subjects, IsSchema)) {
    return absl::UnimplementedError("the partition has to be removed together with other tables");
  }
  RETURN_IF_ERROR(SaveQuarantines(transaction.store(), leaving));
  return roots.front()->id.oid;
}

Outcome TakeTheThreeSteps(const BatchScope& scope, absl::FunctionRef<bool()> still_wanted) {
  const Limits& limits = scope.policy->limits;
  const auto detacher = scope.database.OpenDetacher(
      {limits.max_stall, limits.retry_for,
       [&] { return still_wanted() ? absl::OkStatus() : absl::CancelledError(); }});
  if (absl::IsAborted(detacher.status()))
    return {.ending = Ending::kNoTurn, .error = detacher.status()};
  if (absl::IsCancelled(detacher.status())) return {.ending = Ending::kUnwanted};
  if (!detacher.ok()) return CannotDetach(scope, detacher.status());

  BatchScope deciding = scope;
  deciding.live.clear();
  BatchCheck check(deciding);
  const absl::StatusOr<Oid> partition = scope.database.Transact(
      TransactionMode::kWrite,
      [&](Transaction& transaction) { return StoreDecision(deciding, check, transaction); });
  if (!check.objections().empty())
    return {.ending = Ending::kObjected, .objections = check.objections()};
  if (absl::IsUnimplemented(partition.status())) return CannotDetach(scope, partition.status());
  if (!partition.ok()) return Diagnose(deciding, partition.status());

  const absl::Status detached = (*detacher)->Detach(*partition);
  if (absl::IsCancelled(detached)) return {.ending = Ending::kUnwanted};
  if (!detached.ok()) return CannotDetach(scope, detached);

  BatchScope removing = scope;
  removing.detached = *partition;
  std::erase_if(removing.live,
                [&](const LiveTable& table) { return table.oid == scope.batch.detach_from; });
  const auto nothing = [] {};
  return Attempt(removing, {still_wanted, nothing});
}

absl::Status CallOffDetaches(ManagedDatabase& database, Transaction& transaction, Oids partitions) {
  RETURN_IF_ERROR(TakeRestoreTurn(transaction));
  RETURN_IF_ERROR(transaction.EnterGate(GateSide::kCaller));
  ASSIGN_OR_RETURN(const Survey survey, SurveyUnits(transaction, database.policy(), partitions));
  std::vector<MarkedTable> returning;
  for (Oid partition : partitions) {
    const Entry* root = survey.Find(partition);
    if (!root || PhaseOf(root->table) != Phase::kLeaving || !root->table.quarantine()->detaching())
      continue;
    for (Oid oid : survey.UnitOf(*root).members) {
      const Table& table = survey.Find(oid)->table;
      if (PhaseOf(table) != Phase::kLeaving) continue;
      returning.push_back({table.id, table.name, table.marks()});
      Quarantine& mark = *returning.back().marks.quarantine;
      RETURN_IF_ERROR(Advance(mark, Transition::kBeginRestore));
      mark.back = {.caller = std::string(kUndoingDetach)};
      mark.unit_size = 0;
    }
  }
  return SaveQuarantines(transaction.store(), returning);
}

// Does nothing while a run is in the middle of a detach.
absl::StatusOr<BroughtBack> AttachAgain(ManagedDatabase& database, Oids partitions) {
  const std::shared_ptr<const Policy> policy = database.policy();
  {
    // A run keeps its Detacher through all three steps. So if we can open a Detacher, no run is in
    // the middle of a detach.
    const auto detacher =
        database.OpenDetacher({policy->limits.max_stall, policy->limits.retry_for});
    if (absl::IsAborted(detacher.status())) return BroughtBack();
    RETURN_IF_ERROR(detacher.status());
    RETURN_IF_ERROR(database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
      return CallOffDetaches(database, transaction, partitions);
    }));
  }
  return BringBack(database, partitions);
}

absl::Status AttachOrSayWhyNot(ManagedDatabase& database, Oids partitions) {
  ASSIGN_OR_RETURN(const BroughtBack back, AttachAgain(database, partitions));
  ASSIGN_OR_RETURN(const Survey after,
                   database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                     return SurveyTables(transaction, database.policy(), partitions);
                   }));
  for (const auto& [table, verdict, root] : after.entries) {
    const Quarantine* mark = table.quarantine();
    if (mark == nullptr || !mark->detaching() || mark->stage != Stage::kReturning) continue;
    if (mark->back.refusal.empty() && back.failures.empty())
      continue;  // Another instance is at it.
    return Refused(
        "{0} is missing from {1}: {2}. Remove the cause, and restore {0}", Display(table.name),
        Display(mark->attachment->parent_name),
        back.failures.empty() ? mark->back.refusal : Message(back.failures.front().error));
  }
  return absl::OkStatus();
}

}  // namespace

Outcome DetachAndAttempt(const BatchScope& scope, absl::FunctionRef<bool()> still_wanted) {
  Outcome outcome = TakeTheThreeSteps(scope, still_wanted);
  if (outcome.ending != Ending::kCommitted) UndoDetaches(scope.database);
  return outcome;
}

std::optional<std::string> UndoDetaches(ManagedDatabase& database) {
  const auto detaching = database.Transact(TransactionMode::kRead, [](Transaction& transaction) {
    return FindDetaching(transaction.store());
  });
  if (!detaching.ok()) return std::nullopt;  // The next survey looks again.
  std::vector<Oid> partitions;
  for (const auto& [id, name, marks] : *detaching) {
    if (database.policy()->Manages(marks.quarantine->origin.schema)) partitions.push_back(id.oid);
  }
  if (partitions.empty()) return std::nullopt;
  const absl::Status status = AttachOrSayWhyNot(database, partitions);
  if (status.ok()) return std::nullopt;
  std::string problem = "an unfinished DETACH CONCURRENTLY could not be undone: " + Message(status);
  Log(LogLevel::kWarning, {.database = database.name()}, "{}", problem);
  return problem;
}

}  // namespace tablegc
