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

// Names the tables that the run dropped or quarantined and that are gone for good, which means that
// they are neither in `returning` nor restored already.
absl::StatusOr<Shortfall> FindLostOfRun(Transaction& transaction, RunId run,
                                        const std::vector<TableName>& returning);

// Reports a shortfall if a later table of the same name has been dropped since `restored_run` took
// away the table that is being restored.
absl::StatusOr<Shortfall> FindLaterGeneration(Store& store, const TableName& name,
                                              RunId restored_run);

}  // namespace tablegc
