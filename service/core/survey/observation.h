#pragma once

#include <span>

#include "service/core/database/database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// Gives each table its sighting. `stored` has the stored sighting of each table at the same place,
// or null. The tables are in order of OID, and those of one schema help to judge each other's
// scans.
absl::Status ObserveAll(Store& store, const Survey& survey, std::span<Table> tables,
                        std::span<const StoredSighting* const> stored);

// Sets `survey.unseen_standbys`, if a rule asks for idleness.
absl::Status FindUnseenStandbys(Transaction& transaction, Survey& survey);

}  // namespace tablegc
