#pragma once

#include "tests/model/catalog.h"

namespace tablegc::testing::model {

// Adds foreign keys, views, triggers, indexes and statistics. The tables must already be filled.
void AddExtras(Dice& dice, Catalog& catalog);

}  // namespace tablegc::testing::model
