#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "tests/model/scene.h"

namespace tablegc::testing::model {

// Counts the notable events, so that the test can check that its seeds reach them.
using SchemaEvents = std::map<std::string, int>;

// Makes schemas with objects of every kind and random links between them, and has the due ones
// collected. Returns what went wrong, if anything did.
std::optional<std::string> PlaySchemas(const Stage& stage, uint64_t seed, SchemaEvents& events);

}  // namespace tablegc::testing::model
