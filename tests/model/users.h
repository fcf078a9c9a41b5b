#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "tests/model/scene.h"

namespace tablegc::testing::model {

// Counts the tables that stayed, by kind of user, and the unused tables that were dropped.
using UserEvents = std::map<std::string, int>;
inline constexpr size_t kKindsOfUserEvents = 12;

// Starts with tables that have been idle for a month. Some of them then get a user of a random
// kind, while pg_dump runs in between, with and without exclusions. The used tables must stay. All
// others must be dropped, unless the dumps make it impossible to prove that they are idle. Returns
// what went wrong, if anything did.
std::optional<std::string> PlayUsers(const Stage& stage, uint64_t seed, UserEvents& events);

}  // namespace tablegc::testing::model
