#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <utility>

#include "common/clock.h"
#include "fmt/format.h"

namespace tablegc::simulation {

// What came of one seed.
struct Report {
  std::string violation;  // The first promise that was broken; empty if none was.
  std::string trace;
  std::map<std::string_view, int64_t> events;  // How often each kind happened.
};

// The simulation's only source of time and of random numbers. It also records the trace.
class World final : public Clock {
 public:
  explicit World(uint64_t seed) : random_(seed) {}

  absl::Time Now() const override { return absl::UnixEpoch() + elapsed_; }
  void Sleep(absl::Duration duration) const override { Pass(duration); }
  void Pass(absl::Duration duration) const { elapsed_ += std::max(duration, absl::ZeroDuration()); }

  // The standard distributions differ between libraries, and a seed must mean the same everywhere.
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }
  bool OneIn(int odds) { return Below(odds) == 0; }
  template <typename Range>
  auto& Pick(Range& range) {
    return *std::next(std::begin(range), Below(std::size(range)));
  }

  // `event` must be a string literal, because the report stores a view of it.
  void Note(std::string_view event, std::string_view detail = "") {
    ++report_.events[event];
    fmt::format_to(std::back_inserter(report_.trace), "{:>12} us  {} {}\n",
                   absl::ToInt64Microseconds(elapsed_), event, detail);
  }

  void Fail(std::string violation) {
    Note("VIOLATION", violation);
    if (!failed()) report_.violation = std::move(violation);
  }

  bool failed() const { return !report_.violation.empty(); }
  Report TakeReport() { return std::move(report_); }

 private:
  std::mt19937_64 random_;
  mutable absl::Duration elapsed_;
  Report report_;
};

}  // namespace tablegc::simulation
