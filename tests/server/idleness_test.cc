// What the counters prove: work that is not reported yet, and use in quarantine.

#include <csignal>
#include <set>

#include "absl/time/clock.h"
#include "tests/server/tree_fixture.h"

namespace tablegc::testing {
namespace {

const std::string kIdleBriefly =
    "rules: [{name: idle, tables: 'tmp_*', idle_for: 2s, action: drop}]\nsurvey_interval: 1s\n";

class IdlenessTest : public TreeTest {
 protected:
  // public.work(statement) commits the statement again and again, until StopWork().
  IdlenessTest() {
    admin_(R"(
      CREATE TABLE public.stop ();
      GRANT SELECT ON public.stop TO PUBLIC;
      CREATE PROCEDURE public.work(statement text) LANGUAGE plpgsql AS $$ BEGIN
        WHILE NOT EXISTS (TABLE public.stop) LOOP
          EXECUTE statement; COMMIT; PERFORM pg_sleep(0.05);
        END LOOP;
      END $$)");
  }

  void StopWork(Process& worker) {
    admin_("INSERT INTO public.stop DEFAULT VALUES");
    EXPECT_EQ(worker.Wait().status, 0);
  }

  bool Becomes(const std::string& table, const std::string& reason) {
    return Eventually([&] { return ReasonOf(table) == reason; }, absl::Seconds(20));
  }

  // Waits until the counters of the tables that match the LIKE pattern `table` show this many
  // inserts.
  void AwaitReports(const std::string& table, int inserts) {
    ASSERT_TRUE(Eventually([&] {
      return admin_.Int(fmt::format("SELECT sum(n_tup_ins) FROM pg_stat_all_tables"
                                    " WHERE relname LIKE '{}'",
                                    table)) >= inserts;
    }));
  }
};

TEST_F(IdlenessTest, ATableThatAProcedureWritesToStaysAndTheSessionIsNamed) {
  app_("CREATE TABLE tmp_log (a int)");
  Process worker(Psql("CALL public.work('INSERT INTO scratch.tmp_log VALUES (1)')"));
  ASSERT_TRUE(SomeSession("wait_event = 'PgSleep'"));
  const std::string session =
      "process " + admin_.Text("SELECT pid FROM pg_stat_activity WHERE query LIKE 'CALL%'");
  Service& service = Serve(kIdleBriefly);

  EXPECT_TRUE(Becomes("scratch.tmp_log", "REASON_BUSY_SESSION"));
  ASSERT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  EXPECT_THAT(Why("scratch.tmp_log"), HasSubstr(session + " (psql, role app)"));
  EXPECT_THAT(service.Cli({"doctor"}).out, HasSubstr(session));
  EXPECT_THAT(service.Cli({"plan"}).out, HasSubstr(session));
  EXPECT_TRUE(Eventually([&] { return service.Metric("tablegc_busy_session_tables") == 1; }));

  StopWork(worker);
  EXPECT_TRUE(Becomes("scratch.tmp_log", "REASON_NOT_IDLE"));
  EXPECT_TRUE(Becomes("scratch.tmp_log", "REASON_RULE"));
}

TEST_F(IdlenessTest, AWriteThatWasCommittedWithinALongStringOfStatementsIsNotOverlooked) {
  app_("CREATE TABLE tmp_log (a int)");
  Serve(kIdleBriefly);
  ASSERT_TRUE(Becomes("scratch.tmp_log", "REASON_RULE"));
  Process worker(Psql("INSERT INTO scratch.tmp_log VALUES (1); COMMIT; SELECT pg_sleep(600)"));

  EXPECT_TRUE(Becomes("scratch.tmp_log", "REASON_BUSY_SESSION"));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
}

// Before version 15, a session that goes idle right after a write does not report the write while
// it stays idle. From version 15 on, the session reports the write within 10 s.
TEST_F(IdlenessTest, AWriteJustBeforeItsSessionWentIdleKeepsATableInQuarantine) {
  app_("CREATE TABLE tmp_log (a int)");
  Serve(TmpRule("action: quarantine, keep_for: 12s"));
  Collect();
  const std::string table = PresentName("scratch.tmp_log");
  app_("SELECT FROM pg_class");
  app_("INSERT INTO " + table + " VALUES (1)");

  ASSERT_TRUE(Eventually([&] { return ReasonOf(table) != "REASON_QUARANTINED"; }));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
}

TEST_F(IdlenessTest, ASessionKeepsOnlyTheTablesThatItCanHaveUsed) {
  admin_("CREATE ROLE worker LOGIN; GRANT USAGE ON SCHEMA scratch TO worker");
  app_(
      "CREATE TABLE tmp_granted (); CREATE TABLE tmp_read (); CREATE TABLE tmp_other ();"
      "CREATE TABLE public.parent (id int PRIMARY KEY); CREATE TABLE tmp_child () INHERITS "
      "(public.parent);"
      "CREATE TABLE tmp_cascade (id int REFERENCES public.parent ON DELETE CASCADE);"
      "GRANT SELECT ON tmp_granted, public.parent TO worker");
  CreateTree(2);
  CreateTree(1, "viewed", "tmp_viewed_");
  app_("CREATE VIEW public.through AS TABLE viewed; GRANT ALL ON public.through TO worker");
  Process worker(Psql("CALL public.work('SELECT')", "worker"));
  const Sql report = Holding("TABLE scratch.tmp_read");
  Serve(kIdleBriefly);

  ASSERT_TRUE(Becomes("scratch.tmp_other", "REASON_RULE"));
  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_cascade", "tmp_child", "tmp_granted", "tmp_read",
                                    "tmp_viewed_1", "viewed"));
}

