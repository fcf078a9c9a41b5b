#pragma once

#include <vector>

#include "service/core/report/suspects.h"

namespace tablegc {

// Returns a suspect for each old partition or child in a tree that is not a suspect as a whole.
// `tree` has the root and its descendants.
std::vector<Suspect> FindOldPartitions(const Inventory& inventory, const Activities& activities,
                                       Oids tree);

}  // namespace tablegc
