#pragma once

#include <set>
#include <string_view>

#include "common/name.h"

namespace tablegc::postgres {

// Every name in a piece of code that could be a table's. A name has its schema if the code gives
// one. Strings are searched too, since they may be dynamic SQL. Comments are skipped if `is_sql`;
// other languages have other comments, which are then searched like the rest.
std::set<TableName> FindNames(std::string_view code, bool is_sql);

}  // namespace tablegc::postgres
