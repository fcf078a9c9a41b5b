#include "service/core/plan/order.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

namespace tablegc {
namespace {

// For tables below this size, filling the batches matters more than dropping the largest first.
constexpr int64_t kSmallPages = (1 << 20) / kPageBytes;

// Returns the pages that each group frees per table. A group that must precede another group gets
// the other group's figure if that is higher, so that it moves forward too.
std::vector<int64_t> Yields(const std::vector<Group>& groups) {
  std::vector<int64_t> yields(groups.size());
  for (size_t i = groups.size(); i-- > 0;) {
    const Group& group = groups[i];
    yields[i] = std::max(yields[i], group.freed_pages() / std::ssize(group.tables));
    for (int earlier : group.after()) yields[earlier] = std::max(yields[earlier], yields[i]);
  }
  return yields;
}

// The sizes in one class are within a factor of two of each other. All small sizes are in class 0.
int SizeClass(int64_t pages) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(pages / kSmallPages)));
}

}  // namespace

void SortForBatches(std::vector<Group>& groups) {
  const std::vector<int64_t> yields = Yields(groups);
  // Groups that lock live tables come first in their size class. The other groups can then run
  // during the pauses between the batches that lock a live table.
  const auto key = [&](int i) {
    const Group& group = groups[i];
    return std::tuple(-SizeClass(yields[i]), group.live_set == 0, group.live_set, group.step,
                      -yields[i], i);
  };
  std::vector<int> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::is_sorted(order, {}, key)) return;
  std::ranges::sort(order, {}, key);

  std::vector<int> place(order.size());
  for (int i = 0; i < std::ssize(order); ++i) place[order[i]] = i;
  for (Group& group : groups) {
    if (!group.links) continue;
    for (int& earlier : group.links.Ensure().after) earlier = place[earlier];
  }
  // The groups are permuted in place, since a second copy would raise the service's peak memory.
  for (int i = 0; i < std::ssize(groups); ++i) {
    while (place[i] != i) {
      const int target = place[i];
      std::swap(groups[i], groups[target]);
      std::swap(place[i], place[target]);
    }
  }
}

}  // namespace tablegc
