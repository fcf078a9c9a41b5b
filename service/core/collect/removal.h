#pragma once

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "service/core/database/database.h"
#include "service/core/marks/quarantine.h"
#include "service/core/plan/groups.h"

namespace tablegc {

// Drops the confirmed contents of the groups, except for schemas. The tables are locked. For any
// other kind the DROP is the lock, and `ties` must be all that they have. SchemaRenamed() unless
// exactly those went.
absl::Status DropGroups(Transaction& transaction, const Survey& survey,
                        const std::vector<const Group*>& groups, std::span<const Tie> ties,
                        Checkpoint checkpoint);

// Only if they are empty, and still bear their names.
absl::Status DropSchemas(Transaction& transaction, std::span<const Schema> schemas);

}  // namespace tablegc
