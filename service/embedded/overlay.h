#pragma once

#include <optional>
#include <utility>

#include "absl/container/btree_map.h"

namespace tablegc::embedded {

// One transaction's view of a shared map: the committed entries, overlaid with the transaction's
// own changes. Pointers and references into the view are valid until the next change to the shared
// map or to the view.
template <typename Key, typename Value>
class Overlay {
 public:
  using Committed = absl::btree_map<Key, Value>;
  using Changes = absl::btree_map<Key, std::optional<Value>>;  // Empty where a key was erased.

  explicit Overlay(Committed& committed) : committed_(committed) {}

  const Value* Find(const Key& key) const {
    if (const auto own = changes_.find(key); own != changes_.end()) {
      return own->second ? &*own->second : nullptr;
    }
    const auto found = committed_.find(key);
    return found == committed_.end() ? nullptr : &found->second;
  }

  // Calls `visit(key, value)` for the keys from `first` on, up to the first that is not `within`.
  template <typename Within, typename Visit>
  void Scan(const Key& first, Within within, Visit visit) const {
    for (auto it = committed_.lower_bound(first); it != committed_.end() && within(it->first);
         ++it) {
      if (!changes_.contains(it->first)) visit(it->first, it->second);
    }
    for (auto it = changes_.lower_bound(first); it != changes_.end() && within(it->first); ++it) {
      if (it->second) visit(it->first, *it->second);
    }
  }

  // The value of the least key that Scan() would visit, or null.
  template <typename Within>
  const Value* First(const Key& first, Within within) const {
    auto shared = committed_.lower_bound(first);
    const auto in_shared = [&] { return shared != committed_.end() && within(shared->first); };
    while (in_shared() && changes_.contains(shared->first)) ++shared;
    for (auto own = changes_.lower_bound(first); own != changes_.end() && within(own->first);
         ++own) {
      if (in_shared() && shared->first < own->first) break;
      if (own->second) return &*own->second;
    }
    return in_shared() ? &shared->second : nullptr;
  }

  void Put(const Key& key, Value value) { changes_[key] = std::move(value); }
  void Erase(const Key& key) { changes_[key].reset(); }

  const Committed& committed() const { return committed_; }
  const Changes& changes() const { return changes_; }

  void Commit() {
    for (auto& [key, value] : std::exchange(changes_, {})) {
      if (value) {
        committed_.insert_or_assign(key, *std::move(value));
      } else {
        committed_.erase(key);
      }
    }
  }

 private:
  Committed& committed_;
  Changes changes_;
};

}  // namespace tablegc::embedded
