#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "service/embedded/buffer/invalidator.h"
#include "service/embedded/buffer/memory_storage.h"
#include "service/embedded/buffer/page.h"
#include "service/embedded/buffer/pool.h"
#include "service/embedded/buffer/work.h"

namespace tablegc::buffer {

// Files and the pool that caches them, changed in the order that keeps the two consistent. A page's
// content is modelled by one number, zero at first. Thread-safe, as long as nobody uses a file
// while it is dropped or truncated.
class Store {
 public:
  static absl::StatusOr<Store> Create(int64_t pool_bytes);

  absl::StatusOr<uint64_t> Read(const PageTag& tag);

  // Calls `while_locked` once the page is dirty, and before anyone else can see or change it.
  absl::Status Write(
      const PageTag& tag, uint64_t value, absl::FunctionRef<void()> while_locked = [] {});

  // Both discard the pages from the pool before they change storage, so that no write-back can find
  // its page missing from storage.
  Work Truncate(const PageTag& first, const Invalidator& invalidator);
  Work Drop(std::span<const FileId> files, const Invalidator& invalidator);

  // Empties the pool without writing anything, as a crash does.
  void LoseCachedPages();

  MemoryStorage& storage() { return *storage_; }
  const MemoryStorage& storage() const { return *storage_; }
  Pool& pool() { return *pool_; }

 private:
  Store(std::unique_ptr<MemoryStorage> storage, std::unique_ptr<Pool> pool);

  std::unique_ptr<MemoryStorage> storage_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace tablegc::buffer
