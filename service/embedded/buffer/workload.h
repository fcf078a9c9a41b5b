#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "service/embedded/buffer/memory.h"
#include "service/embedded/buffer/strategy.h"
#include "service/embedded/buffer/work.h"

namespace tablegc::buffer {

struct Workload {
  int64_t pool_bytes = 128 * kMiB;  // The primary and the standby each have a pool this large.
  int64_t tables = 0;
  int64_t files_per_table = 1;
  int64_t cached_pages_per_table = 0;  // As far as the pool has room for them.
  int64_t batch_size = 1;              // The tables dropped in one commit.
  InvalidationStrategy invalidation = InvalidationStrategy::kBatched;
  ReplayStrategy replay = ReplayStrategy::kBatched;
};

struct WorkloadResult {
  absl::Duration drop_time;
  absl::Duration replay_time;
  Work drop_work;
  Work replay_work;
};

// Creates the tables on a primary and its standby, drops them all in batches, then replays the
// drops. Only those last two steps are timed. InvalidArgument for a count out of range, and
// ResourceExhausted if the workload does not fit in memory.
absl::StatusOr<WorkloadResult> RunWorkload(const Workload& workload);

}  // namespace tablegc::buffer
