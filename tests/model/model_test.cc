// Random catalogs and histories on a real server, judged by an oracle that shares no code with
// tablegc. A seed repeats the choices, but not the timing.
//
//   TABLEGC_SEEDS=17 build/tests/model_tests        seeds such as 17, 1-2000 or 2,4,10-20
//   TABLEGC_BIN=/usr/bin build/tests/model_tests    other builds of tablegcd and tablegc

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "absl/strings/str_split.h"
#include "fmt/format.h"
#include "gtest/gtest.h"
#include "tests/model/archives.h"
#include "tests/model/play.h"
#include "tests/model/registry.h"
#include "tests/model/schemas.h"
#include "tests/model/stories/story.h"
#include "tests/model/users.h"
#include "tests/model/ways_in.h"

namespace tablegc::testing::model {
namespace {

// The last three seeds kill the service in the middle of a restore, which few seeds do.
constexpr char kUsualSeeds[] = "1-25,89,142,198";
// Seed 74 has a bound with a BC date under `keep_last`. Seed 102 has a partition with a two-column
// bound that ends today.
constexpr char kUsualStories[] = "1-42,74,102";

const std::map<Event, std::string> kEventNames = {
    {Event::kTreeQuarantined, "a tree was quarantined"},
    {Event::kTreeMovedInSteps, "a tree was moved in several transactions"},
    {Event::kTreeDropped, "a tree was dropped"},
    {Event::kTreeHalfMoved, "a tree was seen partly moved"},
    {Event::kTreeHalfDropped, "a tree was seen partly dropped"},
    {Event::kMultipleInheritanceLeft, "a child of several parents was collected"},
    {Event::kTakenAlong, "a member was taken along"},
    {Event::kLeftByLease, "a table was collected after its lease"},
    {Event::kDetached, "a child left a parent that stayed"},
    {Event::kAttachedAgain, "a child was attached again"},
    {Event::kExpired, "a table was dropped after a brief quarantine"},
    {Event::kHeldInQuarantine, "a table was held in quarantine"},
    {Event::kTreeRestored, "a tree was restored"},
    {Event::kRunRestored, "a run was restored"},
    {Event::kKilledInRun, "a killed run left a tree partly moved"},
    {Event::kKilledInRestore, "a killed restore had brought some tables back"},
    {Event::kRestoredTreeDumped, "a restored tree was compared by pg_dump"},
};

std::vector<uint64_t> ParseSeeds(const std::string& text) {
  std::vector<uint64_t> seeds;
  for (const std::string& range : Words(absl::StrSplit(text, ','))) {
    const Words ends = absl::StrSplit(range, absl::MaxSplits('-', 1));
    const uint64_t last = std::stoull(ends.back());
    for (uint64_t seed = std::stoull(ends.front()); seed <= last; ++seed) seeds.push_back(seed);
  }
  return seeds;
}

bool SeedsAreChosen() { return std::getenv("TABLEGC_SEEDS") != nullptr; }

// `play` returns what went wrong with a seed, if anything did.
void PlaySeeds(const std::string& usual,
               const std::function<std::optional<std::string>(const Stage&, uint64_t)>& play) {
  const char* chosen = std::getenv("TABLEGC_SEEDS");
  const std::vector<uint64_t> seeds = ParseSeeds(chosen ? chosen : usual);
  ASSERT_FALSE(seeds.empty()) << "TABLEGC_SEEDS names no seed";

  const Stage stage;
  int failed = 0;
  for (uint64_t seed : seeds) {
    if (const std::optional<std::string> failure = play(stage, seed)) {
      ++failed;
      ADD_FAILURE() << *failure << "\nRepeat it with TABLEGC_SEEDS=" << seed;
    }
  }
  fmt::print("{} of {} seeds failed.\n", failed, seeds.size());
}

TEST(Model, RandomHistoriesKeepEveryPromise) {
  Events events;
  std::map<Event, uint64_t> examples;
  PlaySeeds(kUsualSeeds, [&](const Stage& stage, uint64_t seed) {
    Events own;
    std::optional<std::string> failure = PlaySeed(stage, seed, own);
    for (const auto& [event, count] : own) {
      events[event] += count;
      if (count > 0) examples[event] = seed;
    }
    return failure;
  });
  for (const auto& [event, name] : kEventNames) {
    fmt::print("{:7} times {} (as in seed {})\n", events[event], name, examples[event]);
    if (!SeedsAreChosen() && events[event] == 0) {
      ADD_FAILURE() << "In none of the usual seeds " << name;
    }
  }
}

TEST(Model, WholeSchemasGoAndNothingElseChanges) {
  SchemaEvents events;
  PlaySeeds("1-25",
            [&](const Stage& stage, uint64_t seed) { return PlaySchemas(stage, seed, events); });
  for (const auto& [event, count] : events) fmt::print("{:7} times {}\n", count, event);
  if (SeedsAreChosen()) return;
  EXPECT_EQ(std::ranges::count_if(events, [](const auto& event) { return event.second > 0; }), 6);
}

TEST(Model, WhatIsDroppedOnTheStrengthOfAnArchiveReturnsAsItWas) {
  ArchiveEvents events;
  PlaySeeds("1-16",
            [&](const Stage& stage, uint64_t seed) { return PlayArchives(stage, seed, events); });
  for (const auto& [event, count] : events) fmt::print("{:7} times {}\n", count, event);
  if (SeedsAreChosen()) return;
  EXPECT_EQ(events.size(), kKindsOfArchiveEvents);
}

TEST(Model, ARegistryThatChangesDuringRunsLosesNothingLive) {
  RegistryEvents events;
  PlaySeeds("1-8",
            [&](const Stage& stage, uint64_t seed) { return PlayRegistry(stage, seed, events); });
  fmt::print("{} units went, and {} were claimed during a run.\n", events.dropped,
             events.claimed_during_a_run);
  EXPECT_GT(events.dropped, 0);
  EXPECT_GT(events.claimed_during_a_run, 0);
}

TEST(Model, WhatAnyWayInHasProtectedKeepsItsRows) {
  // The service and the commands need a pg_dump that is as new as the server.
  setenv("PATH", fmt::format("{}:{}", PostgresProgram(""), std::getenv("PATH")).c_str(), 1);
  WaysInEvents events;
  PlaySeeds("1-16",
            [&](const Stage& stage, uint64_t seed) { return PlayWaysIn(stage, seed, events); });
  for (const auto& [event, count] : events) fmt::print("{:7} times {}\n", count, event);
  if (SeedsAreChosen()) return;
  EXPECT_EQ(events.size(), kKindsOfWaysInEvents);
}

TEST(Model, WhatAnyKindOfUserUsesStaysAndTheRestGoes) {
  UserEvents events;
  PlaySeeds("1-12",
            [&](const Stage& stage, uint64_t seed) { return PlayUsers(stage, seed, events); });
  for (const auto& [event, count] : events) fmt::print("{:7} times {}\n", count, event);
  if (SeedsAreChosen()) return;
  EXPECT_EQ(events.size(), kKindsOfUserEvents);
}

TEST(Model, WeakEvidenceAndMissingRightsCostNoRows) {
  Survivals survivals;
  PlaySeeds(kUsualStories,
            [&](const Stage& stage, uint64_t seed) { return TellStory(stage, seed, survivals); });
  for (const auto& [why, text] : WhyTexts()) {
    fmt::print("{:7} times a table stayed because {}\n", survivals[why], text.text);
    if (!SeedsAreChosen() && !text.brief && survivals[why] == 0) {
      ADD_FAILURE() << "In none of the usual seeds a table stayed because " << text.text;
    }
  }
}

}  // namespace
}  // namespace tablegc::testing::model
