#pragma once

#include "absl/status/status.h"
#include "service/core/managed/managed_database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// Stores the verdicts where owners can read them in SQL. If the verdicts have not changed since
// this process last stored them, they are stored again only once an hour, in case another process
// has overwritten them.
absl::Status PublishOutlook(ManagedDatabase& database, const Survey& survey);

}  // namespace tablegc
