#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "absl/time/clock.h"
#include "tests/support/postgres_server.h"
#include "tests/support/process.h"

namespace tablegc::testing {

// Simulates an application with one session, which repeats a transaction until Stop() is called.
// The session is already at work when the constructor returns.
class Traffic {
 public:
  Traffic(const PostgresServer& server, const std::string& sql)
      : thread_([this, sql, session = server.Connect()](const std::stop_token& stop) mutable {
          while (!stop.stop_requested()) {
            const auto started = std::chrono::steady_clock::now();
            if (const absl::Status status = session.Try(sql); !status.ok())
              errors_.push_back(status.ToString());
            longest_ =
                std::max(longest_, absl::FromChrono(std::chrono::steady_clock::now() - started));
            ++done_;
            absl::SleepFor(absl::Milliseconds(2));
          }
        }) {
    if (!Advances(1)) throw std::runtime_error("the traffic does not start: " + sql);
    done_at_start_ = done_;
  }

  // Waits until the session has completed this many more transactions. Returns false on a timeout.
  bool Advances(int transactions = 20) const {
    const int goal = done_ + transactions;
    return Eventually([&] { return done_ >= goal; });
  }

  // Stops the session and returns its errors. Completing fewer than two transactions also counts as
  // an error, because the test then proves nothing.
  std::vector<std::string> Stop() {
    thread_.request_stop();
    thread_.join();
    if (done_ - done_at_start_ < 2) errors_.emplace_back("the traffic overlapped nothing");
    return errors_;
  }

  // Returns the duration of the longest transaction. Call this after Stop().
  absl::Duration longest() const { return longest_; }

 private:
  std::atomic<int> done_ = 0;
  int done_at_start_ = 0;
  std::vector<std::string> errors_;
  absl::Duration longest_;
  std::jthread thread_;
};

}  // namespace tablegc::testing
