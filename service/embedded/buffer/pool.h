#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "service/embedded/buffer/descriptor.h"
#include "service/embedded/buffer/mapping_table.h"
#include "service/embedded/buffer/memory.h"
#include "service/embedded/buffer/page.h"
#include "service/embedded/buffer/pinned_page.h"
#include "service/embedded/buffer/replacer.h"
#include "service/embedded/buffer/storage.h"

namespace tablegc::buffer {

// A cache of pages in a fixed number of buffers. Thread-safe under the rules in
// docs/contributing/buffer-manager.md. Destroying it writes nothing.
class Pool {
 public:
  static constexpr int64_t kMinBytes = 16 * kPageSize;

  // Commits memory for the descriptors, a 128th of `bytes`, and for a buffer only on its first use.
  // ResourceExhausted if the descriptors do not fit. `storage` must outlive the pool.
  static absl::StatusOr<std::unique_ptr<Pool>> Create(int64_t bytes, Storage& storage);

  // Pins a page, reading it from storage unless it is cached. ResourceExhausted if every buffer is
  // pinned. After an error from storage no page is lost, and the call can be repeated.
  absl::StatusOr<PinnedPage> Pin(const PageTag& tag);

  // Writes back every page that was dirty when the call began.
  absl::Status Flush();

  // Frees the buffer of a page without writing it, and returns whether the page was cached. Waits
  // for the page's pins, so the caller must hold none.
  bool Discard(const PageTag& tag);

  // Exposes the descriptors to code that scans the whole pool.
  std::span<Descriptor> descriptors() { return descriptors_; }

 private:
  Pool(int64_t buffers, LazyMemory pages, Storage& storage);

  // Wraps a pin that the caller holds.
  PinnedPage Adopt(Descriptor& descriptor);

  // Both return a pinned buffer. PinBufferFor() returns the buffer that has the tag, whose page may
  // not be loaded yet. PinEmptyBuffer() returns a buffer that holds no page.
  absl::StatusOr<PinnedPage> PinBufferFor(const PageTag& tag);
  absl::StatusOr<PinnedPage> PinEmptyBuffer();

  // Empties a victim. Returns false if someone has begun to use its page again.
  absl::StatusOr<bool> Evict(const PinnedPage& victim);

  // Requires the content lock.
  absl::Status WriteBackIfDirty(const PinnedPage& page);

  Storage& storage_;
  const LazyMemory pages_;
  std::vector<Descriptor> descriptors_;
  Replacer replacer_;
  MappingTable mapping_;
};

}  // namespace tablegc::buffer
