#pragma once

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

struct Explained {
  Survey survey;
  Oid table = 0;  // The table that was asked about. `survey` always has an entry for it.
  std::vector<std::string> warnings;
};

// Judges any table, managed or not, as a plan would. A due table also shows as blocked while
// another session has locked it, or has long held a lock on a live table that the drop must lock.
absl::StatusOr<Explained> Why(ManagedDatabase& database, const TableName& name);

}  // namespace tablegc
