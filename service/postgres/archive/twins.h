#pragma once

#include <vector>

#include "service/postgres/archive/description.h"
#include "service/postgres/archive/script.h"

namespace tablegc::postgres {

// A pipeline leaves thousands of tables that differ only in their names and rows. Rehearsing all of
// them would fill the catalogs with dead rows, and show nothing that the first has not shown.
//
// Two units are twins if each is one table that needs nothing but built-in types, no row can fail
// to load into it, and both their steps and their descriptions are the same but for their own names
// and the values of their sequences. For each unit, this returns the first of its twins, or else
// itself. The result holds only in a database without event triggers, which could tell twins apart.
std::vector<size_t> FindTwins(const Script& script, const std::vector<Description>& originals);

}  // namespace tablegc::postgres
