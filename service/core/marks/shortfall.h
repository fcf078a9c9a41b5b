// Tells a caller when a restore brings back less, or something older, than was asked for.
#pragma once

#include <string>
#include <vector>

#include "service/core/database/database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

struct Shortfall {
  std::vector<std::string> notes;
  bool incomplete = false;
};

// Names the tables that the run took away, and that are neither `returning` nor back already.
absl::StatusOr<Shortfall> FindLostOfRun(Transaction& transaction, RunId run,
                                        const std::vector<TableName>& returning);

// Says so if a later table of the same name has been dropped since `restored_run` took this one.
absl::StatusOr<Shortfall> FindLaterGeneration(Store& store, const TableName& name,
                                              RunId restored_run);

}  // namespace tablegc
