// Tests that tablegc gives way to the application's work.

#include <csignal>

#include "absl/time/clock.h"
#include "tests/server/fixture.h"
#include "tests/server/traffic.h"

namespace tablegc::testing {
namespace {

class ApplicationTest : public ServerTest {
 protected:
  explicit ApplicationTest(const std::string& settings = "") : ServerTest(settings) {}

  void CreateEvents(int partitions) {
    app_(
        "CREATE TABLE events (a int) PARTITION BY LIST (a); CREATE TABLE rest PARTITION OF events "
        "DEFAULT");
    app_.Repeat(1, partitions, "CREATE TABLE scratch.tmp_p# PARTITION OF events FOR VALUES IN (#)");
  }

  bool CollectorIs(const std::string& condition) {
    return Eventually([&] {
      return admin_.Int("SELECT count(*) FROM pg_stat_activity WHERE usename = 'gc' AND " +
                        condition) > 0;
    });
  }
};

TEST_F(ApplicationTest, InsertsCarryOnWhileAReportHoldsTheParent) {
  CreateEvents(20);
  Service& service = Serve(kDropTmp + "limits: {retry_for: 2s}");
  Sql report = Holding("SET application_name = report; SELECT FROM events");
  const std::string holder = "process " + report.Text("SELECT pg_backend_pid()") + " (report";
  Traffic inserts(server_, "INSERT INTO events VALUES (0)");

  EXPECT_THAT(Collect(3).Each("runs.0.set_aside", "explanation"),
              AllOf(SizeIs(20), Each(AllOf(HasSubstr("public.events"), HasSubstr(holder)))));
  EXPECT_THAT(Why("scratch.tmp_p1"), HasSubstr(holder));

  service.Reload(Config(kDropTmp + "limits: {retry_for: 5m}"));
  Process run(CollectCommand());
  ASSERT_TRUE(RunWaitsFor(holder));
  EXPECT_TRUE(inserts.Advances(200));
  report("COMMIT");
  EXPECT_EQ(run.Wait().status, 0);
  EXPECT_THAT(inserts.Stop(), IsEmpty());
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(ApplicationTest, TablesThatReferenceABusyOneGoInShortBatchesAndDelayNoOther) {
  app_("CREATE TABLE accounts (id int PRIMARY KEY); CREATE TABLE quiet (id int PRIMARY KEY)");
  app_.Repeat(1, 2000, "CREATE TABLE scratch.tmp_ref_# (a int REFERENCES accounts)");
  app_.Repeat(1, 100,
              "CREATE TABLE scratch.tmp_free_# (); CREATE TABLE scratch.tmp_quiet_# (a int "
              "REFERENCES quiet)");
  const Json plan = Serve(kDropTmp + "limits: {retry_for: 5m, connections: 2}").Ask({"plan"});
  EXPECT_THAT(plan.Each("plans.0.batches", "limit"), Contains("BATCH_LIMIT_STALL"));
  Sql report = Holding("SELECT FROM accounts");
  Traffic traffic(server_, "SELECT FROM accounts");

  Process run(CollectCommand());
  ASSERT_TRUE(Eventually([&] { return Tables().size() == 2000; }));
  EXPECT_THAT(Tables(), Each(HasSubstr("tmp_ref_")));
  EXPECT_TRUE(traffic.Advances());
  report("COMMIT");

  EXPECT_EQ(run.Wait().status, 0);
  EXPECT_THAT(traffic.Stop(), IsEmpty());
}

TEST_F(ApplicationTest, AReaderThatHoldsOneTargetAndWantsTheOtherNeverDeadlocks) {
  app_(
      "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY);"
      "CREATE TABLE scratch.tmp_1 (a int REFERENCES a, b int REFERENCES b)");
  // With so generous a limit, only the cap by deadlock_timeout makes the collector yield.
  Serve(kDropTmp + "limits: {max_stall: 60s, retry_for: 5m}");
  Sql reader = Holding("SELECT FROM b");
  Process run(CollectCommand());
  ASSERT_TRUE(CollectorIs("wait_event_type = 'Lock'"));

  EXPECT_EQ(reader.Try("SELECT FROM a; COMMIT"), absl::OkStatus());

  EXPECT_EQ(run.Wait().status, 0);
  EXPECT_THAT(server_.log(), Not(HasSubstr("deadlock")));
}

TEST_F(ApplicationTest, ReadersOfAParentRunWhileItsPartitionsGo) {
  CreateEvents(300);
  Serve(kDropTmp + "limits: {retry_for: 5m}");
  Traffic first(server_, "SELECT count(*) FROM events");
  Traffic second(server_, "SELECT FROM rest; SELECT count(*) FROM events WHERE a < 50");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 300);

  EXPECT_THAT(first.Stop(), IsEmpty());
  EXPECT_THAT(second.Stop(), IsEmpty());
  EXPECT_THAT(server_.log(), Not(HasSubstr("deadlock")));
}

TEST_F(ApplicationTest, ALiveTableThatWeMayNotLockIsStillTreatedWithCare) {
  admin_("CREATE TABLE accounts (id int PRIMARY KEY); GRANT SELECT, REFERENCES ON accounts TO app");
  app_("CREATE TABLE scratch.tmp_1 (a int REFERENCES accounts)");
  Serve(kDropTmp + "limits: {retry_for: 1s}");
  Sql report = Holding("SELECT FROM accounts");
  EXPECT_EQ(Collect(3).Text("runs.0.set_aside.0.reason"), "REASON_LIVE_TABLE_BUSY");

  report("COMMIT");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(ApplicationTest, AWaitThatNoLockExplainsStopsOnlyItsTable) {
  app_.Repeat(1, 16, "CREATE TABLE scratch.tmp_# ()");
  Serve(kDropTmp + "limits: {retry_for: 5m}");
  Sql granting = Holding("GRANT SELECT ON scratch.tmp_9 TO PUBLIC");
  Process run(CollectCommand());

  EXPECT_TRUE(Eventually([&] { return Tables() == std::vector<std::string>{"tmp_9"}; }));
  granting("COMMIT");
  EXPECT_EQ(run.Wait().status, 0);
}

TEST_F(ApplicationTest, AnExclusiveLockOnOneTableHoldsUpNoSurveyListOrScrape) {
  CreateEvents(2);
  app_("CREATE TABLE scratch.tmp_1 " + kTypical + "; CREATE TABLE scratch.tmp_2 " + kTypical);
  admin_("GRANT EXECUTE ON FUNCTION pg_stat_file(text, boolean) TO gc");
  const Sql migration = Holding("LOCK scratch.tmp_1, events; REINDEX INDEX scratch.tmp_2_pkey");
  Service& service = Serve(
      "rules: [{name: aged, tables: tmp_p2, older_than: 1h, idle_for: 1h},"
      " {name: tmp, tables: 'tmp_*', older_than: 0s, action: drop}]");

  EXPECT_EQ(service.Ask({"list"}).Int("total_size"), 4);
  EXPECT_THAT(Why("scratch.tmp_1"), HasSubstr("holds a lock on it"));
  service.Ask({"hold", "scratch.tmp_1"});
  service.Ask({"suggest"});
  service.Ask({"doctor"});
  EXPECT_EQ(service.Metric(R"(tablegc_tables{database="app",state="due"})"), 3);
}

TEST_F(ApplicationTest, ARunYieldsToPgDumpWhichSucceeds) {
  app_("CREATE TABLE a_gate ()");
  app_.Repeat(1, 50, "CREATE TABLE scratch.tmp_# ()");
  Service& service = Serve(kDropTmp + "limits: {max_wait: 1s}");
  // Stall pg_dump after it has listed the tables, but before it can lock them.
  Sql gate = Holding("LOCK a_gate");
  Process dump({{PostgresProgram("pg_dump"), server_.Conninfo("app")}});
  ASSERT_TRUE(Eventually(
      [&] { return admin_.Int("SELECT count(*) FROM pg_locks WHERE NOT granted") > 0; }));

  EXPECT_THAT(Collect(3).Text("runs.0.message"), HasSubstr("pg_dump is running"));
  service.Reload(Config(kDropTmp));
  Process run(CollectCommand());
  ASSERT_TRUE(RunWaitsFor("pg_dump"));
  gate("COMMIT");

  const Ended dumped = dump.Wait();
  EXPECT_EQ(dumped.status, 0) << dumped.err;
  EXPECT_THAT(dumped.out, HasSubstr("scratch.tmp_50"));
  EXPECT_EQ(run.Wait().status, 0);
}

TEST_F(ApplicationTest, TheServerFinishesTheBatchOfAFrozenCollector) {
  CreateEvents(1);
  Serve(kDropTmp + "limits: {max_stall: 10s}");
  OnEachDrop("PERFORM pg_sleep(1);");
  Process run(CollectCommand());
  ASSERT_TRUE(CollectorIs("wait_event = 'PgSleep'"));

  service_->process().Signal(SIGSTOP);
  EXPECT_EQ(app_.Try("SET lock_timeout = '5s'; INSERT INTO events VALUES (0)"), absl::OkStatus());
  EXPECT_THAT(Tables(), IsEmpty());
  service_->process().Signal(SIGCONT);

  EXPECT_EQ(run.Wait().status, 0);
  EXPECT_EQ(Ledger(), 1);
}

TEST_F(ApplicationTest, TheServerFreesTheLocksOfAFrozenCollector) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  Serve();
  OnEachDrop("PERFORM pg_sleep(1);");
  Process run(CollectCommand());
  ASSERT_TRUE(CollectorIs("wait_event = 'PgSleep'"));

  service_->process().Signal(SIGSTOP);
  EXPECT_EQ(app_.Try("SET lock_timeout = '30s'; TABLE scratch.tmp_1"), absl::OkStatus());
  service_->process().Signal(SIGCONT);

  EXPECT_EQ(run.Wait().status, 0);
  EXPECT_EQ(Ledger(), 1);
}

TEST_F(ApplicationTest, TheLockBudgetFollowsOccupancy) {
  app_.Repeat(1, 2000, "CREATE TABLE scratch.tmp_# ()");
  Service& service = Serve();
  const int64_t quiet = service.Ask({"plan"}).Int("plans.0.lock_budget");
  const Sql hog = Holding("SELECT count(pg_advisory_xact_lock(i)) FROM generate_series(1, 7000) i");

  EXPECT_NEAR(service.Ask({"plan"}).Int("plans.0.lock_budget"), quiet - 3500, 50);
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 2000);
  EXPECT_THAT(server_.log(), Not(HasSubstr("out of shared memory")));
}

TEST_F(ApplicationTest, ARunWaitsWhileOthersFillTheLockTable) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  const int64_t free = 2 * Serve().Ask({"plan"}).Int("plans.0.lock_budget");
  Sql hog = Holding(
      fmt::format("SELECT count(pg_advisory_xact_lock(i)) FROM generate_series(1, {}) i", free));
  Process run(CollectCommand());

