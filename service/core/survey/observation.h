#pragma once

#include <span>

#include "service/core/database/database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// Gives each table its sighting. `stored[i]` is the stored sighting of `tables[i]`, or null. The
// tables are in order of OID. The scans of the other tables in a schema help to decide whether a
// table's scan came from a backup.
absl::Status ObserveAll(Store& store, const Survey& survey, std::span<Table> tables,
                        std::span<const StoredSighting* const> stored);

// Sets `survey.unseen_standbys`, if a rule asks for idleness or if `wanted` asks for the standbys.
absl::Status FindUnseenStandbys(Transaction& transaction, Survey& survey, Wanted wanted = {});

}  // namespace tablegc
