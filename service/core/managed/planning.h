#pragma once

#include "service/core/managed/managed_database.h"
#include "service/core/managed/terms.h"
#include "service/core/plan/plan.h"

namespace tablegc {

// Plans by the database's present policy and model, in a transaction of its own. Afterwards it
// stores the flags that the survey has found.
inline absl::StatusOr<Plan> MakePlan(ManagedDatabase& database, Depth depth = Depth::kMeasured,
                                     Extent extent = Extent::kBatches) {
  absl::StatusOr<Plan> plan =
      database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
        return MakePlan(transaction, database.policy(), database.model().Get(), depth, extent);
      });
  if (plan.ok()) TightenQuarantines(database, plan->survey);
  return plan;
}

// In a run that may end early it matters which tables are the largest.
inline absl::StatusOr<Plan> PlanRun(ManagedDatabase& database, bool limited) {
  const std::shared_ptr<const Policy> policy = database.policy();
  limited |=
      policy->limits.stop_after_tables || policy->limits.stop_after < absl::InfiniteDuration();
  return MakePlan(database, limited ? Depth::kThorough : Depth::kMeasured);
}

}  // namespace tablegc
