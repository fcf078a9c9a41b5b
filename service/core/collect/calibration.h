#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

// Measures the server by dropping throwaway tables of a few shapes in tablegc's own schema, for two
// seconds or so at most, and stores the fitted model. Returns Cancelled, and leaves the model as it
// was, if `should_yield` returns true between two probes, or if the server is in a state that would
// make a run wait.
absl::Status Calibrate(ManagedDatabase& database, absl::FunctionRef<bool()> should_yield);

// Drops the probes that a crash has left behind.
absl::Status RemoveProbes(ManagedDatabase& database);

// Adopts and stores a model that was measured in another database of the same server.
absl::Status AdoptModel(ManagedDatabase& database, const CostModel& measured);

}  // namespace tablegc
