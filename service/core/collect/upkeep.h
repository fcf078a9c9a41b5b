#pragma once

#include "absl/status/status.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

// Does the background survey. It records that this process is alive, finishes interrupted restores,
// tends the signposts, stores sightings, prunes old records, and reports the results to the
// observer. Then it tells the owners their news, until `stopped` returns true.
absl::Status Refresh(
    ManagedDatabase& database, absl::FunctionRef<bool()> stopped = [] { return false; });

}  // namespace tablegc
