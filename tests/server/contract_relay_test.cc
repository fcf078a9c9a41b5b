// Tests the relay on every back end. When the rig is told that a batch has committed, the batch is
// still in its tail. A test that steps another slot at that moment has several commits in flight,
// without using threads.

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "service/core/collect/pause.h"
#include "tests/server/back_end.h"
#include "tests/server/rig.h"

namespace tablegc::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::SizeIs;

constexpr int kRelayed = 24;
const std::string kRules = "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: drop}]\n";

class RelayContractTest : public ::testing::TestWithParam<std::string> {
 protected:
  RelayContractTest() {
    for (int i = 0; i < kRelayed; ++i) back_end_->Create(fmt::format("scratch.tmp_{}", i));
  }

  void Start(const RunRequest& request = {}) {
    collector_ = Collector::Start(rig_.database(), rig_.MakePlan(), request).value();
  }

  // Runs `action` in the tail of the next batch.
  void InTail(std::function<absl::Status()> action) {
    rig_.Before("Append", [this, action = std::move(action)] {
      rig_.Before(kCommitted, action);
      return kOk;
    });
  }

  // Steps the slot, and returns how many tables were dropped, including by steps nested in this
  // step.
  int64_t Step(int slot) {
    const int64_t before = collector_->Snapshot().dropped;
    collector_->Step(slot);
    return collector_->Snapshot().dropped - before;
  }

  tablegc::Run Finish() {
    for (bool busy = true; busy;) {
      busy = false;
      for (int slot = 0; slot < collector_->slots(); ++slot)
        busy |= collector_->Step(slot).has_value();
    }
    EXPECT_EQ(collector_->Finish(), kOk);
    return collector_->Snapshot();
  }

  const std::unique_ptr<BackEndUnderTest> back_end_ = MakeBackEnd(GetParam());
  Rig rig_{back_end_->Open(), kRules + "limits: {connections: 3, lock_share: 1%}"};
  std::unique_ptr<Collector> collector_;
};

TEST_P(RelayContractTest, TheNextBatchStartsInTheLastOnesTail) {
  Start();
  int64_t second = 0;
  int64_t third = 0;
  rig_.Before("TakeTurn", [&] {
    EXPECT_EQ(Step(1), 0);
    return kOk;
  });
  InTail([&] {
    InTail([&] {
      third = Step(2);
      return kOk;
    });
    second = Step(1) - third;
    return kOk;
  });
  const int64_t first = Step(0) - second - third;

  // A hundredth of the lock table is 78 entries. A batch takes 32, and each table up to 10.
  for (const int64_t tables : {first, second, third}) EXPECT_GE(tables, 4);
  EXPECT_EQ(Finish().dropped, kRelayed);
  EXPECT_THAT(rig_.Ledger(), SizeIs(kRelayed));
}

TEST_P(RelayContractTest, APauseInATailStopsTheNextBatch) {
  Start();
  InTail([&] {
    EXPECT_EQ(SetPaused(rig_.database(), true, "by the test"), kOk);
    EXPECT_EQ(Step(1), 0);
    return kOk;
  });
  const int64_t first = Step(0);
  EXPECT_THAT(collector_->Snapshot().message, HasSubstr("paused"));
  EXPECT_THAT(rig_.Ledger(), SizeIs(first));

  EXPECT_EQ(SetPaused(rig_.database(), false, ""), kOk);
  EXPECT_EQ(Finish().dropped, kRelayed);
}

TEST_P(RelayContractTest, ABatchThatWaitedForTheTurnHeedsAPauseOrACancelMeanwhile) {
  Start();
  rig_.Before("TakeTurn", [&] { return SetPaused(rig_.database(), true, "by the test"); });
  EXPECT_EQ(Step(0), 0);
  EXPECT_EQ(SetPaused(rig_.database(), false, ""), kOk);
  rig_.Before("TakeTurn", [&] {
    collector_->Stop(RunState::kCancelled, "by the test");
    return kOk;
  });
  const tablegc::Run run = Finish();
  EXPECT_EQ(run.state, RunState::kCancelled);
  EXPECT_EQ(run.set_aside, 0);
  EXPECT_THAT(rig_.States(), SizeIs(kRelayed));
}

TEST_P(RelayContractTest, LostRepliesOfTwoCommitsInFlightAreCountedOnceAndKeepTheLimit) {
  const absl::Status lost = absl::UnavailableError("the connection was lost");
  Start({.max_tables = 10});
  InTail([&] {
    InTail([&] { return absl::Status(lost); });
    Step(1);
    Step(2);
    return absl::Status(lost);
  });
  Step(0);
  EXPECT_EQ(Finish().dropped, 10);
  EXPECT_THAT(rig_.Ledger(), SizeIs(10));
  EXPECT_THAT(rig_.States(), SizeIs(kRelayed - 10));
}

TEST_P(RelayContractTest, ABatchThatLocksALiveTableRunsBesideNoTail) {
  back_end_->Create("scratch.live");
  for (int i = 0; i < kRelayed / 2; ++i)
    back_end_->AddForeignKey(fmt::format("scratch.tmp_{}", i), "scratch.live");
  rig_.Configure(kRules + "limits: {connections: 3, lock_share: 1%, max_stall: 1s}");
  Start();
  InTail([&] {
    EXPECT_EQ(Step(1), 0);
    return kOk;
  });
  // The tables that refer to the live table are dropped first. The run then leaves the live table
  // unlocked for a second.
  EXPECT_GT(Step(0), 0);

  InTail([&] {
    absl::SleepFor(absl::Seconds(1));
    EXPECT_EQ(Step(1), 0);
    return kOk;
  });
  EXPECT_GT(Step(0), 0);
  EXPECT_GT(Step(1), 0);
}

INSTANTIATE_TEST_SUITE_P(BackEnds, RelayContractTest, ::testing::Values("embedded", "postgres"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace tablegc::testing