  ASSERT_TRUE(RunWaitsFor("lock table"));
  hog("COMMIT");
  EXPECT_EQ(run.Wait().status, 0);
}

TEST_F(ApplicationTest, BatchesShrinkWhenTheLockTableRunsOutAnyway) {
  app_.Repeat(1, 1500, "CREATE TABLE scratch.tmp_# ()");
  Service& service = Serve();
  // An event trigger takes extra locks, which tablegc cannot predict from the catalog.
  OnEachDrop(
      "PERFORM pg_advisory_xact_lock(objid::int8 * 100 + i) FROM "
      "pg_event_trigger_dropped_objects(), generate_series(1, 50) i WHERE original;");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1500);
  EXPECT_GT(service.Metric(R"(tablegc_errors_total{database="app",kind="lock_table"})"), 0);
}

class AutovacuumTest : public ApplicationTest {
 protected:
  AutovacuumTest() : ApplicationTest("autovacuum = on\nautovacuum_naptime = 1") {}

  // Makes an autovacuum worker spend many minutes on the table.
  void Occupy(const std::string& table) {
    app_("ALTER TABLE " + table +
         " SET (autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1)");
    // Use a separate session, because a session reports its counts when it ends.
    server_.Connect()("INSERT INTO " + table + " SELECT generate_series(1, 300000); DELETE FROM " +
                      table);
    ASSERT_TRUE(Eventually([&] {
      return admin_.Int("SELECT count(*) FROM pg_stat_progress_vacuum WHERE relid = '" + table +
                        "'::regclass") > 0;
    }));
  }
};

TEST_F(AutovacuumTest, ATableThatAutovacuumHoldsGoesInTheEndButALiveOneIsNeverWaitedOut) {
  app_(
      "CREATE TABLE live (id int PRIMARY KEY); CREATE TABLE scratch.tmp_ref (a int REFERENCES "
      "live); CREATE TABLE scratch.tmp_big (a int)");
  Serve(kDropTmp + "limits: {retry_for: 4s}");
  Occupy("live");
  Occupy("scratch.tmp_big");

  EXPECT_THAT(Collect(3).Text("runs.0.set_aside.0.explanation"), HasSubstr("(autovacuum"));

  EXPECT_THAT(Tables(), ElementsAre("tmp_ref"));
  // The vacuum of public.live was not cancelled.
  EXPECT_THAT(server_.log(), Not(HasSubstr("app.public.live\"")));
}

}  // namespace
}  // namespace tablegc::testing
