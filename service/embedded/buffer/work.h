#pragma once

#include <cstdint>

namespace tablegc::buffer {

// What dropping and truncating have cost, in counts. The same calls from one thread always give
// the same counts, so a simulation can derive durations from them.
struct Work {
  int64_t pool_scans = 0;  // Scans of the shared pool. Scans of the local buffers do not count.
  int64_t descriptors_visited = 0;
  int64_t comparisons = 0;  // Comparisons of a descriptor's file with a file being removed.
  int64_t lookups = 0;      // Look-ups in the mapping table, made in place of a scan.
  int64_t pages_invalidated = 0;
  int64_t files_unlinked = 0;

  Work& operator+=(const Work& other) {
    pool_scans += other.pool_scans;
    descriptors_visited += other.descriptors_visited;
    comparisons += other.comparisons;
    lookups += other.lookups;
    pages_invalidated += other.pages_invalidated;
    files_unlinked += other.files_unlinked;
    return *this;
  }

  friend bool operator==(const Work&, const Work&) = default;
};

}  // namespace tablegc::buffer
