#pragma once

#include <map>
#include <string>

#include "service/core/managed/managed_database.h"

namespace tablegc {

// Implements `drop_empty_schemas`. `vacated` has the schemas that the run has dropped tables from,
// each with the rule that has this setting. Each schema is dropped if it is empty and nothing
// protects it. Like a batch, each drop takes the turn, enters the gate, and gives way to a pause or
// a dump.
void DropEmptiedSchemas(ManagedDatabase& database, const Run& run,
                        const std::map<std::string, const Rule*>& vacated);

}  // namespace tablegc
