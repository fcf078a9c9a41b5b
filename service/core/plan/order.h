#pragma once

#include <vector>

#include "service/core/plan/groups.h"

namespace tablegc {

// Sorts the groups into the order in which a run takes them, and renumbers Group::after, which must
// point to earlier groups. Large garbage comes first, so that a run which ends early has freed as
// much as it could. Among groups of similar size, those with the same live tables and the same step
// are adjacent, so that they can share a batch.
void SortForBatches(std::vector<Group>& groups);

}  // namespace tablegc
