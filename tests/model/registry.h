#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tests/model/scene.h"

namespace tablegc::testing::model {

struct RegistryEvents {
  int claimed_during_a_run = 0;
  int dropped = 0;
};

// An application claims and gives up tables, trees and schemas in its registry while runs go on.
// Returns what went wrong, if anything did.
std::optional<std::string> PlayRegistry(const Stage& stage, uint64_t seed, RegistryEvents& events);

}  // namespace tablegc::testing::model