TEST_F(IdlenessTest, WithoutTheRightToSeeSessionsEveryBusyOneCountsAndTheGrantIsNamed) {
  admin_(
      "REVOKE pg_read_all_stats FROM gc; CREATE ROLE analyst LOGIN; GRANT USAGE ON SCHEMA scratch "
      "TO analyst");
  app_("CREATE TABLE tmp_1 (); GRANT SELECT ON tmp_1 TO analyst");
  Sql report = server_.Connect("analyst");
  report("BEGIN");
  Service& service = Serve(kIdleBriefly);
  ASSERT_TRUE(Becomes("scratch.tmp_1", "REASON_BUSY_SESSION"));

  const std::string grant = "GRANT pg_read_all_stats TO gc;";
  EXPECT_THAT(service.Cli({"doctor"}).out, HasSubstr(grant));
  admin_(grant);
  EXPECT_TRUE(Becomes("scratch.tmp_1", "REASON_RULE"));
}

TEST_F(IdlenessTest, AQuarantineDoesNotEndUnderAProcedureThatWritesToIt) {
  app_("CREATE TABLE tmp_log (a int)");
  Serve(kQuarantineBriefly);
  Collect();
  Process worker(
      Psql("CALL public.work('INSERT INTO " + PresentName("scratch.tmp_log") + " VALUES (1)')"));
  ASSERT_TRUE(SomeSession("wait_event = 'PgSleep' AND xact_start > query_start"));

  ASSERT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  StopWork(worker);
  EXPECT_TRUE(Becomes("scratch.tmp_log", "REASON_USED_IN_QUARANTINE"));
}

TEST_F(IdlenessTest, EveryWriteRightAfterTheMoveIsSeenThoughSurveysRaceWithTheRun) {
  app_.Repeat(1, 4000, "CREATE TABLE scratch.tmp_# (a int)");
  Service& service = Serve(kQuarantineBriefly + "survey_interval: 1s\nlimits: {lock_share: 0.05}");
  Process run(CollectCommand());
  {
    Sql writer = server_.Connect();
    writer("SET application_name = writer");
    std::set<std::string> written;
    ASSERT_TRUE(Eventually(
        [&] {
          for (const std::string& table :
               writer.Column("SELECT oid::regclass FROM pg_class WHERE relname LIKE 'tmp\\_%'"
                             " AND relnamespace <> 'scratch'::regnamespace")) {
            if (written.insert(table).second) writer("INSERT INTO " + table + " VALUES (1)");
          }
          return written.size() == 4000;
        },
        absl::Minutes(5)));
  }
  EXPECT_EQ(run.Wait().status, 0);
  ASSERT_TRUE(Eventually([&] {
    return admin_.Int("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'writer'") ==
           0;
  }));

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  EXPECT_EQ(service.Ask({"list", "--state", "flagged", "--limit", "1"}).Int("total_size"), 4000);
}

