#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace tablegc::testing::model {

// Makes seeded random choices. It avoids the standard distributions, whose results differ between
// libraries. Roll at most once among the arguments of a call, because compilers evaluate arguments
// in different orders.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  // Both ends are included.
  int Between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool Percent(int chance) { return Between(1, 100) <= chance; }

  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices.at(Between(0, static_cast<int>(choices.size()) - 1));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace tablegc::testing::model
