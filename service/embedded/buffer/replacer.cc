#include "service/embedded/buffer/replacer.h"

#include <utility>

namespace tablegc::buffer {

Replacer::Replacer(std::span<Descriptor> descriptors) : descriptors_(descriptors) {
  Descriptor** link = &first_free_;
  for (Descriptor& descriptor : descriptors) {
    *link = &descriptor;
    link = &descriptor.next_free_;
  }
}

Descriptor* Replacer::PinVictim() {
  for (size_t pinned_in_a_row = 0; pinned_in_a_row < descriptors_.size();) {
    if (Descriptor* free = PinFree()) return free;

    Descriptor& descriptor = descriptors_[hand_++ % descriptors_.size()];
    Descriptor::Header header(descriptor);
    if (header.state.pins > 0) {
      ++pinned_in_a_row;
      continue;
    }
    pinned_in_a_row = 0;
    // A buffer without a page has just been discarded, and will soon be on the free list.
    if (!header.has_page()) continue;
    if (header.state.usage == 0) {
      ++header.state.pins;
      return &descriptor;
    }
    --header.state.usage;
  }
  return nullptr;
}

void Replacer::Free(Descriptor& descriptor) {
  const std::lock_guard lock(mutex_);
  descriptor.next_free_ = std::exchange(first_free_, &descriptor);
}

Descriptor* Replacer::PinFree() {
  const std::lock_guard lock(mutex_);
  if (first_free_ == nullptr) return nullptr;
  first_free_->Pin();
  return std::exchange(first_free_, first_free_->next_free_);
}

}  // namespace tablegc::buffer
