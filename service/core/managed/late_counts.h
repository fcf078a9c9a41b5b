#pragma once

#include "absl/functional/function_ref.h"
#include "service/core/managed/managed_database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// A session reports its counts up to ten seconds after its work. So a job's last writes may be
// counted only once its table is in quarantine. This function reads each such table. If none of
// its rows was written after the move, it makes the new counts the table's baseline. It returns
// whether it has done that for any table, in which case the survey is out of date.
bool DiscountLateCounts(ManagedDatabase& database, const Survey& survey);

// Runs `read`, which reads rows of these tables. The server counts those reads, so this function
// records that they are tablegc's own and do not count as use of the tables.
absl::Status AsOwnReading(ManagedDatabase& database, Oids tables, absl::FunctionRef<void()> read);

}  // namespace tablegc
