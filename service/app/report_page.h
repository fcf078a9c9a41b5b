#pragma once

#include <string>
#include <vector>

#include "service/core/report/families.h"

namespace tablegc {

// Prints the report as one HTML page that needs no other file. page/ has its sources.
void PrintReportPage(const Garbage& garbage, const std::string& database,
                     const std::vector<std::string>& headlines);

}  // namespace tablegc
