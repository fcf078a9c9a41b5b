#include "service/core/collect/upkeep.h"

#include "common/log.h"
#include "service/core/managed/planning.h"
#include "service/core/marks/bring_back.h"
#include "service/core/plan/breaker.h"

namespace tablegc {
namespace {

absl::Status SurveyAndTidy(ManagedDatabase& database) {
  const Clock& clock = database.context().clock;
  Observer& observer = database.observer();
  const absl::Time started = clock.Now();
  ASSIGN_OR_RETURN(const Plan plan, MakePlan(database, Depth::kDependents, Extent::kVerdicts));
  const Policy& policy = *plan.survey.policy;
  const absl::Time begun = plan.survey.control.now - (clock.Now() - started);
  RETURN_IF_ERROR(database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
    RETURN_IF_ERROR(RecordSightings(transaction.store(), plan.survey));
    if (policy.only) return absl::OkStatus();  // Its schemas are no globs.
    return transaction.store().Write(record::SaveSurvey{policy.ManagedGlobs(), begun});
  }));
  // It fails on a full disk, and the next survey tries again.
  database
      .Transact(
          TransactionMode::kWrite,
          [](Transaction& transaction) { return transaction.Apply(ddl::Reserve{.keep = true}); })
      .IgnoreError();
  RETURN_IF_ERROR(
      database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) -> absl::Status {
        RETURN_IF_ERROR(transaction.store().Write(record::Tidy{policy.ledger_retention}));
        ASSIGN_OR_RETURN(const Health health, transaction.catalog().ReadHealth());
        observer.CheckedHealth(health);
        return absl::OkStatus();
      }));
  database.condition().NotePaused(plan.survey.control.paused);
  observer.CheckedBreaker(!Breaker(plan, policy.limits).empty());
  observer.Surveyed(plan.tally, clock.Now() - started);
  database.condition().NoteSurvey(plan.tally);
  return absl::OkStatus();
}

}  // namespace

absl::Status Refresh(ManagedDatabase& database) {
  RETURN_IF_ERROR(database.Reattach());
  FinishRestores(database);
  absl::Status status = SurveyAndTidy(database);
  if (!status.ok()) {
    database.observer().Failed(status);
    Log(LogLevel::kWarning, "{}: the survey failed: {}", database.name(), Message(status));
  }
  return status;
}

}  // namespace tablegc
