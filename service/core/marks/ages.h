#pragma once

#include "service/core/managed/managed_database.h"
#include "service/core/units/survey_result.h"

namespace tablegc {

// Gives each table that a restore has just brought back under its old name the age that the ledger
// recorded for its quarantine. `before` has the tables as they were in quarantine. Without this, a
// table's age would count from the restore, as after any rename. Its idle time always does.
absl::Status GiveAgesBack(ManagedDatabase& database, const Survey& before);

}  // namespace tablegc
