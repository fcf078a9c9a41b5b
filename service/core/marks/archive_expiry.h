#pragma once

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

// Removes what interrupted and failed attempts have left, and the archives whose time is up. It
// never removes a file that another database may own. Returns false if this instance must not write
// archives now, because collection is paused or another instance is writing.
absl::StatusOr<bool> SettleArchives(ManagedDatabase& database);

// Whether another instance is alive and writing this archive.
bool IsWrittenByAnother(const Archive& archive, const ManagedDatabase& database, absl::Time now);

absl::Status SaveArchive(ManagedDatabase& database, const Archive& archive, ArchiveState from,
                         TransactionMode mode = TransactionMode::kWrite);

}  // namespace tablegc
