#pragma once

#include <chrono>
#include <string>

#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace tablegc {

// The clock by which the service times its own work and waits. Leases, ages and windows are
// measured on the database's clock instead. Thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual absl::Time Now() const = 0;
  virtual void Sleep(absl::Duration duration) const { absl::SleepFor(duration); }
};

// Reports the time of day at which the clock was created, plus the monotonic time since then.
// Setting the system's clock therefore never makes this clock jump.
class SteadyClock final : public Clock {
 public:
  absl::Time Now() const override {
    return origin_ + absl::FromChrono(std::chrono::steady_clock::now() - started_);
  }

 private:
  const absl::Time origin_ = absl::Now();
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

inline std::string FormatUtc(absl::Time time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S UTC", time, absl::UTCTimeZone());
}

}  // namespace tablegc
