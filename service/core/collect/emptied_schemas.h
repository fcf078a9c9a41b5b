#pragma once

#include <map>
#include <string>

#include "service/core/managed/managed_database.h"

namespace tablegc {

// `drop_empty_schemas`. Drops each of the schemas if nothing is left in it and the judge lets it
// go. `vacated` has the schemas that the run has dropped tables from, with the rule that asks for
// this. Like a batch, each drop takes the turn and the gate, and gives way to a pause or a dump.
void DropEmptiedSchemas(ManagedDatabase& database, const Run& run,
                        const std::map<std::string, const Rule*>& vacated);

}  // namespace tablegc
