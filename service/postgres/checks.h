#pragma once

#include <string>
#include <vector>

#include "service/core/database/table.h"

namespace tablegc::postgres {

// Returns the upper limits that a CHECK sets on a column. `expression` is the CHECK as the server
// prints it, and `spelling` is how the column appears there. The result is empty unless the CHECK
// only compares that column with constants and joins the comparisons with AND.
std::vector<CheckedRange> ParseCheck(const std::string& column, const std::string& spelling,
                                     std::string expression);

}  // namespace tablegc::postgres
