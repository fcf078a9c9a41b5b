#pragma once

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "service/core/database/database.h"
#include "service/core/plan/groups.h"

namespace tablegc {

// Drops the confirmed contents of the groups, except for schemas. The caller must have locked the
// tables. Objects of any other kind are locked by the DROP itself, and `ties` must include all of
// their ties. Fails if any of the intended objects still exists afterwards.
absl::Status DropGroups(Transaction& transaction, const Survey& survey,
                        const std::vector<const Group*>& groups, std::span<const Tie> ties);

// Drops the schemas. Fails unless each schema is empty and still has the given name.
absl::Status DropSchemas(Transaction& transaction, std::span<const Schema> schemas);

}  // namespace tablegc
