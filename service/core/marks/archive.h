#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

// Dumps the units in quarantine that need an archive, and proves their archives. It first clears
// away what failed attempts have left, and removes archives whose time is up. One instance at a
// time writes; for the others this does nothing. Failures go on record and to the observer. It ends
// early once `stopped`.
absl::Status ArchiveQuarantine(ManagedDatabase& database, absl::FunctionRef<bool()> stopped);

}  // namespace tablegc
