#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include "service/embedded/buffer/content_lock.h"
#include "service/embedded/buffer/page.h"

namespace tablegc::buffer {

// All that changes often about a buffer, in one word.
struct BufferState {
  static constexpr uint32_t kMaxUsage = 5;

  uint32_t pins : 26 = 0;
  uint32_t usage : 3 = 0;   // Passes of the clock hand that the page will survive.
  uint32_t loaded : 1 = 0;  // The buffer holds the bytes of its tag's page.
  uint32_t dirty : 1 = 0;
  uint32_t locked : 1 = 0;  // See Descriptor::Header.
};

// What the pool knows about one buffer. It fills a cache line, as in the server, so a scan reads
// 8 MiB for each GiB of pool. Thread-safe under the rules in docs/contributing/buffer-manager.md.
class alignas(64) Descriptor {
 public:
  // Holds the header spinlock, which guards the tag and freezes the state word. Changes to `state`
  // take effect together at the end of the scope. Never wait for anything while holding this lock.
  class Header {
   public:
    explicit Header(Descriptor& descriptor)
        : state(descriptor.Update([](BufferState& next) { next.locked = true; })),
          descriptor_(descriptor) {}
    ~Header() { descriptor_.state_.store(state, std::memory_order_release); }

    Header(const Header&) = delete;
    Header& operator=(const Header&) = delete;

    PageTag tag() const { return {descriptor_.PeekFile(), descriptor_.fork_, descriptor_.block_}; }
    bool has_page() const { return descriptor_.PeekFile() != FileId::kNone; }

    void set_tag(const PageTag& tag) {
      descriptor_.file_.store(tag.file, std::memory_order_relaxed);
      descriptor_.fork_ = tag.fork;
      descriptor_.block_ = tag.block;
    }

    BufferState state;

   private:
    Descriptor& descriptor_;
  };

  // The tag's file without the header lock, so possibly out of date.
  FileId PeekFile() const { return file_.load(std::memory_order_relaxed); }

  PageTag tag() { return Header(*this).tag(); }
  BufferState state() const { return state_.load(std::memory_order_acquire); }

  // A pin on behalf of a reader or writer, which counts as a use of the page.
  void Pin() {
    Update([](BufferState& next) {
      ++next.pins;
      if (next.usage < BufferState::kMaxUsage) ++next.usage;
    });
  }
  void Unpin() {
    Update([](BufferState& next) { --next.pins; });
  }
  void set_loaded() {
    Update([](BufferState& next) { next.loaded = true; });
  }
  void set_dirty(bool dirty) {
    Update([dirty](BufferState& next) { next.dirty = dirty; });
  }

  ContentLock& content_lock() { return content_lock_; }

 private:
  friend class Replacer;

  // Applies `change` atomically, at a moment when the header is unlocked. Returns the old state.
  template <typename Change>
  BufferState Update(Change change) {
    BufferState seen = state_.load(std::memory_order_relaxed);
    while (true) {
      if (seen.locked) {
        std::this_thread::yield();
        seen = state_.load(std::memory_order_relaxed);
        continue;
      }
      BufferState next = seen;
      change(next);
      if (state_.compare_exchange_weak(seen, next, std::memory_order_acq_rel)) return seen;
    }
  }

  std::atomic<FileId> file_ = FileId::kNone;
  Fork fork_ = Fork::kMain;
  BlockNumber block_ = 0;
  std::atomic<BufferState> state_;
  ContentLock content_lock_;
  Descriptor* next_free_ = nullptr;  // Guarded by the replacer.
};

static_assert(sizeof(Descriptor) == 64);
static_assert(std::atomic<BufferState>::is_always_lock_free);

}  // namespace tablegc::buffer
