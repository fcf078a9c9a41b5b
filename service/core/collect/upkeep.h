#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

// Does the work that no batch does: it undoes interrupted detaches, finishes interrupted restores,
// restores what owners have asked for, and puts up or takes down signposts. What fails is logged,
// and is tried again at the next call. Returns a message if a partition is left detached.
std::optional<std::string> DoChores(ManagedDatabase& database);

// Does the background survey. It records that this process is alive, does the chores, stores
// sightings, prunes old records, and reports the results to the observer. Then it tells the owners
// their news, until `stopped` returns true.
absl::Status Refresh(
    ManagedDatabase& database, absl::FunctionRef<bool()> stopped = [] { return false; });

}  // namespace tablegc
