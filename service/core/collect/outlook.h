#pragma once

#include "absl/status/status.h"
#include "service/core/managed/managed_database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// Stores the verdicts where owners can read them in SQL. If they are those that this process stored
// last, it does so only once an hour, in case another has stored its own.
absl::Status PublishOutlook(ManagedDatabase& database, const Survey& survey);

}  // namespace tablegc
