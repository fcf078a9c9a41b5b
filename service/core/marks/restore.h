#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/remedy.h"
#include "service/core/marks/marks.h"

namespace tablegc {

struct RestoreRequest {
  MarkQuery which;       // Only one of its fields is set.
  std::string new_name;  // Spelled as in SQL. The schema may be left out.
  // Either of these lists can be given instead of `which`. Both identify units by their names
  // in quarantine.
  std::vector<TableName> archived;
  std::vector<TableName> quarantined;
  bool rows_only = false;
};

struct Restored {
  Changed changed;
  std::vector<std::string> notes;
  bool incomplete = false;  // Less has returned than was asked for. The notes say what is missing.
  std::vector<std::string> failures;  // Only for RestoreRequest::quarantined.
  std::vector<Remedy> remedies;       // For the notes and the failures.
};

// Brings the chosen tables back from quarantine with their whole units, and holds their roots. All
// names are checked before anything changes. From then on the units' quarantines never expire. If
// one unit cannot return, the others still do, and the error names that unit and a remedy. With
// RestoreRequest::quarantined, such a unit is named in Restored::failures and causes no error.
absl::StatusOr<Restored> Restore(ManagedDatabase& database, const Call& call,
                                 const RestoreRequest& request);

}  // namespace tablegc
