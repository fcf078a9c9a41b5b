// The life of the service and of its runs, and the operator's controls.

#include <csignal>

#include "absl/time/clock.h"
#include "client/client.h"
#include "tests/server/fixture.h"

namespace tablegc::testing {
namespace {

class ServiceTest : public ServerTest {
 protected:
  // Starts a run that drops tmp_2 and then waits for tmp_1. Returns the session that locks tmp_1.
  Sql StartStuckRun(std::optional<Process>& run) {
    app_("CREATE TABLE scratch.tmp_1 (); CREATE TABLE scratch.tmp_2 ()");
    Serve(kDropTmp + "limits: {retry_for: 5m}");
    Sql reader = Holding("SELECT FROM scratch.tmp_1");
    run.emplace(CollectCommand());
    EXPECT_TRUE(Eventually([&] { return Tables().size() == 1; }));
    return reader;
  }
};

TEST_F(ServiceTest, ARepeatedRequestIdStartsNoSecondRun) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  Service& service = Serve();
  EXPECT_EQ(service.Ask({"run", "--yes", "--request-id", "nightly"}).Int("runs.0.id"), 1);
  app_("CREATE TABLE scratch.tmp_2 ()");

  EXPECT_EQ(Serve().Ask({"run", "--yes", "--request-id", "nightly"}).Int("runs.0.id"), 1);
  EXPECT_THAT(Tables(), ElementsAre("tmp_2"));
}

TEST_F(ServiceTest, ARunOutlivesItsCallerAndAnotherInstanceCanCancelIt) {
  std::optional<Process> run;
  const Sql reader = StartStuckRun(run);
  run.reset();
  const Service other(Config(kDropTmp));
  EXPECT_EQ(other.Ask({"runs", "list"}).Text("runs.0.state"), "RUN_STATE_RUNNING");

  other.Cli({"runs", "cancel", "1"});

  EXPECT_EQ(service_->Ask({"runs", "list"}).Text("runs.0.state"), "RUN_STATE_CANCELLED");
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
}

TEST_F(ServiceTest, ARunLeftByACrashBlocksNothingAndIsMarkedInterrupted) {
  std::optional<Process> run;
  Sql reader = StartStuckRun(run);
  service_->process().Signal(SIGKILL);
  const Ended client = run->Wait();
  EXPECT_EQ(client.status, 1);
  EXPECT_THAT(client.out + client.err, HasSubstr("run 1"));
  reader("COMMIT");

  service_->Start();

  const Json runs = service_->Ask({"runs", "list"});
  EXPECT_EQ(runs.Text("runs.0.state"), "RUN_STATE_INTERRUPTED");
  EXPECT_EQ(runs.Int("runs.0.dropped_count"), 1);
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(ServiceTest, SigtermEndsTheRunOnRecordAndExitsCleanly) {
  std::optional<Process> run;
  const Sql reader = StartStuckRun(run);

  service_->process().Signal(SIGTERM);

  EXPECT_EQ(service_->process().Wait().status, 0);
  EXPECT_EQ(admin_.Text("SELECT state FROM tablegc.runs"), "interrupted");
}

TEST_F(ServiceTest, TwoInstancesDropEachTableOnce) {
  app_.Repeat(1, 4000, "CREATE TABLE scratch.tmp_# (a int)");
  Serve();
  const Service other(Config(kDropTmp));
  Process first(CollectCommand());
  const Json by_other = other.Ask({"run", "--yes"});
  const Json by_first(first.Wait().out);

  EXPECT_GT(by_first.Int("runs.0.planned_count") + by_other.Int("runs.0.planned_count"), 4000)
      << "no table was in both plans";
  EXPECT_EQ(by_first.Int("runs.0.dropped_count") + by_other.Int("runs.0.dropped_count"), 4000);
  EXPECT_EQ(Ledger(), 4000);
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(ServiceTest, IntervalCollectsEveryDatabaseWithinTheConnectionLimit) {
  std::vector<std::string> databases = {"app", "second", "third"};
  for (const std::string& name : databases) {
    if (name != "app") server_.CreateDatabase(name);
    server_.Connect("app", name).Repeat(1, 300, "CREATE TABLE scratch.tmp_# ()");
  }
  service_.emplace(Config(kDropTmp + "databases: [app, second, third]\ninterval: 1s\nlimits: "
                                     "{connections: 2, total_connections: 2}"));

  for (const std::string& name : databases) {
    Sql sql = server_.Connect("app", name);
    EXPECT_TRUE(Eventually([&] {
      return sql.Int("SELECT count(*) FROM pg_tables WHERE schemaname = 'scratch'") == 0;
    }));
  }
  EXPECT_TRUE(Eventually(
      [&] { return admin_.Int("SELECT count(*) FROM pg_stat_activity WHERE usename = 'gc'") <= 2; },
      absl::Seconds(5)));
  EXPECT_EQ(service_->Ask({"plan"}).Each("plans", "database"), databases);
  EXPECT_THAT(service_->Cli({"list"}).err, HasSubstr("name one of: app, second, third"));
}

TEST_F(ServiceTest, AskingForNamesConnectsToNoDatabase) {
  service_.emplace(Config(kDropTmp + "survey_interval: 1h"));
  service_->AwaitCalibration();
  server_.Stop();
  const std::string ready = R"(tablegc_database_state{database="app",state="ready"})";
  const client::Client client(service_->address());
  v1::GetStatusRequest request;

  request.set_names_only(true);
  EXPECT_EQ(client.GetStatus(request).value().databases(0).name(), "app");
  EXPECT_EQ(service_->Metric(ready), 1);

  request.set_names_only(false);
  EXPECT_EQ(client.GetStatus(request).value().databases(0).state(), v1::DATABASE_STATE_UNAVAILABLE);
  EXPECT_EQ(service_->Metric(ready), 0);
  server_.Start();
}

TEST_F(ServiceTest, AnAbsentServerIsWaitedOutEvenInMidRun) {
  app_.Repeat(1, 3000, "CREATE TABLE scratch.tmp_# " + kTypical);
  server_.Stop();
  service_.emplace(Config(kDropTmp + "limits: {retry_for: 5m}"));
  EXPECT_TRUE(Eventually([&] {
    return service_->Metric(R"(tablegc_database_state{database="app",state="unavailable"})") == 1;
  }));
  server_.Start();
  // This session's lock prevents the run from finishing before the crash.
  const Sql reader = Holding("SELECT FROM scratch.tmp_3000");
  Process run(CollectCommand());
  ASSERT_TRUE(Eventually([&] { return service_->Metric("tablegc_batches_total") > 0; }));

  server_.Crash();
  server_.Start();

  EXPECT_EQ(Json(run.Wait().out).Int("runs.0.dropped_count"), 3000);
  admin_ = server_.Connect("postgres");
  EXPECT_EQ(Ledger(), 3000);
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(ServiceTest, WrongCredentialsAreNamedButNeverPrinted) {
  admin_("ALTER ROLE gc PASSWORD 'right'");
  admin_(
      "COPY (VALUES ('host all gc 127.0.0.1/32 md5'), ('host all all 127.0.0.1/32 trust')) TO '" +
      server_.data() + "/pg_hba.conf'");
  server_.Set("work_mem", "5MB");  // Waits for the reload.
  const Service service("managed_schemas: scratch\npostgres: " + server_.Conninfo() +
                        " password=hunter2");

  const Ended status = service.Cli({"status"});

  EXPECT_EQ(status.status, 1);
  EXPECT_THAT(status.out + status.err, HasSubstr("password authentication failed"));
  EXPECT_THAT(
      status.out + status.err + service.Cli({"doctor"}).out + service.Scrape() + service.log(),
      Not(HasSubstr("hunter2")));
}

TEST_F(ServiceTest, ANewerOrUntrustedSchemaIsRefusedUntouched) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  Serve();
  admin_("INSERT INTO tablegc.migrations VALUES (999)");
  service_.emplace(Config(kDropTmp));
  EXPECT_THAT(service_->Cli({"run", "--yes"}).err, HasSubstr("version 999"));

  admin_("CREATE ROLE mallory; ALTER SCHEMA tablegc OWNER TO mallory");
  EXPECT_THAT(service_->Cli({"run", "--yes"}).err, HasSubstr("belongs to role mallory"));
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
}

TEST_F(ServiceTest, ASchemaThatVanishesWithItsHoldsIsNotReplacedByAnEmptyOne) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  Service& service = Serve(kDropTmp + "survey_interval: 100ms");
  service.Ask({"hold", "scratch.tmp_1"});
  ASSERT_TRUE(Eventually([&] { return admin_.Try("DROP SCHEMA tablegc CASCADE").ok(); }));
  ASSERT_TRUE(Eventually([&] { return service.log().find("has vanished") != std::string::npos; }));

  EXPECT_EQ(service.Cli({"run", "--yes"}).status, 1);
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
}

TEST_F(ServiceTest, APauseIsDurableAndSuspendsTheRunUnderWay) {
  std::optional<Process> run;
  Sql reader = StartStuckRun(run);
  service_->Ask({"pause", "--note", "incident"});
  ASSERT_TRUE(RunWaitsFor("incident"));
  reader("COMMIT");
  // The run reads the pause's note before each attempt at a batch. So once the run shows the second
  // new note, it has been through a whole step in which only the pause prevented the drop.
  for (const std::string note : {"the reader has left", "still not over"}) {
    service_->Ask({"pause", "--note", note});
    ASSERT_TRUE(RunWaitsFor(note));
  }
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
  service_->Ask({"resume"});
  EXPECT_EQ(run->Wait().status, 0);

  service_->Ask({"pause"});
  app_("CREATE TABLE scratch.tmp_3 ()");
  Serve();
  EXPECT_THAT(Collect(3).Text("runs.0.message"), HasSubstr("paused"));
  EXPECT_THAT(Tables(), ElementsAre("tmp_3"));
}

TEST_F(ServiceTest, ASizeIsMeasuredOrMarkedAsAnEstimate) {
  app_("CREATE TABLE scratch.kept AS SELECT generate_series(1, 10000)");
  EXPECT_GT(Serve().Ask({"why", "scratch.kept"}).Int("table.size_bytes"), 300'000);
  EXPECT_THAT(service_->Cli({"list"}).out, AllOf(HasSubstr(" ?\n"), Not(HasSubstr("0 B"))));
}

TEST_F(ServiceTest, ItCanStartPaused) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  service_.emplace(Config(kDropTmp + "start_paused: true"));
  EXPECT_THAT(Collect(3).Text("runs.0.message"), HasSubstr("started paused"));

  service_->Ask({"resume"});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(ServiceTest, APauseThatARestoreRollsBackIsPutInPlaceAgain) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  service_.emplace(Config(kDropTmp + "start_paused: true"));
  service_->Ask({"status"});

  admin_("UPDATE tablegc.control SET paused = false, alive_at = now() - interval '1 hour'");

  EXPECT_THAT(Collect(3).Text("runs.0.message"), HasSubstr("back in time"));
}

TEST_F(ServiceTest, RunsKeepToTheWindowInItsTimeZone) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  const auto window = [](int from_hours, int to_hours) {
    const auto local = [](int hours) {
      return absl::FormatTime("%H:%M", absl::Now() + absl::Hours(hours),
                              absl::FixedTimeZone(9 * 3600));
    };
    return fmt::format("{}windows: [{{from: '{}', to: '{}', time_zone: Asia/Tokyo}}]", kDropTmp,
                       local(from_hours), local(to_hours));
  };
  service_.emplace(Config(window(1, 23)));
  EXPECT_THAT(Collect(3).Text("runs.0.message"), HasSubstr("window"));

  service_->Reload(Config(window(-1, 1)));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(ServiceTest, ARunStopsAtItsLimitInTablesOrTime) {
  app_.Repeat(1, 30, "CREATE TABLE scratch.tmp_# ()");
  Service& service = Serve(kDropTmp + "limits: {stop_after_tables: 20, retry_for: 5m}");
  EXPECT_EQ(service.Ask({"run", "--yes", "--max-tables", "7"}, 3).Int("runs.0.dropped_count"), 7);
  EXPECT_EQ(Collect(3).Int("runs.0.dropped_count"), 20);

  const Sql reader = Holding("SELECT FROM scratch.tmp_30");
  EXPECT_THAT(service.Ask({"run", "--yes", "--max-time", "2s"}, 3).Text("runs.0.message"),
              HasSubstr("time limit of 2 seconds"));
}

TEST_F(ServiceTest, ThePlanSpellsOutAUnitAndTheBreakerStopsTheSlip) {
  app_.Repeat(1, 10, "CREATE TABLE scratch.tmp_20200101_# ()");
  const std::string rule =
      "rules: [{name: slip, tables: 'tmp_*', older_than: 1m, date_format: '%Y%m%d', action: "
      "drop}]\n";
  Service& service = Serve(rule);
  EXPECT_THAT(service.Cli({"plan"}).out, HasSubstr("older than 1 minute"));
  EXPECT_THAT(service.Cli({"doctor"}).out, HasSubstr("the breaker is off"));

  for (const char* breaker : {"max_tables_per_run: 9", "max_share_per_run: 50%"}) {
    service.Reload(Config(fmt::format("{}limits: {{{}}}", rule, breaker)));
    const Ended tripped = service.Cli({"run", "--yes"});
    EXPECT_EQ(tripped.status, 1);
    EXPECT_THAT(tripped.err, HasSubstr("--approve"));
    EXPECT_THAT(Tables(), SizeIs(10));
  }
  EXPECT_EQ(service.Ask({"run", "--yes", "--approve"}).Int("runs.0.dropped_count"), 10);
}

TEST_F(ServiceTest, AReloadKeepsTheOldRulesIfTheNewOnesAreBad) {
  app_("CREATE TABLE scratch.tmp_1 (); CREATE TABLE scratch.old_1 ()");
  Service& service = Serve();
  service.Reload(Config("rules: [{name: old, tables: 'old_*', older_than: 7, action: drop}]"));
  Collect();
  EXPECT_THAT(Tables(), ElementsAre("old_1"));

  service.Reload(Config("rules: [{name: old, tables: 'old_*', older_than: 0s, action: drop}]"));
  Collect();
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(ServiceTest, ThroughPgBouncerTheResultsAreTheSameAndNothingIsLeftOnTheConnection) {
  const TempDir files;
  GiveToUnprivileged(files.path());
  const int port = FreePort();
  const std::string ini =
      files.Write("pgbouncer.ini",
                  fmt::format("[databases]\napp = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr "
                              "= 127.0.0.1\nlisten_port = {}\n"
                              "unix_socket_dir =\nauth_type = trust\nauth_file = {}\npool_mode = "
                              "transaction\ndefault_pool_size = 1\n",
                              server_.port(), port, files.Write("users", R"("gc" "")")));
  const Process pgbouncer({{"/usr/sbin/pgbouncer", ini}, "", true});
  const std::string pooled = fmt::format("host=127.0.0.1 port={} user=gc dbname=app", port);
  app_.Repeat(1, 1000, "CREATE TABLE scratch.tmp_# " + kTypical);
  service_.emplace("managed_schemas: scratch\npostgres: " + pooled +
                   "\nlimits: {connections: 2}\n" + kDropTmp);
  service_->Ask({"hold", "scratch.tmp_7"});
  service_->AwaitCalibration();

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 999);

  EXPECT_THAT(Tables(), ElementsAre("tmp_7"));
  Sql next(pooled, /*quiet=*/false);
  EXPECT_THAT(next.Column("SELECT name FROM pg_settings WHERE source = 'session' AND name NOT IN "
                          "('application_name', 'client_encoding')"),
              IsEmpty());
  EXPECT_EQ(next.Int("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"), 0);
  EXPECT_EQ(next.Int("SELECT count(*) FROM pg_prepared_statements"), 0);
}

TEST_F(ServiceTest, BloatAndWhatPinsItAreVisibleAndALargeRunVacuums) {
  app_.Repeat(1, 1500, "CREATE TABLE scratch.tmp_# " + kTypical);
  Service& service = Serve();
  Sql report = server_.Connect();
  report("SET application_name = monthly_report; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT");
  Collect();
  EXPECT_TRUE(
      Eventually([&] { return service.log().find("vacuumed the catalogs") != std::string::npos; }));

  EXPECT_TRUE(Eventually([&] {
    return ::testing::Value(service.Cli({"doctor"}).out,
                            AllOf(HasSubstr("monthly_report"), HasSubstr("VACUUM (")));
  }));
  EXPECT_GT(service.Metric("tablegc_oldest_snapshot_transactions"), 0);
  EXPECT_GT(service.Metric(R"(tablegc_catalog_bytes{catalog="pg_attribute")"), 1'000'000);
  EXPECT_TRUE(Eventually(
      [&] { return admin_.Int("SELECT pg_stat_get_vacuum_count('pg_attribute'::regclass)") > 0; }));
}

}  // namespace
}  // namespace tablegc::testing
