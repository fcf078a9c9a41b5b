// Each test injects a fault into the one database call whose failure could leave something behind.

#include <csignal>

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

TEST_F(AftermathTest, ARestoreSucceedsIfItsTableIsBackAlthoughEveryTryHasFailed) {
  site_.server().Connect()("CREATE TABLE scratch.old_1 AS SELECT 7 AS a");
  Service& service = instance_.service();
  ASSERT_EQ(service.Cli({"run", "--yes"}).status, 0);

  // The first try commits, but the proxy drops the reply. SIGSTOP freezes the service while we arm
  // the proxy to fail the second try.
  proxy_.Arm({.within = "SET SCHEMA \"scratch\"", .commits = true, .stage = Stage::kAnswered});
  command_.emplace(service.CliCommand({"restore", "scratch.old_1"}));
  proxy_.Await(absl::Minutes(1)).value();
  service.process().Signal(SIGSTOP);
  proxy_.Cut();
  proxy_.Arm({.within = "pg_current_xact_id() FROM pg_advisory_xact_lock"});
  service.process().Signal(SIGCONT);
  proxy_.Await(absl::Minutes(1)).value();
  proxy_.Replace("DO $$ BEGIN RAISE io_error; END $$");

  const Ended ended = command_->Wait(absl::Minutes(1));
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_EQ(admin_.Int("SELECT a FROM scratch.old_1"), 7);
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
