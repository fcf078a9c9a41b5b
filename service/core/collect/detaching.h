#pragma once

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "service/core/collect/batch_check.h"
#include "service/core/collect/outcome.h"

namespace tablegc {

// Collects one partition of a parent whose lock no batch can get, in three steps:
//
//  1. Check the partition as a batch would, and mark it as leaving, inside the gate.
//  2. Detach it with DETACH CONCURRENTLY, which cannot run in a transaction.
//  3. Drop or quarantine it in an ordinary batch, which checks everything again.
//
// If step 2 or 3 fails, for example because of a hold, the partition is attached again.
Outcome DetachAndAttempt(const BatchScope& scope, absl::FunctionRef<bool()> still_wanted);

// Attaches again every partition that a run has left between steps 1 and 3, unless that run is
// still at work. If a partition remains detached, logs that and returns the same words. The next
// call tries again.
std::optional<std::string> UndoDetaches(ManagedDatabase& database);

}  // namespace tablegc
