#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "tests/model/scene.h"

namespace tablegc::testing::model {

// Counts the events which show that the histories really exercise the protections.
using WaysInEvents = std::map<std::string, int>;
inline constexpr size_t kKindsOfWaysInEvents = 7;

// Plays a history that mixes the service, `do` with a second configuration, sweeps and SQL. Both
// configurations are edited on the way, and the database is dumped and restored. A table that was
// protected in any of these ways must still have its rows. Returns what went wrong, if anything
// did.
std::optional<std::string> PlayWaysIn(const Stage& stage, uint64_t seed, WaysInEvents& events);

}  // namespace tablegc::testing::model
