#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

// Measures the server by dropping throwaway tables of a few shapes in tablegc's own schema, for two
// seconds or so at most, and stores the fitted model. Cancelled, with the model as it was, if
// `should_yield` says so between two probes, or while a run would have to wait too.
absl::Status Calibrate(ManagedDatabase& database, absl::FunctionRef<bool()> should_yield);

// Drops the probes that a crash has left behind.
absl::Status RemoveProbes(ManagedDatabase& database);

// Takes over, and stores, what another database of the same server has measured.
absl::Status AdoptModel(ManagedDatabase& database, const CostModel& measured);

}  // namespace tablegc
