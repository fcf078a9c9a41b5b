#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/remedy.h"
#include "service/core/marks/marks.h"

namespace tablegc {

struct RestoreRequest {
  MarkQuery which;       // One field of it.
  std::string new_name;  // As in SQL; the schema may be left out.
  // Either list takes the place of `which`, and has units by their names in quarantine.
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
// names are checked before anything changes. From then on the units never expire: if one cannot
// return, the others do, and the error names it and the way out. For a list of quarantined units,
// no single unit causes an error: it is named in Restored::failures instead.
absl::StatusOr<Restored> Restore(ManagedDatabase& database, const Call& call,
                                 const RestoreRequest& request);

}  // namespace tablegc
