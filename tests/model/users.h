#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "tests/model/scene.h"

namespace tablegc::testing::model {

// How often a table stayed for each kind of user, and how often an unused one went.
using UserEvents = std::map<std::string, int>;
inline constexpr size_t kKindsOfUserEvents = 12;

// Tables have been idle for a month. Then some get a user of a random kind, among dumps with and
// without exclusions. Those must stay, and where the dumps prove nothing less, all others must go.
// Returns what went wrong, if anything did.
std::optional<std::string> PlayUsers(const Stage& stage, uint64_t seed, UserEvents& events);

}  // namespace tablegc::testing::model
