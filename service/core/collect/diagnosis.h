#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "service/core/collect/batch_check.h"
#include "service/core/collect/outcome.h"

namespace tablegc {

// Finds out why the server, or a lost connection, has ended a batch's transaction with `error`. The
// transaction must have been rolled back.
Outcome Diagnose(const BatchScope& scope, const absl::Status& error);

// Returns Ending::kLiveTableBusy if a transaction of at least this age has locked one of the
// batch's live tables that `among` accepts.
absl::StatusOr<std::optional<Outcome>> FindBusyLiveTable(
    const BatchScope& scope, Catalog& catalog, absl::Duration age,
    absl::FunctionRef<bool(const LiveTable&)> among);

}  // namespace tablegc
