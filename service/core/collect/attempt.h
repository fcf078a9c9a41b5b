#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "service/core/collect/outcome.h"
#include "service/core/database/run.h"
#include "service/core/managed/managed_database.h"
#include "service/core/plan/plan.h"
#include "service/core/plan/schedule.h"

namespace tablegc {

// A run follows the database's present policy, which a reload may replace. But a sweep's plan
// brings its own rule, and so keeps its own policy.
inline std::shared_ptr<const Policy> PolicyInForce(const ManagedDatabase& database,
                                                   const Plan& plan) {
  return plan.survey.policy->is_sweep ? plan.survey.policy : database.policy();
}

// How a batch keeps in step with the rest of its run.
struct Handover {
  // Called once the batch has the turn, since the run may have been stopped during that wait.
  absl::FunctionRef<bool()> still_wanted;
  // Called once the tables are removed, so that the next batch may get ready.
  absl::FunctionRef<void()> finishing;
};

// Tries to drop or quarantine one batch, all or nothing, in one transaction:
//
//  1. Take the turn, and check that the run was not paused or stopped meanwhile.
//  2. Lock the live tables, with a brief wait, and the batch's own tables, with no wait at all.
//  3. Confirm each table's identity, verdict and ties.
//  4. Drop or move the tables, and confirm that the statements hit exactly those OIDs.
//  5. Write the ledger.
//  6. Enter the gate, and confirm the schemas and the verdicts once more. A hold or a renewal
//     that was acknowledged before this step prevents the drop, and none is acknowledged between
//     this step and the commit.
//  7. Drop or rename whole schemas, ask the registries a last time, and commit.
//
// A batch that opens a chain confirms all tables of the chain, although it locks only its own. It
// confirms them before step 2, so that no user of a live table waits for that check. Each later
// batch checks its own tables again under their locks.
Outcome Attempt(ManagedDatabase& database, const Plan& plan, const Batch& batch, const Run& run,
                Handover handover);

}  // namespace tablegc
