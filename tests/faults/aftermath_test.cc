// Each test injects a single fault, at the one call where the fault could leave something behind.

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/faults/site.h"

namespace tablegc::testing {
namespace {

using ::testing::ElementsAre;

class AftermathTest : public ::testing::Test {
 protected:
  explicit AftermathTest(bool false_clock = false)
      : site_({.timers = false, .false_clock = false_clock}) {
    site_.server().Connect()("CREATE TABLE scratch.tmp_1 ()");
  }

  // Starts `tablegc run`, and returns once the proxy holds the call that `aim` describes.
  void RunUpTo(const Aim& aim) {
    proxy_.Arm(aim);
    command_.emplace(instance_.service().CliCommand({"run", "--yes"}));
    proxy_.Await(absl::Minutes(1)).value();
  }

  // Waits for the runs to end, and returns each run's state and count of drops. Any instance would
  // end an abandoned run after a minute, so this waits for less than a minute.
  std::vector<std::string> RunsOnceEnded() {
    Eventually(
        [&] { return admin_.Text("SELECT id FROM tablegc.runs WHERE state = 'running'").empty(); },
        absl::Seconds(40));
    return admin_.Column("SELECT state || ' ' || dropped FROM tablegc.runs");
  }

  Site site_;
  Instance& instance_ = site_.instances().front();
  Proxy& proxy_ = instance_.proxy();
  Sql admin_ = site_.server().Connect("postgres");
  std::optional<Process> command_;
};

TEST_F(AftermathTest, ARunGoesAheadIfOnlyTheAnswerToItsStartIsLost) {
  RunUpTo({.within = "INSERT INTO tablegc.runs", .commits = true, .stage = Stage::kAnswered});
  proxy_.Cut();
  EXPECT_EQ(command_->Wait(absl::Minutes(1)).status, 0);
  EXPECT_THAT(RunsOnceEnded(), ElementsAre("succeeded 1"));
}

TEST_F(AftermathTest, ARunWhoseEndIsLostGetsItsCountFromTheLedger) {
  RunUpTo({.within = "INSERT INTO tablegc.model", .commits = true});
  proxy_.Cut();
  EXPECT_THAT(RunsOnceEnded(), ElementsAre("interrupted 1"));
}

TEST_F(AftermathTest, ProbesGoAtTheNextStartEvenIfAModelIsStored) {
  instance_.Kill();
  site_.server().Connect("gc")("CREATE TABLE tablegc.probe_1_0 (a int)");
  instance_.service().Start();
  EXPECT_TRUE(
      Eventually([&] { return admin_.Text("SELECT to_regclass('tablegc.probe_1_0')").empty(); }));
}

class FalseClockTest : public AftermathTest {
 protected:
  FalseClockTest() : AftermathTest(/*false_clock=*/true) {}

  void RestartWithClock(absl::Duration offset) {
    instance_.SetClock(offset);
    instance_.Kill();
    proxy_.Pass();
    instance_.service().Start();
  }
};

TEST_F(FalseClockTest, ACrashedRunIsMarkedAlthoughTheClockWasSetBack) {
  RestartWithClock(absl::Hours(24));
  RunUpTo({.within = "DROP TABLE \"", .commits = true, .stage = Stage::kAnswered});
  command_.reset();
  RestartWithClock(absl::ZeroDuration());
  EXPECT_THAT(RunsOnceEnded(), ElementsAre("interrupted 1"));
}

TEST_F(AftermathTest, ADurableCommitThatMeetsSilenceIsGivenUpWithinAMinute) {
  proxy_.Arm({.within = "INSERT INTO tablegc.marks", .commits = true, .stage = Stage::kAnswered});
  command_.emplace(instance_.service().CliCommand({"hold", "scratch.tmp_1"}));
  proxy_.Await(absl::Minutes(1)).value();
  proxy_.Silence();

  EXPECT_TRUE(Eventually([&] {
    return instance_.service().Metric(R"(tablegc_rpc_errors_total{code="UNAVAILABLE"})") > 0;
  }));
}

}  // namespace
}  // namespace tablegc::testing
