#pragma once

#include <set>
#include <string>
#include <vector>

namespace tablegc::testing::model {

// The entries of a plain pg_dump, with data. Each starts with the comment that names its object.
using Dump = std::set<std::string>;

// Dumps the database, except for tablegc's schemas and the test's own schemas.
Dump TakeDump(const std::string& conninfo);

// Throws a Violation if the dumps differ, except in objects whose names contain a string from
// `ignored`.
void CompareDumps(const Dump& before, const Dump& after, const std::vector<std::string>& ignored);

}  // namespace tablegc::testing::model
