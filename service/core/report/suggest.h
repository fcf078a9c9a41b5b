#pragma once

#include <span>
#include <string>

#include "service/core/report/families.h"

namespace tablegc {

// A configuration fragment with a rule for each family. Each only reports.
std::string SuggestRules(std::span<const Family> families);

}  // namespace tablegc
