#pragma once

#include "absl/functional/function_ref.h"
#include "service/core/managed/managed_database.h"
#include "service/core/units/survey_result.h"

namespace tablegc {

// Runs the policy's `notify` program once for each owner and each kind of news that the owner has
// not been told yet, and records how each delivery went. `survey` must be that of a plan, and must
// have begun at `begun` by the database's clock. A delivery that fails is tried again by the next
// call. If `stopped` returns true, the program is ended and the call returns.
absl::Status TellOwners(ManagedDatabase& database, const Survey& survey, absl::Time begun,
                        absl::FunctionRef<bool()> stopped);

}  // namespace tablegc
