// Lets a job keep the tables that are its result, so that they are not collected when the job's
// lease ends.
#pragma once

#include <string>
#include <vector>

#include "service/core/marks/marks.h"

namespace tablegc {

// Forgets the leases on the named tables and schemas, and on all their contents and partitions.
// Fails and changes nothing if another running job holds one of those leases, or if one of the
// remaining leases of the job `owner` would still have a part of them collected.
absl::StatusOr<Changed> Keep(ManagedDatabase& database, const Call& call,
                             const std::vector<TableName>& names, const std::string& owner);

}  // namespace tablegc
