#pragma once

#include "tests/model/world.h"

namespace tablegc::testing::model {

// Returns the tables that runs must drop once every hold is lifted, every lease has ended and every
// quarantine is released. A table is left out if the manual does not say whether it is dropped.
Ids Garbage(const World& world);

}  // namespace tablegc::testing::model
