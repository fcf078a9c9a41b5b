#pragma once

#include <string>

#include "tests/deploy/container.h"
#include "tests/server/fixture.h"

namespace tablegc::testing {

// Expects what every shipped configuration must satisfy: it is valid, it lists `callers`, and it
// sets `max_tables_per_run`.
inline void ExpectValidAndGuarded(const std::string& path) {
  const Ended check = Execute({{Tablegcd(), "--config", path, "--check-config"}});
  EXPECT_EQ(check.status, 0) << check.err;
  const YAML::Node config = YAML::LoadFile(path);
  EXPECT_GT(config["callers"].size(), 0);
  EXPECT_GT(config["limits"]["max_tables_per_run"].as<int>(), 0);
}

}  // namespace tablegc::testing
