#pragma once

#include <optional>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "service/embedded/buffer/invalidator.h"
#include "service/embedded/buffer/memory_storage.h"

namespace tablegc::buffer {

// Finds the pages to discard through the mapping table, if the size of every file is known and the
// pages number under a 32nd of the pool. Otherwise it scans the pool once. Only replay may use this
// class, because only during replay can no other thread change a file's size. Not thread-safe.
class LookupInvalidator final : public Invalidator {
 public:
  // Trusts the size in `storage` of the files in `known`. Both must outlive the invalidator.
  LookupInvalidator(const MemoryStorage& storage, const absl::flat_hash_set<FileId>& known)
      : storage_(storage), known_(known) {}

  Work Drop(Pool& pool, std::span<const FileId> files) const override;
  Work Truncate(Pool& pool, const PageTag& first) const override;

 private:
  // Discards each page in `firsts` and the later pages of its fork. Returns nullopt, and discards
  // nothing, if the pool has to be scanned instead.
  std::optional<Work> LookUpTails(Pool& pool, std::span<const PageTag> firsts) const;

  const MemoryStorage& storage_;
  const absl::flat_hash_set<FileId>& known_;
  const Invalidator& scan_ = InvalidatorFor(InvalidationStrategy::kBatched);
};

}  // namespace tablegc::buffer
