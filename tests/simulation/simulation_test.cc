#include "tests/simulation/simulation.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace tablegc::simulation {
namespace {

constexpr char kSeedsVariable[] = "TABLEGC_SEEDS";  // "17", or "1-100000".

TEST(Simulation, PromisesHoldOnEverySeed) {
  const char* const range = std::getenv(kSeedsVariable);
  const std::pair<std::string, std::string> ends =
      absl::StrSplit(range ? range : "1-500", absl::MaxSplits('-', 1));
  uint32_t first = 0;
  uint32_t last = 0;
  ASSERT_TRUE(absl::SimpleAtoi(ends.first, &first) &&
              absl::SimpleAtoi(ends.second.empty() ? ends.first : ends.second, &last) &&
              first <= last)
      << kSeedsVariable << " must be a seed, or a range such as 1-1000";

  constexpr int kMaxFailures = 10;
  int failures = 0;
  for (uint64_t seed = first; seed <= last && failures < kMaxFailures; ++seed) {
    const Report report = RunSeed(seed);
    if (first == last) fmt::print("{}", report.trace);
    if (report.violation.empty()) continue;
    ++failures;
    ADD_FAILURE() << fmt::format("seed {0}: {1}. {2}={0} prints its trace.", seed, report.violation,
                                 kSeedsVariable);
  }
}

TEST(Simulation, ASeedReplaysIdentically) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    const std::string trace = RunSeed(seed).trace;
    EXPECT_TRUE(RunSeed(seed).trace == trace) << "seed " << seed;
    EXPECT_FALSE(RunSeed(seed + 1).trace == trace) << "seed " << seed;
  }
}

TEST(Simulation, SeedsMeetEveryOutcomeAndFault) {
  std::map<std::string_view, int64_t> events;
  std::string traces;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    const Report report = RunSeed(seed);
    for (const auto& [event, count] : report.events) events[event] += count;
    traces += report.trace;
  }
  for (const char* event :
       {"dropped", "quarantined", "restored", "service crash", "server restart", "lost reply",
        "lost connection", "moved_aside", "followed its root", "dropped in steps", "detached"}) {
    EXPECT_GE(events[event], 20) << event;
  }
  for (const char* event :
       {"schema dropped", "schema quarantined", "schema moved aside", "schema restored",
        "schema taken by its rule", "member added", "schema renamed", "schema held", "member held",
        "view held", "view dropped", "view quarantined", "view restored", "blocking view added"}) {
    EXPECT_GE(events[event], 20) << event;
  }
  for (const char* event :
       {"attached", "restore finished by the service", "schema taken by its lease",
        "views taken by a lease", "view followed its table"}) {
    EXPECT_GE(events[event], 3) << event;
  }
  EXPECT_NE(traces.find("the lock table is full"), std::string::npos);
}

}  // namespace
}  // namespace tablegc::simulation
