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

  // Starts sessions whose commits take long, and so queue for the disk.
  std::list<Traffic> QueueForTheDisk() {
    server_.Set("fsync", "on");
    server_.Set("commit_siblings", "0");
    server_.Set("commit_delay", "100000");
    app_("CREATE TABLE log (a int)");
    std::list<Traffic> busy;
    while (busy.size() < 5) busy.emplace_back(server_, "INSERT INTO log VALUES (1)");
    return busy;
  }

  bool GivesWayBecause(const std::string& words) {
    return Eventually([&] {
      const Json model = service_->Ask({"model"});
      return model.Int("chosen_connections") == 1 &&
             model.Text("connections_reason").find(words) != std::string::npos;
    });
  }
};

TEST_F(RelayTest, ByDefaultTheModelWeighsUpToSixConnectionsAndSaysWhy) {
  Service& service = Serve();
  const Json model = service.Ask({"model"});
  EXPECT_THAT(model.Each("relay", "connections"), ElementsAre("1", "2", "3", "4", "5", "6"));
  EXPECT_GT(model.Seconds("locked_duration"), 0);
  EXPECT_GT(model.Seconds("tail_duration"), 0);
  EXPECT_THAT(service.Cli({"model"}).out,
              AllOf(HasSubstr("for the DROP, and"), HasSubstr("by connections")));
  const Json plan = service.Ask({"plan"});
  // A quarter of the budget is for the batch that waits for its turn.
  const double share =
      1.0 * plan.Int("plans.0.batches.0.lock_count") / plan.Int("plans.0.lock_budget");
  EXPECT_NEAR(share, 0.71, 0.04);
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

TEST_F(RelayTest, TheNextBatchGetsReadyDuringTheTurnAndBothKeepToTheBudget) {
  const int64_t budget =
      Serve(kDropTmp + "limits: {connections: 3}").Ask({"plan"}).Int("plans.0.lock_budget");
  // The turn is kept until another batch waits for it, with its ledger rows written.
  OnEachDrop(R"(
      IF pg_try_advisory_xact_lock(1) AND NOT EXISTS (TABLE public.most) THEN
        WHILE NOT EXISTS (SELECT FROM pg_locks JOIN pg_locks l USING (pid) WHERE NOT pg_locks.granted
                          AND l.relation = 'tablegc.ledger'::regclass) LOOP END LOOP;
      END IF;
      INSERT INTO public.most SELECT count(*) FROM pg_locks JOIN pg_stat_get_activity(NULL) USING (pid)
      WHERE usesysid = 'gc'::regrole AND mode = 'AccessExclusiveLock';)");
  app_("CREATE TABLE public.most (locks int)");

  CollectAllWithoutAnError();

  EXPECT_THAT(admin_.Int("SELECT max(locks) FROM public.most"),
              AllOf(::testing::Gt(budget * 2 / 3), ::testing::Le(budget)));
}

TEST_F(RelayTest, ABatchThatWaitsForItsTurnGivesWayToWhoeverWantsOneOfItsTables) {
  Serve();
  Sql other_batch = Holding("SELECT pg_advisory_xact_lock(1952606051, 0)");
  Process run(CollectCommand());
  std::string locked;
  ASSERT_TRUE(Eventually([&] {
    locked = admin_.Text(
        "SELECT relation::regclass FROM pg_locks WHERE mode = 'AccessExclusiveLock'"
        " AND pid IN (SELECT pid FROM pg_locks WHERE NOT granted)");
    return !locked.empty();
  }));

  // Without giving way, the batch would wait for five seconds.
  EXPECT_EQ(app_.Try("SET lock_timeout = '2s'; TABLE " + locked), absl::OkStatus());

  other_batch("COMMIT");
  EXPECT_EQ(run.Wait().status, 0);
  EXPECT_EQ(Ledger(), kTables);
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
  // The trigger keeps the hold's connection busy. A wait for a lock would time out on a slow
  // machine.
  admin_(R"(
    CREATE TABLE public.go ();
    CREATE FUNCTION public.pause() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
      WHILE NOT EXISTS (TABLE public.go) LOOP PERFORM pg_sleep(0.05); END LOOP;
      RETURN NEW;
    END $$;
    CREATE TRIGGER pause BEFORE INSERT ON tablegc.marks FOR EACH ROW EXECUTE FUNCTION public.pause())");
  Process hold(service.CliCommand({"--database", "app", "hold", "scratch.tmp_1"}));
  ASSERT_TRUE(SomeSession("usename = 'gc' AND wait_event = 'PgSleep'"));
  admin_(
      "ALTER DATABASE closed CONNECTION LIMIT 0; SELECT pg_terminate_backend(pid)"
      " FROM pg_stat_activity WHERE usename = 'gc' AND state = 'idle'");
  const auto refusals = [&] {
    const std::vector<std::string> pieces = absl::StrSplit(server_.log(), "too many connections");
    return pieces.size() - 1;
  };
  const std::string waiting =
      "SELECT w::text FROM (SELECT pid, query_start FROM pg_stat_activity"
      " WHERE pid IN (SELECT pid FROM pg_locks WHERE relation = 'public.go'::regclass)) w";
  const std::string before = admin_.Text(waiting);
  ASSERT_NE(before, "");

  // A call tries to connect up to four times, so the other database is checked after each of that
  // many refusals. The calls that were refused earlier are still waiting meanwhile.
  std::list<Process> refused;
  for (int round = 0; round < 4; ++round) {
    const size_t earlier = refusals();
    refused.emplace_back(service.CliCommand({"--database", "closed", "history"}));
    ASSERT_TRUE(Eventually([&] { return refusals() > earlier; }));

    service.Ask({"--database", "app", "why", "scratch.tmp_2"});
    EXPECT_EQ(admin_.Text(waiting), before);
  }
  admin_("INSERT INTO public.go DEFAULT VALUES");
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
  service.Reload(Config(kDropTmp + "limits: {connections: 2, total_connections: 8}"));
  EXPECT_EQ(service.Ask({"model"}).Int("chosen_connections"), 2);

  busy.clear();
  service.Reload(Config(kDropTmp));
  EXPECT_TRUE(Eventually([&] {
    return service.Ask({"model"}).Text("connections_reason").find("busy") == std::string::npos;
  }));
}

TEST_F(RelayTest, OnABusyServerARunRestsUnlessItMustFreeSpaceOrHasItsConnections) {
  Service& service = Serve();
  const std::list<Traffic> busy = QueueForTheDisk();
  ASSERT_TRUE(GivesWayBecause("disk is busy"));
  // Whether a run of about three batches ever says that it rests.
  const auto rests = [&](Service::Arguments arguments) {
    arguments.insert(arguments.begin(), {"run", "--yes", "--max-tables", "120"});
    Process run(service.CliCommand(arguments));
    bool said = false;
    while (run.Running())
      said |= service.Ask({"status"}).Text("active_run.message").starts_with("resting for");
    return said;
  };

  EXPECT_TRUE(rests({}));
  EXPECT_FALSE(rests({"--stop-after-freeing", "1GB"}));
  service.Reload(Config(kDropTmp + "limits: {connections: 1, total_connections: 8}"));
  EXPECT_FALSE(rests({}));
  EXPECT_EQ(Ledger(), 360);
}

TEST_F(RelayTest, TheDefaultGivesWayWhileCommitsQueueForTheDisk) {
  Serve();
  const std::list<Traffic> busy = QueueForTheDisk();
  EXPECT_TRUE(GivesWayBecause("disk is busy"));
}

}  // namespace
}  // namespace tablegc::testing
