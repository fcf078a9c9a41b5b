#pragma once

#include <string>
#include <vector>

#include "service/core/database/table.h"

namespace tablegc::postgres {

// The upper limits in a CHECK as the server prints it, where `spelling` stands for the column. None
// unless it only compares that column with constants, and joins the comparisons by AND.
std::vector<CheckedRange> ParseCheck(const std::string& column, const std::string& spelling,
                                     std::string expression);

}  // namespace tablegc::postgres
