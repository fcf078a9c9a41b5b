// A registry or a list can spell a table's name in many ways: Events_EU, "events_eu" or
// scratch.events_eu.
#pragma once

#include <set>
#include <string>

#include "common/name.h"

namespace tablegc {

// Adds each name that `given` could mean. An empty schema stands for any schema.
void AddMeanings(const TableName& given, std::set<TableName>& meanings);

}  // namespace tablegc
