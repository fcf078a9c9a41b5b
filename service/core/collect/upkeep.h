#pragma once

#include "absl/status/status.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

// Does the background survey. It records that this process is alive, finishes interrupted restores,
// stores sightings, prunes old records, and reports the results to the observer.
absl::Status Refresh(ManagedDatabase& database);

}  // namespace tablegc
