// The main job, on a real server with stock lock settings.

#include "tests/server/fixture.h"
#include "tests/server/traffic.h"

namespace tablegc::testing {
namespace {

using CollectTest = ServerTest;

TEST_F(CollectTest, TwentyThousandMixedTablesGoAndNothingElseNotices) {
  app_.Repeat(
      1, 10'000,
      "CREATE TABLE scratch.tmp_bare_# (a int); CREATE TABLE scratch.tmp_typical_# " + kTypical);
  app_("CREATE TABLE scratch.kept (a int); CREATE TABLE public.tmp_elsewhere " + kTypical);
  Service& service = Serve(kDropTmp + "limits: {connections: 2}");
  Traffic traffic(server_, "INSERT INTO tmp_elsewhere DEFAULT VALUES; SELECT * FROM scratch.kept");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 20'000);

  EXPECT_THAT(traffic.Stop(), IsEmpty());
  EXPECT_THAT(Tables(), ElementsAre("kept"));
  EXPECT_THAT(Tables("public"), ElementsAre("tmp_elsewhere"));
  EXPECT_EQ(admin_.Int("SELECT count(DISTINCT relid) FROM tablegc.ledger"), 20'000);
  EXPECT_EQ(Ledger(), 20'000);
  EXPECT_EQ(service.Metric("tablegc_tables_dropped_total"), 20'000);
  EXPECT_LT(service.Metric("tablegc_batches_total"), 200);
  EXPECT_GT(service.Metric("tablegc_last_success_timestamp_seconds"), 0);
}

TEST_F(CollectTest, ManyIndexesExhaustTheLockTableForNobody) {
  app_.Repeat(1, 4200,
              "CREATE TABLE scratch.tmp_# (a int PRIMARY KEY, b int UNIQUE, c int UNIQUE)");
  app_.Repeat(1, 1500, "CREATE TABLE public.live_# ()");
  Service& service = Serve();
  std::string hungry = "LOCK live_1";
  for (int i = 2; i <= 1500; ++i) hungry += fmt::format(", live_{}", i);
  Traffic traffic(server_, "BEGIN; " + hungry + "; COMMIT");

  Collect();

  EXPECT_THAT(Tables(), IsEmpty());
  EXPECT_THAT(traffic.Stop(), IsEmpty());
  EXPECT_EQ(service.Metric(R"(tablegc_errors_total{database="app",kind="lock_table"})"), 0);
}

TEST_F(CollectTest, AViewThatFollowedARenameKeepsItsTable) {
  app_(
      "CREATE TABLE scratch.orders (a int); CREATE VIEW daily AS SELECT * FROM scratch.orders;"
      "ALTER TABLE scratch.orders RENAME TO orders__dbt_backup");
  Serve("rules: [{name: dbt, tables: '*__dbt_backup', older_than: 0s, action: drop}]");

  EXPECT_THAT(Collect(3).Text("runs.0.set_aside.0.explanation"),
              HasSubstr("view public.daily depends on it"));
  EXPECT_EQ(app_.Int("SELECT count(*) FROM daily"), 0);
}

TEST_F(CollectTest, OneReferencedTableStopsNoOther) {
  app_.Repeat(1, 1000, "CREATE TABLE scratch.tmp_# (a int PRIMARY KEY)");
  app_("CREATE TABLE live (a int REFERENCES scratch.tmp_500)");
  Serve();

  EXPECT_EQ(Collect(3).Int("runs.0.dropped_count"), 999);
  EXPECT_THAT(Tables(), ElementsAre("tmp_500"));
  EXPECT_THAT(Why("scratch.tmp_500"), HasSubstr("constraint live_a_fkey on table public.live"));
}

TEST_F(CollectTest, TheLongestNameWorksAndALongerOneIsRefused) {
  const std::string name = "tmp_" + std::string(53, 'x') + "äöü";
  ASSERT_EQ(name.size(), 63);
  app_("CREATE TABLE scratch." + name + kTypical);
  Service& service = Serve(kQuarantineTmp);

  const Ended longer = service.Cli({"hold", "scratch." + name + "é"});
  EXPECT_EQ(longer.status, 1);
  EXPECT_THAT(longer.err, HasSubstr("the server would cut that to \"" + name + "\""));

  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 1);
  service.Ask({"restore", "scratch." + name});
  service.Ask({"unhold", "scratch." + name});
  service.Ask({"register", "scratch." + name, "--ttl", "1h", "--action", "drop"});
  service.Ask({"release", "scratch." + name});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_THAT(service.Ask({"history"}).Each("entries", "table"),
              AllOf(SizeIs(5), Each("scratch.\"" + name + "\"")));
}

TEST_F(CollectTest, NamesAreCaseSensitiveAndNeverCode) {
  app_(
      R"(CREATE TABLE scratch."Foo2" (); CREATE TABLE scratch.foo2 ();)"
      R"(CREATE TABLE scratch."F""; DROP TABLE scratch.foo2; --" (); CREATE TABLE scratch."F\,{'}$1" ();)"
      "CREATE TABLE scratch.\"F\x1b[2J\n\" ()");
  Service& service = Serve("rules: [{name: upper, tables: 'F*', older_than: 0s, action: drop}]");

  EXPECT_THAT(service.Cli({"plan"}).out, AllOf(HasSubstr("\\x1b[2J"), Not(HasSubstr("\x1b"))));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 4);
  EXPECT_THAT(Tables(), ElementsAre("foo2"));
}

TEST_F(CollectTest, WithoutPrivilegesTheRunFailsAndGivesTheGrant) {
  admin_(
      "CREATE ROLE etl; GRANT ALL ON SCHEMA scratch TO etl; SET ROLE etl;"
      "CREATE TABLE scratch.tmp_1 (); CREATE TABLE scratch.tmp_2 (); RESET ROLE");
  Service& service = Serve();

  const std::string grant = admin_.Int("SHOW server_version_num") >= 160000
                                ? "GRANT etl TO gc WITH INHERIT TRUE;"
                                : "GRANT etl TO gc;";
  const Json result = Collect(1);
  EXPECT_EQ(result.Text("runs.0.state"), "RUN_STATE_FAILED");
  EXPECT_THAT(result.Text("runs.0.message"), HasSubstr(grant));
  EXPECT_EQ(service.Metric("tablegc_last_success_timestamp_seconds"), 0);
  EXPECT_THAT(service.Cli({"doctor"}).out, HasSubstr(grant));

  admin_(grant);
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 2);
}

TEST_F(CollectTest, NothingIsCreatedUnderAPublicationOfAllTablesUntilThatIsAcknowledged) {
  admin_("CREATE PUBLICATION everything FOR ALL TABLES");
  app_("CREATE TABLE scratch.tmp_1 ()");
  service_.emplace(Config(kDropTmp));

  const Ended refused = service_->Cli({"run", "--yes"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err,
              AllOf(HasSubstr("publication everything"), HasSubstr("acknowledge_publications")));
  EXPECT_EQ(admin_.Text("SELECT to_regnamespace('tablegc')"), "");

  service_->Reload(Config(kDropTmp + "acknowledge_publications: true"));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(CollectTest, ALeasedTableThatWasRenamedStays) {
  app_("CREATE TABLE scratch.tmp_x ()");
  Service& service = Serve();
  service.Ask({"register", "scratch.tmp_x", "--ttl", "1h", "--owner", "job"});
  app_("ALTER TABLE scratch.tmp_x RENAME TO orders");
  service.Ask({"release", "--owner", "job"});

  Collect();

  EXPECT_THAT(Tables(), ElementsAre("orders"));
  EXPECT_EQ(StateOf("scratch.orders"), "TABLE_STATE_FLAGGED");
}

TEST_F(CollectTest, TheServersDefaultsChangeNothing) {
  app_.Repeat(1, 30, "CREATE TABLE scratch.tmp_# " + kTypical);
  app_(
      "CREATE TABLE public.pg_class (); CREATE FUNCTION public.pg_get_userbyid(oid) RETURNS name"
      " LANGUAGE sql AS 'SELECT (1/0)::text::name'");
  for (const char* setting :
       {"search_path = public, pg_catalog", "default_transaction_isolation = serializable",
        "statement_timeout = 500", "datestyle = 'German'", "timezone = 'Asia/Kathmandu'",
        "intervalstyle = 'sql_standard'", "standard_conforming_strings = off",
        "extra_float_digits = -10"}) {
    admin_(fmt::format("ALTER ROLE gc SET {}", setting));
  }
  Serve().Ask({"register", "scratch.tmp_1", "--ttl", "90m"});

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 29);
  EXPECT_EQ(service_->Ask({"why", "scratch.tmp_1"}).Text("table.lease.ttl"), "5400s");
}

TEST_F(CollectTest, APlanShowsItsBatchesAndWritesNothing) {
  Service& service = Serve();
  app_.Repeat(1, 1000, "CREATE TABLE scratch.tmp_# " + kTypical);
  app_(
      "INSERT INTO scratch.tmp_1 (note) SELECT repeat('x', 1000) FROM generate_series(1, 5000); "
      "ANALYZE scratch.tmp_1");
  const int64_t transaction = admin_.Int("SELECT txid_current()");

  const Json plan = service.Ask({"plan"});

  EXPECT_EQ(admin_.Int("SELECT txid_current()"), transaction + 1);
  EXPECT_EQ(plan.Int("plans.0.drop_count"), 1000);
  EXPECT_GT(plan.Int("plans.0.size_bytes"), 5'000'000);
  EXPECT_THAT(plan.Text("plans.0.batches.0.limit"),
              ::testing::AnyOf("BATCH_LIMIT_LOCK_BUDGET", "BATCH_LIMIT_SCAN_SHARE"));
  EXPECT_LE(plan.Int("plans.0.batches.0.lock_count"), plan.Int("plans.0.lock_budget"));
  EXPECT_GT(plan.Seconds("plans.0.replay_duration"), 0);
  EXPECT_EQ(service.Cli({"run"}).status, 2);  // No terminal, and no --yes.
  EXPECT_THAT(Tables(), SizeIs(1000));
}

TEST_F(CollectTest, TheModelOutlivesARestartButNotAChangeOfSettings) {
  Serve();
  EXPECT_THAT(Tables("tablegc"), Not(Contains(HasSubstr("probe"))));
  app_.Repeat(1, 50, "CREATE TABLE scratch.tmp_# ()");
  const int64_t probes = service_->Ask({"model"}).Int("sample_count");
  Collect();
  const Json learned = service_->Ask({"model"});
  EXPECT_EQ(learned.Int("sample_count"), probes + 1);

  EXPECT_EQ(Serve().Ask({"model"}).Each("coefficients", "value"),
            learned.Each("coefficients", "value"));

  service_.reset();
  admin_("ALTER SYSTEM SET shared_buffers = '64MB'");
  server_.Stop();
  server_.Start();
  service_.emplace(Config(kDropTmp));
  service_->AwaitCalibration();
  // The only samples are those of the new calibration's probes.
  EXPECT_LE(service_->Ask({"model"}).Int("sample_count"), 9);
  EXPECT_EQ(service_->Ask({"model"}).Int("shared_buffers_bytes"), 64 << 20);
}

}  // namespace
}  // namespace tablegc::testing
