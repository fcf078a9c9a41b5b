#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "service/embedded/buffer/descriptor.h"
#include "service/embedded/buffer/page.h"

namespace tablegc::buffer {

// A page's bytes, and the content lock that makes it safe to use them.
template <typename Bytes, typename Lock>
class [[nodiscard]] LockedPage {
 public:
  Bytes bytes() const { return bytes_; }

 private:
  friend class PinnedPage;

  LockedPage(Bytes bytes, Lock lock) : bytes_(bytes), lock_(std::move(lock)) {}

  Bytes bytes_;
  Lock lock_;
};

using ReadablePage = LockedPage<ConstPageBytes, std::shared_lock<ContentLock>>;
using WritablePage = LockedPage<PageBytes, std::unique_lock<ContentLock>>;

// A pin on a page. While the pin exists, the page is neither evicted nor discarded. Move-only, and
// made only by the pool. Destroy the pin before the pool, and after the locked pages taken from it.
class [[nodiscard]] PinnedPage {
 public:
  // Takes the content lock in shared mode, waiting for any writer.
  ReadablePage Read() const& { return {bytes_, std::shared_lock(descriptor_->content_lock())}; }

  // Waits for readers and writers, and marks the page dirty.
  WritablePage Write() const& {
    std::unique_lock lock(descriptor_->content_lock());
    descriptor_->set_dirty(true);
    return {bytes_, std::move(lock)};
  }

  // A temporary pin cannot be locked, since the lock would outlive the pin.
  void Read() const&& = delete;
  void Write() const&& = delete;

 private:
  friend class Pool;

  struct Unpin {
    void operator()(Descriptor* descriptor) const { descriptor->Unpin(); }
  };

  // Takes over a pin that the caller holds.
  PinnedPage(Descriptor& descriptor, PageBytes bytes) : descriptor_(&descriptor), bytes_(bytes) {}

  std::unique_ptr<Descriptor, Unpin> descriptor_;
  PageBytes bytes_;
};

}  // namespace tablegc::buffer
