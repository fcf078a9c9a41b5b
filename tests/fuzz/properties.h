#pragma once

#include <string>
#include <string_view>

namespace tablegc::testing {

// Feeds arbitrary bytes to each of tablegc's parsers. Returns the property that a parser violated,
// or an empty string.
std::string BrokenPromise(std::string_view input);

}  // namespace tablegc::testing
