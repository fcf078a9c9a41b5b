// Internal to the client library. Deadlines and retries.
#pragma once

#include <algorithm>
#include <chrono>

#include "absl/time/clock.h"
#include "common/stopwatch.h"
#include "grpcpp/support/status.h"

namespace tablegc::client {

inline std::chrono::system_clock::time_point After(absl::Duration duration) {
  return absl::ToChronoTime(absl::Now() + duration);
}

// The status of a wait that timed out in the client. Unlike a timeout that the service reports,
// this status has no message.
inline grpc::Status Silence() { return {grpc::DEADLINE_EXCEEDED, ""}; }

// Paces the attempts at one call.
class Backoff {
 public:
  explicit Backoff(absl::Duration patience) : patience_(patience) {}

  absl::Duration time_left() const { return patience_ - stopwatch_.elapsed(); }

  // Sleeps until the next attempt. False if there is no time for one.
  bool Wait() {
    absl::SleepFor(std::min(delay_, time_left()));
    delay_ = std::min(delay_ * 2, absl::Milliseconds(500));
    return time_left() > absl::ZeroDuration();
  }

 private:
  absl::Duration patience_;
  absl::Duration delay_ = absl::Milliseconds(25);
  Stopwatch stopwatch_;
};

}  // namespace tablegc::client
