#pragma once

#include <string>

#include "absl/status/status.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

// Pauses or resumes collection, durably, for every instance that serves the database.
absl::Status SetPaused(ManagedDatabase& database, bool paused, const std::string& note);

// Asks the database whether it answers, and whether it is paused.
Condition CheckCondition(ManagedDatabase& database);

}  // namespace tablegc
