#include "service/core/collect/upkeep.h"

#include <algorithm>
#include "common/log.h"
#include "service/core/collect/detaching.h"
#include "service/core/collect/outlook.h"
#include "service/core/collect/tell_owners.h"
#include "service/core/managed/planning.h"
#include "service/core/marks/bring_back.h"
#include "service/core/marks/owner_restores.h"
#include "service/core/marks/signposts.h"
#include "service/core/plan/breaker.h"

namespace tablegc {
namespace {

// Returns the last time at which nothing was due, or at which a run of any instance did its work.
// The time comes from the database, so that a restart cannot hide a long period without collection.
absl::StatusOr<absl::Time> KeptUpUntil(Store& store, const Plan& plan) {
  constexpr int kLookedAt = 100;
  const absl::Time clean = plan.survey.control.now - plan.tally.oldest_overdue;
  if (plan.tally.oldest_overdue == absl::ZeroDuration()) return clean;
  ASSIGN_OR_RETURN(const std::vector<Run> runs, store.Runs({.limit = kLookedAt}));
  const auto good = std::ranges::find_if(
      runs, [](const Run& run) { return run.state == RunState::kSucceeded || run.batches > 0; });
  return good == runs.end() ? clean : std::max(clean, good->started + good->actual);
}

// The count comes from the database, because a process that is killed cannot count its own run.
absl::StatusOr<int64_t> CountInterruptions(Store& store) {
  constexpr int kLookedAt = 20;
  ASSIGN_OR_RETURN(std::vector<Run> runs, store.Runs({.limit = kLookedAt}));
  std::erase_if(runs, [](const Run& run) { return !run.ended(); });
  return std::ranges::find_if(runs,
                              [](const Run& run) { return run.state != RunState::kInterrupted; }) -
         runs.begin();
}

absl::Status SurveyAndTidy(ManagedDatabase& database, absl::FunctionRef<bool()> stopped) {
  const Clock& clock = database.context().clock;
  Observer& observer = database.observer();
  const absl::Time started = clock.Now();
  ASSIGN_OR_RETURN(const Plan plan, MakePlan(database, Depth::kDependents, Extent::kVerdicts));
  const Policy& policy = *plan.survey.policy;
  const absl::Time begun = plan.survey.control.now - (clock.Now() - started);
  RETURN_IF_ERROR(database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
    RETURN_IF_ERROR(RecordSightings(transaction.store(), plan.survey));
    // A sweep of listed tables may have regexes for its schemas, and SaveSurvey takes only globs.
    if (policy.only) return absl::OkStatus();
    return transaction.store().Write(record::SaveSurvey{policy.ManagedGlobs(), begun});
  }));
  // Set disk space aside for use when the disk is full. If the disk is full already, this fails,
  // and the next survey tries again.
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
        ASSIGN_OR_RETURN(const absl::Time kept_up, KeptUpUntil(transaction.store(), plan));
        observer.KeptUpUntil(kept_up);
        ASSIGN_OR_RETURN(const int64_t interruptions, CountInterruptions(transaction.store()));
        observer.CountedInterruptions(interruptions);
        return absl::OkStatus();
      }));
  if (const absl::Status published = PublishOutlook(database, plan.survey); !published.ok()) {
    Log(LogLevel::kWarning, {.database = database.name()}, "tablegc.my_tables is out of date: {}",
        Message(published));
  }

  database.condition().NotePaused(plan.survey.control.paused);
  observer.CheckedBreaker(!WhyApprovalIsNeeded(plan, policy.limits).empty());
  observer.Surveyed(plan.tally, clock.Now() - started);
  database.condition().NoteSurvey(plan.tally);
  return TellOwners(database, plan.survey, begun, stopped);
}

}  // namespace

std::optional<std::string> DoChores(ManagedDatabase& database) {
  std::optional<std::string> left_detached = UndoDetaches(database);
  FinishRestores(database);
  RestoreForOwners(database);
  TendSignposts(database);
  return left_detached;
}

absl::Status Refresh(ManagedDatabase& database, absl::FunctionRef<bool()> stopped) {
  RETURN_IF_ERROR(database.Reattach());
  DoChores(database);
  absl::Status status = SurveyAndTidy(database, stopped);
  if (!status.ok()) {
    database.observer().Failed(status);
    Log(LogLevel::kWarning, {.database = database.name()}, "the survey failed: {}",
        Message(status));
  }
  return status;
}

}  // namespace tablegc
