// Real streaming standbys and logical slots.

#include <csignal>
#include <list>

#include "tests/server/fixture.h"

namespace tablegc::testing {
namespace {

class StandbyTest : public ServerTest {
 protected:
  StandbyTest() : ServerTest("wal_level = logical") {}

  Sql StartStandby(const std::string& settings = "") {
    standby_.emplace(server_, "replica", settings);
    CatchUp();
    return standby_->Connect("postgres");
  }

  void CatchUp() {
    const std::string position = admin_.Text("SELECT pg_current_wal_flush_lsn()");
    ASSERT_TRUE(Eventually([&] {
      return admin_.Int("SELECT count(*) FROM pg_stat_replication WHERE replay_lsn >= '" +
                        position + "'") > 0;
    }));
  }

  // Prepares a run with so many slow, small batches that replication lag shows before the run is
  // over.
  void PrepareSlowRun() {
    app_.Repeat(1, 1000, "CREATE TABLE scratch.tmp_# ()");
    Serve(kDropTmp + "limits: {max_replica_lag: 1s, lock_share: 0.02}");
    OnEachDrop("PERFORM pg_sleep(0.1);");
  }

  std::optional<PostgresServer> standby_;
};

TEST_F(StandbyTest, TheCollectorWaitsForAStandbyThatHasFallenBehind) {
  PrepareSlowRun();
  Sql standby = StartStandby();
  standby("SELECT pg_wal_replay_pause()");
  Process run(CollectCommand());

  ASSERT_TRUE(RunWaitsFor("standby replica is"));
  EXPECT_THAT(Tables(), Not(IsEmpty()));
  EXPECT_EQ(service_->Metric(R"(tablegc_throttled{cause="replica_lag")"), 1);
  standby("SELECT pg_wal_replay_resume()");

  EXPECT_EQ(run.Wait().status, 0);
  CatchUp();
  EXPECT_EQ(standby.Int("SELECT count(*) FROM pg_tables WHERE schemaname = 'scratch'"), 0);
}

TEST_F(StandbyTest, TheCollectorKeepsToThePaceOfALogicalSlot) {
  PrepareSlowRun();
  admin_("SELECT pg_create_logical_replication_slot('cdc', 'test_decoding')");
  Process decoder({{PostgresProgram("pg_recvlogical"), "-d", server_.Conninfo("postgres"), "-S",
                    "cdc", "--start", "-f", "-", "-s", "1", "-F", "1"}});
  ASSERT_TRUE(
      Eventually([&] { return admin_.Text("SELECT active FROM pg_replication_slots") == "t"; }));
  decoder.Signal(SIGSTOP);
  Process run(CollectCommand());

  ASSERT_TRUE(RunWaitsFor("logical slot cdc"));
  EXPECT_THAT(Tables(), Not(IsEmpty()));
  decoder.Signal(SIGCONT);

  EXPECT_EQ(run.Wait().status, 0);
  const std::string position = admin_.Text("SELECT pg_current_wal_flush_lsn()");
  EXPECT_TRUE(Eventually([&] {
    return admin_.Text("SELECT confirmed_flush_lsn >= '" + position +
                       "' FROM pg_replication_slots") == "t";
  }));
}

TEST_F(StandbyTest, AStalledSynchronousStandbyPilesUpNoLocks) {
  PrepareSlowRun();
  Sql standby = StartStandby();
  server_.Set("synchronous_standby_names", "replica");
  service_->Reload(Config(kDropTmp + "limits: {lock_share: 0.02}"));
  const pid_t receiver = static_cast<pid_t>(standby.Int("SELECT pid FROM pg_stat_wal_receiver"));
  kill(receiver, SIGSTOP);
  Process run(CollectCommand());

  EXPECT_TRUE(RunWaitsFor("synchronous standby"));
  // A batch that started before the wait may still be under way, but it must end without the
  // standby.
  EXPECT_TRUE(Eventually([&] {
    return admin_.Int("SELECT count(*) FROM pg_locks WHERE mode = 'AccessExclusiveLock'") == 0;
  }));
  EXPECT_THAT(Tables(), Not(IsEmpty()));
  kill(receiver, SIGCONT);

  EXPECT_EQ(run.Wait().status, 0);
}

TEST_F(StandbyTest, OnAStandbyTheServiceWaitsAndTakesOverOnPromotion) {
  app_("CREATE TABLE scratch.tmp_1 (); CREATE TABLE scratch.tmp_held ()");
  Serve().Ask({"hold", "scratch.tmp_held"});
  service_.reset();
  Sql standby = StartStandby();
  const Service sidecar("managed_schemas: scratch\ninterval: 1s\npostgres: " +
                        standby_->Conninfo() + "\n" + kDropTmp);
  EXPECT_EQ(sidecar.Ask({"status"}).Text("databases.0.state"), "DATABASE_STATE_STANDBY");

  standby("SELECT pg_promote()");

  EXPECT_TRUE(
      Eventually([&] { return standby.Text("SELECT to_regclass('scratch.tmp_1')").empty(); }));
  EXPECT_EQ(standby.Text("SELECT to_regclass('scratch.tmp_held')"), "scratch.tmp_held");
}

TEST_F(StandbyTest, BatchesStayWithinANamedStandbysLockTable) {
  app_.Repeat(1, 1000, "CREATE TABLE scratch.tmp_# ()");
  Sql standby = StartStandby();
  standby("SELECT count(pg_advisory_lock(i)) FROM generate_series(1, 7000) i");
  const int64_t capacity = 2 * Serve().Ask({"plan"}).Int("plans.0.lock_budget");

  Serve(kDropTmp + "standbys: " + standby_->Conninfo());

  EXPECT_NEAR(service_->Ask({"plan"}).Int("plans.0.lock_budget"), (capacity - 7000) / 2.0, 100);
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1000);
  CatchUp();
}

TEST_F(StandbyTest, ReadsOnANamedStandbyCountAsUseAndItsSilenceAsUnknown) {
  app_("CREATE TABLE scratch.tmp_read (a int); CREATE TABLE scratch.tmp_idle (a int)");
  StartStandby();
  Serve(
      "rules: [{name: idle, tables: 'tmp_*', idle_for: 1s, action: drop}]\nsurvey_interval: "
      "1h\nstandbys: " +
      standby_->Conninfo());
  standby_->Connect()("SELECT FROM scratch.tmp_read");

  EXPECT_TRUE(Eventually([&] {
    return StateOf("scratch.tmp_idle") == "TABLE_STATE_DUE" &&
           StateOf("scratch.tmp_read") == "TABLE_STATE_KEPT";
  }));
  standby_->Stop();
  EXPECT_THAT(Why("scratch.tmp_idle"), HasSubstr("its use is unknown"));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
}

// docs/operations.md states these findings.
TEST_F(StandbyTest, ADropCancelsOnlyTheStandbyQueriesThatHoldWhatItLocks) {
  app_(
      "CREATE TABLE target (id int PRIMARY KEY); CREATE TABLE unrelated ();"
      "CREATE TABLE scratch.tmp_1 (); CREATE TABLE scratch.tmp_2 (a int REFERENCES target)");
  Serve();
  StartStandby("max_standby_streaming_delay = 100ms\nhot_standby_feedback = on");
  const auto reading = [&](const std::string& table) {
    Sql session = standby_->Connect();
    session("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM " + table);
    return session;
  };
  Sql of_garbage = reading("scratch.tmp_1");
  Sql of_target = reading("target");
  Sql of_unrelated = reading("unrelated");
  ASSERT_TRUE(Eventually(
      [&] { return !admin_.Text("SELECT backend_xmin FROM pg_stat_replication").empty(); }));

  Collect();
  CatchUp();

  EXPECT_FALSE(of_garbage.Try("SELECT").ok());
  EXPECT_FALSE(of_target.Try("SELECT").ok());
  EXPECT_EQ(of_unrelated.Try("SELECT"), absl::OkStatus());
}

TEST_F(StandbyTest, WithoutFeedbackTheCatalogVacuumCancelsOldStandbyQueries) {
  app_("CREATE TABLE unrelated (); CREATE TABLE scratch.tmp_1 ()");
  Service& service = Serve(kDropTmp + "limits: {vacuum_after_tables: 1}");
  Sql report = StartStandby("max_standby_streaming_delay = 100ms");
  report("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM unrelated");

  Collect();
  ASSERT_TRUE(
      Eventually([&] { return service.log().find("vacuumed the catalogs") != std::string::npos; }));
  admin_("CHECKPOINT");
  CatchUp();

  EXPECT_FALSE(report.Try("SELECT").ok());
}

TEST_F(StandbyTest, WhileAStandbyStallsTheWritesReadsAnswerAndTheApplicationDoesNotWait) {
  app_(
      "CREATE TABLE live (a int) PARTITION BY LIST (a); CREATE TABLE rest PARTITION OF live "
      "DEFAULT;"
      "CREATE TABLE scratch.tmp_part PARTITION OF live FOR VALUES IN (1)");
  app_.Repeat(1, 5, "CREATE TABLE scratch.t# ()");
  Service& service = Serve(kQuarantineTmp);
  Collect();
  Sql standby = StartStandby();
  server_.Set("synchronous_standby_names", "replica");
  const pid_t receiver = static_cast<pid_t>(standby.Int("SELECT pid FROM pg_stat_wal_receiver"));

  const std::vector<std::vector<Service::Arguments>> scenes = {{{"restore", "scratch.tmp_part"}},
                                                               {{"hold", "scratch.t1"},
                                                                {"hold", "scratch.t2"},
                                                                {"hold", "scratch.t3"},
                                                                {"hold", "scratch.t4"},
                                                                {"hold", "scratch.t5"}},
                                                               {{"pause"}}};
  for (const auto& commands : scenes) {
    SCOPED_TRACE(commands.front().front());
    kill(receiver, SIGSTOP);
    std::list<Process> writers;
    for (const Service::Arguments& command : commands)
      writers.emplace_back(service.CliCommand(command));
    EXPECT_TRUE(SomeSession("wait_event = 'SyncRep' AND query_start < now() - interval '1 s'"));

    for (const Service::Arguments& read :
         {Service::Arguments{"status"}, {"why", "scratch.t1"}, {"plan"}}) {
      EXPECT_THAT(service.Cli(read).out, HasSubstr("synchronous standby (replica)"))
          << read.front();
    }
    EXPECT_EQ(app_.Try("SET lock_timeout = '100ms'; TABLE live"), absl::OkStatus());
    for (Process& writer : writers) EXPECT_TRUE(writer.Running());
    kill(receiver, SIGCONT);
    for (Process& writer : writers) EXPECT_EQ(writer.Wait().status, 0);
  }
}

TEST_F(StandbyTest, ALockOnTheControlRowStopsNoRead) {
  app_("CREATE TABLE scratch.t ()");
  Serve();
  admin_("BEGIN; SELECT FROM tablegc.control FOR UPDATE");

  service_.emplace(Config(kDropTmp));
  EXPECT_EQ(StateOf("scratch.t"), "TABLE_STATE_KEPT");
  service_->Ask({"list"});
}

TEST_F(StandbyTest, AFailoverNeverReusesTheIdOfARunThatItHasLost) {
  Serve();
  Sql standby = StartStandby();
  standby("SELECT pg_promote()");
  // Use more run ids than the 32 values that a sequence writes to the WAL in advance.
  int64_t lost = 0;
  for (int i = 0; i < 40; ++i) lost = Collect().Int("runs.0.id");

  const Service promoted("managed_schemas: scratch\npostgres: " + standby_->Conninfo());
  EXPECT_GT(promoted.Ask({"run", "--yes"}).Int("runs.0.id"), lost);
}

}  // namespace
}  // namespace tablegc::testing
