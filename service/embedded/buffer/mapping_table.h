#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <shared_mutex>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "service/embedded/buffer/descriptor.h"
#include "service/embedded/buffer/page.h"

namespace tablegc::buffer {

// Finds the buffer that holds a page. The table is partitioned, so that threads working on
// different pages seldom contend for a lock. Its size follows the number of cached pages, not the
// size of the pool.
class MappingTable {
 public:
  struct alignas(64) Partition {
    std::shared_mutex mutex;
    absl::flat_hash_map<PageTag, Descriptor*> buffers;  // Guarded by `mutex`.
  };

  // The high bits of the hash choose the partition, because the partition's own map uses the low
  // bits.
  Partition& PartitionOf(const PageTag& tag) {
    return partitions_[absl::Hash<PageTag>()(tag) >> (kHashBits - kPartitionBits)];
  }

 private:
  static constexpr int kHashBits = std::numeric_limits<size_t>::digits;
  static constexpr int kPartitionBits = 7;

  std::array<Partition, 1 << kPartitionBits> partitions_;
};

}  // namespace tablegc::buffer
