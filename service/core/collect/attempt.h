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

// How a batch keeps in step with the rest of its run.
struct Handover {
  absl::FunctionRef<bool()> still_wanted;  // Asked once it has the turn, which may have taken time.
  absl::FunctionRef<void()> finishing;  // The tables are removed, so the next batch may get ready.
};

// Tries to drop or quarantine one batch, all or nothing, in one transaction:
//
//  1. Take the turn, and see that the run was not paused or stopped meanwhile.
//  2. Lock the live tables, waiting briefly, and the batch's own, not waiting at all.
//  3. Confirm each table's identity, verdict and ties.
//  4. Drop or move them, and confirm that exactly those OIDs went.
//  5. Write the ledger.
//  6. Enter the gate and confirm the schemas and verdicts once more, so that a hold or renewal
//     acknowledged before now wins, and none is acknowledged between now and the commit.
//  7. Drop or rename its whole schemas.
//
// A batch that opens a chain confirms all of the chain's tables, of which it locks only its own. It
// does that before step 2, so that no live table waits for it; each later batch checks its own
// tables again under their locks.
Outcome Attempt(ManagedDatabase& database, const Plan& plan, const Batch& batch, const Run& run,
                Handover handover);

}  // namespace tablegc
