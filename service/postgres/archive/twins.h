#pragma once

#include <set>
#include <vector>

#include "service/postgres/archive/description.h"
#include "service/postgres/archive/script.h"

namespace tablegc::postgres {

// A pipeline leaves thousands of tables that differ only in their names and rows. Rehearsing all of
// them would fill the catalogs with dead rows, and show nothing that the first rehearsal has not.
//
// Two units are twins if each is a single table that depends only on built-in objects and on
// `simple_types`, if no row can fail to load into it, and if their steps and descriptions are the
// same except for their own names and the values of their sequences. For each unit, this function
// returns the index of its first twin, or else its own index. The result holds only in a database
// without event triggers, which could tell twins apart.
std::vector<size_t> FindTwins(const Script& script, const std::vector<Description>& originals,
                              const std::set<TableName>& simple_types);

}  // namespace tablegc::postgres
