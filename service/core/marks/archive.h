#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

// Dumps the units in quarantine that need an archive, and proves their archives. First it removes
// the files of failed attempts, and the archives that have expired. Only one instance writes
// archives at a time, so this function does nothing while another instance is writing. Failures are
// stored in the database and reported to the observer. Returns early once `stopped` returns true.
absl::Status ArchiveQuarantine(ManagedDatabase& database, absl::FunctionRef<bool()> stopped);

}  // namespace tablegc
