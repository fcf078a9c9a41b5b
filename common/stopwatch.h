#pragma once

#include <chrono>

#include "absl/time/time.h"

namespace tablegc {

// The time since its construction, whatever happens to the wall clock.
class Stopwatch {
 public:
  absl::Duration elapsed() const { return absl::FromChrono(Clock::now() - start_); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

}  // namespace tablegc
