#pragma once

#include <vector>

#include "service/postgres/archive/script.h"

namespace tablegc::postgres {

// A crash empties an unlogged table in quarantine, and the table is then archived again without
// rows. For such a table, this function makes the steps for its rows and sequences read from the
// newest archive that still has rows. It adds what it has done, or could not do, to `results`.
absl::Status RefillEmptiedTables(DumpReader& reader, Script& script, std::vector<Loaded>& results);

}  // namespace tablegc::postgres
