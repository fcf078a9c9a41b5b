#pragma once

#include <map>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

// An archived definition refers to other objects by the names that they had during the dump. This
// function finds out where each of them is now. It appends to `units` every dropped unit that has
// such an object, and returns the names that have changed. With `to_parents`, the parent that a
// table was detached from counts as such an object too.
absl::StatusOr<std::map<TableName, TableName>> AddNeededUnits(ManagedDatabase& database,
                                                              ArchiveSession& session,
                                                              std::vector<ArchivedUnit>& units,
                                                              bool to_parents);

}  // namespace tablegc
