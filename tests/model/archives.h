#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "tests/model/scene.h"

namespace tablegc::testing::model {

// Counts the notable events, so that the test can check that its seeds reach every kind.
using ArchiveEvents = std::map<std::string, int64_t>;
inline constexpr size_t kKindsOfArchiveEvents = 7;

// Makes schemas with objects of every kind and random links, and has them archived and dropped,
// whole or table by table. Then it restores everything in a random order. Each restore must
// succeed, and pg_dump must be the same as before. Returns what went wrong, if anything did.
std::optional<std::string> PlayArchives(const Stage& stage, uint64_t seed, ArchiveEvents& events);

}  // namespace tablegc::testing::model
