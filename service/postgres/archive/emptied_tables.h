#pragma once

#include <vector>

#include "service/postgres/archive/script.h"

namespace tablegc::postgres {

// A crash empties an unlogged table in quarantine, and the table is then archived again. This
// points the steps for the rows and sequences of such a table at the newest archive that has rows
// of it. It adds what it has done, or could not do, to the results of the units.
absl::Status RefillEmptiedTables(DumpReader& reader, Script& script, std::vector<Loaded>& results);

}  // namespace tablegc::postgres
