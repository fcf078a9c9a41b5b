#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tests/model/oracle.h"
#include "tests/model/scene.h"

namespace tablegc::testing::model {

// Makes the seed's catalog, plays its random history, and collects the remaining garbage. Returns
// nothing if every promise was kept. Otherwise returns the broken promise, with all SQL and
// commands that led to it. Even-numbered seeds do not use `take_along`, so they also run on
// versions without that option.
std::optional<std::string> PlaySeed(const Stage& stage, uint64_t seed, Events& events);

}  // namespace tablegc::testing::model
