#pragma once

#include <span>
#include <string>

#include "service/core/report/families.h"

namespace tablegc {

// Returns a configuration fragment with a rule for each family. Each rule has `action: report`.
std::string SuggestRules(std::span<const Family> families);

}  // namespace tablegc
