#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/core/policy/policy.h"

namespace tablegc {

// Finds settings that are valid, but are probably not what the writer meant. Returns a warning for
// each, which gives the likely meaning. Does not look at any database.
std::vector<std::string> Review(const Policy& policy);

// Reviews a single pattern, whichever setting it belongs to.
std::optional<std::string> Review(const Pattern& pattern);

}  // namespace tablegc
