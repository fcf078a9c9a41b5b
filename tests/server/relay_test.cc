// Tests how many connections a run uses, and how its batches take turns.

#include <future>
#include <list>
#include <thread>

#include "absl/strings/str_split.h"
#include "tests/server/fixture.h"
#include "tests/server/traffic.h"

namespace tablegc::testing {
namespace {

constexpr int kTables = 600;

class RelayTest : public ServerTest {
 protected:
  RelayTest() : ServerTest("max_connections = 100\nmax_locks_per_transaction = 10") {
    app_.Repeat(1, kTables, "CREATE TABLE scratch.tmp_# " + kTypical);
  }

  void CollectAllWithoutAnError() {
    const Json run = Collect();
    EXPECT_EQ(run.Int("runs.0.dropped_count"), kTables);
    EXPECT_GT(run.Int("runs.0.batch_count"), 3);
    EXPECT_EQ(Ledger(), kTables);
    EXPECT_THAT(service_->log(), Not(HasSubstr("too many")));
    EXPECT_THAT(service_->log(), Not(HasSubstr("remaining connection")));
  }

  bool GivesWayBecause(const std::string& words) {
    return Eventually([&] {
      const Json model = service_->Ask({"model"});
      return model.Int("chosen_connections") == 1 &&
             model.Text("connections_reason").find(words) != std::string::npos;
    });
  }
};

TEST_F(RelayTest, ByDefaultTheModelWeighsUpToThreeConnectionsAndSaysWhy) {
  Service& service = Serve();
  const Json model = service.Ask({"model"});
  EXPECT_THAT(model.Each("relay", "connections"), ElementsAre("1", "2", "3"));
  EXPECT_GT(model.Seconds("locked_duration"), 0);
  EXPECT_GT(model.Seconds("tail_duration"), 0);
  EXPECT_THAT(service.Cli({"model"}).out,
              AllOf(HasSubstr("with the turn, then a tail of"), HasSubstr("by connections")));
  const Json plan = service.Ask({"plan"});
  EXPECT_GT(plan.Int("plans.0.batches.0.lock_count"), plan.Int("plans.0.lock_budget") * 9 / 10);
  CollectAllWithoutAnError();
}

TEST_F(RelayTest, ABatchWaitsForThatOfAnyOtherInstanceAndBlamesNoTable) {
  Serve(kDropTmp + "limits: {retry_for: 0s}");
  Sql first = Holding("SELECT pg_advisory_xact_lock(1952606051, 0)");
  Process run(CollectCommand());
  ASSERT_TRUE(RunWaitsFor("another batch has the turn"));
  EXPECT_THAT(Tables(), SizeIs(kTables));
  first("COMMIT");
  EXPECT_EQ(run.Wait().status, 0);
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(RelayTest, ASmallTotalLeavesRoomForOtherCalls) {
  Serve(kDropTmp + "limits: {total_connections: 3}");
  EXPECT_THAT(service_->Ask({"model"}).Each("relay", "connections"), ElementsAre("1"));
  CollectAllWithoutAnError();
}

TEST_F(RelayTest, ARoleWithOneConnectionCollectsAndAnswers) {
  admin_("ALTER ROLE gc CONNECTION LIMIT 1");
  Service& service = Serve(kDropTmp + "limits: {connections: 3}");
  EXPECT_TRUE(GivesWayBecause("no more to spare"));
  Sql batch = Holding("SELECT pg_advisory_xact_lock(1952606051, 0)");
  auto collecting = std::async(std::launch::async, [&] { CollectAllWithoutAnError(); });
  ASSERT_TRUE(SomeSession("usename = 'gc' AND wait_event = 'advisory'"));

  Process history(service.CliCommand({"history"}));
  EXPECT_TRUE(
      Eventually([&] { return server_.log().find("too many connections") != std::string::npos; }));
  batch("COMMIT");
  EXPECT_EQ(history.Wait().status, 0);
  collecting.get();
  EXPECT_THAT(service.Scrape(), Not(::testing::ContainsRegex(R"(code="UNAVAILABLE". [1-9])")));
}

TEST_F(RelayTest, ADatabaseThatTakesNoConnectionsCostsTheOthersNone) {
  server_.CreateDatabase("closed");
  Service& service = Serve(kDropTmp + "databases: [app, closed]");
  ASSERT_TRUE(
      Eventually([&] { return service.log().find("closed: calibrated") != std::string::npos; }));
  Sql writer = server_.Connect("postgres");
  writer("BEGIN; LOCK tablegc.marks IN EXCLUSIVE MODE");
  Process hold(service.CliCommand({"--database", "app", "hold", "scratch.tmp_1"}));
  ASSERT_TRUE(SomeSession("usename = 'gc' AND wait_event = 'relation'"));
  admin_(
      "ALTER DATABASE closed CONNECTION LIMIT 0; SELECT pg_terminate_backend(pid)"
      " FROM pg_stat_activity WHERE usename = 'gc' AND state = 'idle'");
  const auto refusals = [&] {
    const std::vector<std::string> pieces = absl::StrSplit(server_.log(), "too many connections");
    return pieces.size() - 1;
  };
  const std::string waiting =
      "SELECT w::text FROM (SELECT pid, query_start FROM pg_stat_activity"
      " WHERE wait_event = 'relation') w";

  // A call tries to connect up to four times, so the other database is checked after each of that
  // many refusals. The calls that were refused earlier are still waiting meanwhile.
  std::list<Process> refused;
  for (int round = 0; round < 4; ++round) {
    const size_t earlier = refusals();
    refused.emplace_back(service.CliCommand({"--database", "closed", "history"}));
    ASSERT_TRUE(Eventually([&] { return refusals() > earlier; }));

    const std::string before = admin_.Text(waiting);
    service.Ask({"--database", "app", "why", "scratch.tmp_2"});
    EXPECT_EQ(admin_.Text(waiting), before);
  }
  writer("COMMIT");
  EXPECT_EQ(hold.Wait().status, 0);
}

TEST_F(RelayTest, ANearlyFullServerKeepsItsLastConnectionsForOthers) {
  Serve(kDropTmp + "limits: {connections: 3}");
  std::list<Sql> others;
  while (admin_.Int("SELECT count(*) FROM pg_stat_activity WHERE usename IN ('app', 'postgres')"
                    " AND datid IS NOT NULL") < 92) {
    others.push_back(server_.Connect());
  }
  EXPECT_TRUE(GivesWayBecause("no more to spare"));
  CollectAllWithoutAnError();
}

TEST_F(RelayTest, OnlyTheDefaultGivesWayWhileTheCoresAreBusy) {
  Service& service = Serve();
  std::list<Traffic> busy;
  while (busy.size() < std::min(80U, 3 * std::thread::hardware_concurrency())) {
    busy.emplace_back(server_, "SELECT count(*) FROM (SELECT generate_series(1, 2000000)) g");
  }
  EXPECT_TRUE(GivesWayBecause("cores are busy"));
  service.Reload(Config(kDropTmp + "limits: {connections: 2, total_connections: 5}"));
  EXPECT_EQ(service.Ask({"model"}).Int("chosen_connections"), 2);

  busy.clear();
  service.Reload(Config(kDropTmp));
  EXPECT_TRUE(Eventually([&] {
    return service.Ask({"model"}).Text("connections_reason").find("busy") == std::string::npos;
  }));
}

TEST_F(RelayTest, TheDefaultGivesWayWhileCommitsQueueForTheDisk) {
  Serve();
  server_.Set("fsync", "on");
  server_.Set("commit_siblings", "0");
  server_.Set("commit_delay", "100000");
  app_("CREATE TABLE log (a int)");
  std::list<Traffic> busy;
  while (busy.size() < 5) busy.emplace_back(server_, "INSERT INTO log VALUES (1)");
  EXPECT_TRUE(GivesWayBecause("disk is busy"));
}

}  // namespace
}  // namespace tablegc::testing
