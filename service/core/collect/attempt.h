#pragma once

#include "absl/functional/function_ref.h"
#include "service/core/collect/batch_check.h"
#include "service/core/collect/outcome.h"

namespace tablegc {

// How a batch keeps in step with the rest of its run.
struct Handover {
  // Called once the batch has the turn, since the run may have been stopped during that wait.
  absl::FunctionRef<bool()> still_wanted;
  // Called when the next batch may get ready.
  absl::FunctionRef<void()> finishing;
};

// Tries to drop or quarantine one batch, all or nothing, in one transaction:
//
//  1. Lock the batch's own tables, with no wait at all.
//  2. Confirm each table's identity, verdict and ties, and write the ledger.
//  3. Take the turn, and check that the run was not paused or stopped meanwhile. Ask the
//     registries and search the function bodies again, since no lock protects those.
//  4. Drop or move the tables, and confirm that the statements hit exactly those OIDs.
//  5. Enter the gate, and confirm the schemas and the verdicts once more. A hold or a renewal
//     that was acknowledged before this step prevents the drop, and none is acknowledged between
//     this step and the commit.
//  6. Drop or rename whole schemas, ask the registries a last time, and commit.
//
// Such a batch is *staged*: it takes steps 1 and 2 while another batch has the turn. A batch that
// cannot lock all that it decides on takes the turn first, so that its checks do not grow old.
//
// A batch that locks a live table first reads digests, called seals, of the facts that it is going
// to check, and then takes step 2 without locking any table. It sends the locks, the check of the
// seals and steps 4 to 6 in one round trip. So a pause of this process cannot lengthen the
// application's wait.
//
// A batch that opens a chain confirms all tables of the chain, although it locks only its own. It
// confirms them before step 1. Each later batch checks its own tables again.
Outcome Attempt(const BatchScope& scope, Handover handover);

}  // namespace tablegc