TEST_F(IdlenessTest, DoctorWarnsOfAServerThatCanLoseCounts) {
  const bool sends_datagrams = admin_.Int("SHOW server_version_num") < 150000;
  const std::string report = Serve(kIdleBriefly).Cli({"doctor"}).out;
  EXPECT_EQ(::testing::Value(report, HasSubstr("can lose counts")), sends_datagrams) << report;
}

TEST_F(IdlenessTest, AfterAResetOfTheCountersEveryQuarantineStartsAgainJustOnce) {
  app_.Repeat(1, 200, "CREATE TABLE scratch.tmp_# ()");
  Serve(TmpRule("action: quarantine, keep_for: 1s") + kFewLocks + "survey_interval: 1s");
  Collect();
  server_.Connect("postgres")("SELECT pg_stat_reset()");

  EXPECT_TRUE(Eventually(
      [&] {
        Collect();
        return Ledger() == 200;
      },
      absl::Seconds(20)));
}

TEST_F(IdlenessTest, UseInQuarantineIsSeenWhateverRewritesTheFiles) {
  app_("CREATE TABLE tmp_truncated (a int); CREATE TABLE tmp_vacuumed (a int)");
  Serve(kQuarantineTmp + "survey_interval: 1h");
  Collect();
  const std::string truncated = PresentName("scratch.tmp_truncated");
  const std::string vacuumed = PresentName("scratch.tmp_vacuumed");
  service_.reset();
  {
    Sql writer = server_.Connect();
    writer(fmt::format("TRUNCATE {0}; INSERT INTO {0} VALUES (1); INSERT INTO {1} VALUES (1)",
                       truncated, vacuumed));
    writer("VACUUM FULL " + vacuumed);
  }
  AwaitReports("tmp\\_%", 2);

  Serve(kQuarantineTmp);
  EXPECT_EQ(StateOf(truncated), "TABLE_STATE_FLAGGED");
  EXPECT_EQ(StateOf(vacuumed), "TABLE_STATE_FLAGGED");
}

TEST_F(IdlenessTest, RenamingATableInQuarantineFlagsItForGood) {
  app_("CREATE TABLE tmp_1 ()");
  Serve(kQuarantineBriefly);
  Collect();
  admin_("ALTER TABLE " + PresentName("scratch.tmp_1") + " RENAME TO wanted");

  for (int run = 0; run < 3; ++run) EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  EXPECT_EQ(StateOf("scratch.tmp_1"), "TABLE_STATE_FLAGGED");
}

TEST_F(IdlenessTest, NothingIsIdleWhileAnyRoleWorksWithoutCounters) {
  admin_("ALTER ROLE app SET track_counts = off");
  app_("CREATE TABLE tmp_1 ()");
  Serve(kIdleBriefly);

  EXPECT_THAT(Why("scratch.tmp_1"), HasSubstr("track_counts"));
}

TEST_F(IdlenessTest, ASlowSurveyOfAnotherDatabaseIsNoOutageThatGivesLeasesGrace) {
  server_.CreateDatabase("slow");
  app_("CREATE TABLE leased ()");
  Service& service = Serve("databases: [app, slow]\nsurvey_interval: 1s\nlease_grace: 1h");
  Sql blocker = server_.Connect("postgres", "slow");
  ASSERT_TRUE(
      Eventually([&] { return !blocker.Text("SELECT to_regclass('tablegc.model')").empty(); }));
  blocker("BEGIN; LOCK tablegc.marks");
  ASSERT_TRUE(SomeSession("datname = 'slow' AND wait_event_type = 'Lock'"));
  const pid_t surveyor = static_cast<pid_t>(admin_.Int(
      "SELECT pid FROM pg_stat_activity WHERE datname = 'slow' AND wait_event_type = 'Lock'"));
  kill(surveyor, SIGSTOP);

  app_("SELECT tablegc.lease('leased', '2 seconds')");
  absl::SleepFor(absl::Seconds(13));
  const Json why = service.Ask({"why", "--database", "app", "scratch.leased"});
  kill(surveyor, SIGCONT);

  EXPECT_EQ(why.Text("table.reason"), "REASON_LEASE_ENDED");
}

}  // namespace
}  // namespace tablegc::testing
