#include "service/core/managed/lock_gate.h"

#include <algorithm>
#include <map>
#include <string_view>

namespace tablegc {

bool LockGate::Fits(Place place) const {
  struct OfDatabase {
    int64_t largest = 0;
    int batches = 0;
  };
  std::map<std::string_view, OfDatabase> databases;
  for (auto claim = claims_.begin(); claim != std::next(place); ++claim) {
    auto& [largest, batches] = databases[claim->database];
    largest = std::max(largest, claim->need.locks);
    ++batches;
  }
  int64_t total = 0;
  for (const auto& [name, own] : databases)
    total += own.largest + (own.batches > 1 ? own.largest / 3 : 0);
  return databases.size() == 1 || total <= place->need.budget;
}

std::optional<LockGate::Pass> LockGate::Enter(const std::string& database, Need need,
                                              absl::FunctionRef<bool()> wanted) {
  std::unique_lock lock(mutex_);
  const auto place = claims_.insert(claims_.end(), {database, need});
  lock.unlock();
  Pass pass(nullptr, [this, place](void* /*nothing*/) {
    const std::lock_guard leaving(mutex_);
    claims_.erase(place);
    left_.notify_all();
  });
  const auto fits_soon = [&] {
    std::unique_lock waiting(mutex_);
    return left_.wait_for(waiting, std::chrono::milliseconds(250), [&] { return Fits(place); });
  };
  while (!fits_soon()) {
    if (!wanted()) return std::nullopt;
  }
  return pass;
}

}  // namespace tablegc
