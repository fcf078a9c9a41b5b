#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace tablegc::embedded {

struct SimulateOptions {
  int64_t shared_buffers = 0;  // In bytes.
  int64_t tables = 0;
  // The tables to drop in one commit, or "auto" for the number that the planner would choose.
  std::string batch = "auto";
  std::string invalidation = "batched";
  std::string replay = "batched";
  bool json = false;
};

// Drops `options.tables` tables without indexes or TOAST on a pool of `options.shared_buffers`,
// replays the drops on a standby, and returns the report to print. InvalidArgument for a bad
// option; ResourceExhausted if there is not enough memory.
absl::StatusOr<std::string> Simulate(const SimulateOptions& options);

}  // namespace tablegc::embedded
