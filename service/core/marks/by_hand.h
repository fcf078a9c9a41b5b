#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"
#include "service/core/plan/plan.h"

namespace tablegc {

struct QuarantineByHand {
  std::vector<TableName> names;  // Either all are schemas, or none is.
  absl::Duration keep_for;
  std::vector<TakeAlong> take_along;
  std::string note;
  bool signpost = false;
};

struct PlanByHand {
  Plan plan;
  std::vector<Oid> staying;  // The named tables that are neither due nor blocked.
};

// Plans a sweep that quarantines exactly these tables, within the limits of the database's policy.
// That policy's rules select nothing here, but protect what they would protect from any other
// sweep. Fails if a name is unknown, or outside the managed schemas.
absl::StatusOr<PlanByHand> PlanQuarantine(ManagedDatabase& database,
                                          const QuarantineByHand& request);

}  // namespace tablegc
