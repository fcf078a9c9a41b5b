// Which tables are obsolete: leases from SQL, marks through restores, ages and idleness.

#include <filesystem>

#include "absl/time/clock.h"
#include "tests/server/fixture.h"
#include "tests/server/upgrade.h"

namespace tablegc::testing {
namespace {

class EvidenceTest : public ServerTest {
 protected:
  // Sets up a hold, a lease, and two marks whose tables have since been replaced by new tables with
  // the same names.
  void MarkSomeTables() {
    app_(
        "SET search_path = scratch; CREATE TABLE tmp_before (); CREATE TABLE leased ();"
        "CREATE TABLE tmp_reborn (); CREATE TABLE reborn ()");
    Service& service = Serve(kDropTmp + "survey_interval: 1h");
    service.Ask({"hold", "scratch.tmp_before", "scratch.tmp_reborn"});
    service.Ask({"register", "scratch.leased", "scratch.reborn", "--ttl", "1h", "--owner", "job"});
    service_.reset();
    app_(
        "ALTER TABLE tmp_before RENAME TO tmp_held; DROP TABLE tmp_reborn, reborn;"
        "CREATE TABLE tmp_reborn (); CREATE TABLE reborn ()");
  }

  static void ExpectMarksFollowed(const PostgresServer& server) {
    const Service service("managed_schemas: scratch\npostgres: " + server.Conninfo() + "\n" +
                          kDropTmp);
    EXPECT_EQ(service.Ask({"renew", "--owner", "job"}).Int("table_count"), 1);
    service.Ask({"release", "--owner", "job"});
    service.Ask({"run", "--yes"});
    EXPECT_THAT(server.Connect().Column(
                    "SELECT tablename FROM pg_tables WHERE schemaname = 'scratch' ORDER BY 1"),
                ElementsAre("reborn", "tmp_held"));
  }

  std::string Evidence(const std::string& table) {
    return service_->Ask({"why", table}).Text("table.age_evidence");
  }
};

TEST_F(EvidenceTest, ALeaseFromSqlCommitsOrVanishesWithItsTable) {
  Service& service = Serve("");
  app_(
      "BEGIN; CREATE TABLE scratch.undone (); SELECT tablegc.lease('scratch.undone', '1 ms'); "
      "ROLLBACK");
  app_(
      "BEGIN; SET LOCAL search_path = scratch; CREATE TABLE brief (); SELECT "
      "tablegc.lease('brief', '1 ms'); COMMIT");
  app_(
      "CREATE SCHEMA job_7; CREATE TABLE job_7.t (); SELECT tablegc.lease('job_7.t', '2 hours', "
      "'job-7', '1 day')");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_EQ(service.Ask({"release", "--owner", "job-7"}).Int("table_count"), 1);
  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 1);
}

TEST_F(EvidenceTest, TheLeaseFunctionGivesNoOtherPower) {
  admin_("CREATE ROLE reader LOGIN");
  app_(
      "CREATE TABLE scratch.t (); CREATE TABLE public.outside (); CREATE SCHEMA jobx; CREATE TABLE "
      "jobx.t ();"
      "CREATE VIEW scratch.v AS SELECT; GRANT USAGE ON SCHEMA scratch TO reader; GRANT ALL ON "
      "scratch.t TO reader");
  Serve("").Ask({"hold", "scratch.t"});
  Sql reader = server_.Connect("reader");
  const auto error = [](Sql& sql, const std::string& statement) {
    return sql.Try(statement).ToString();
  };

  EXPECT_THAT(error(reader, "SELECT tablegc.lease('scratch.t', '1 ms')"),
              HasSubstr("only the owner"));
  EXPECT_THAT(error(reader, "SELECT tablegc.record_lease('scratch.t', '1 ms', NULL, NULL)"),
              HasSubstr("only the owner"));
  EXPECT_THAT(error(admin_, "SET LOCAL ROLE reader; SELECT tablegc.lease('scratch.t', '1 ms')"),
              HasSubstr("only the owner"));
  EXPECT_THAT(error(reader, "DELETE FROM tablegc.marks"), HasSubstr("permission denied"));
  EXPECT_THAT(error(reader, "SELECT FROM tablegc.ledger"), HasSubstr("permission denied"));
  EXPECT_THAT(error(app_, "SELECT tablegc.lease('public.outside', '1 ms')"),
              HasSubstr("outside managed_schemas"));
  EXPECT_THAT(error(app_, "SELECT tablegc.lease('jobx.t', '1 ms')"),
              HasSubstr("outside managed_schemas"));
  EXPECT_THAT(error(app_, "CREATE SEQUENCE scratch.s; SELECT tablegc.lease('scratch.s', '1 ms')"),
              HasSubstr("not a table"));
  EXPECT_THAT(error(app_, "SELECT tablegc.lease('scratch.t', NULL)"),
              HasSubstr("ttl must be positive"));

  app_("SELECT tablegc.lease('scratch.t', '1 ms')");
  EXPECT_EQ(StateOf("scratch.t"), "TABLE_STATE_HELD");
}

TEST_F(EvidenceTest, ALeaseThatRanOutWhileTheServerWasAwayGetsGrace) {
  app_("CREATE TABLE scratch.t ()");
  Service& service = Serve("lease_grace: 1h");
  service.Ask({"register", "scratch.t", "--ttl", "1s"});
  server_.Stop();
  absl::SleepFor(absl::Seconds(1));
  server_.Start();

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  EXPECT_EQ(service.Ask({"why", "scratch.t"}).Text("table.reason"), "REASON_LEASE_GRACE");
  service.Ask({"renew", "scratch.t", "--ttl", "1ms"});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(EvidenceTest, MarksFollowTheirTablesThroughADumpAndRestore) {
  MarkSomeTables();
  const PostgresServer other;
  other.Connect()("DROP SCHEMA scratch");
  // Use up OIDs, so that no restored table gets one of the old OIDs. The next test covers a table
  // that does.
  other.Connect()("SELECT lo_unlink(lo_create(0)) FROM generate_series(1, 1000)");
  MustExecute({{PostgresProgram("psql"), "-v", "ON_ERROR_STOP=1", other.Conninfo("postgres")},
               MustExecute({{PostgresProgram("pg_dump"), server_.Conninfo("app")}})});

  ExpectMarksFollowed(other);
}

TEST_F(EvidenceTest, AfterARestoreADroppedTablesMarkNeverAttachesToAStrangerWithItsOid) {
  app_("CREATE TABLE scratch.t (); CREATE TABLE scratch.tmp_1 ()");
  Service& service = Serve();
  service.Ask({"hold", "scratch.tmp_1"});
  service.Ask({"register", "scratch.t", "--ttl", "1h"});
  service.Ask({"release", "scratch.t"});
  service_.reset();
  // Imitate the marks of dropped tables after a dump and restore: the marks still have their old
  // OIDs, but are now in another database.
  admin_(
      "UPDATE tablegc.marks SET bound_home = 1, seen_name = CASE kind WHEN 'hold' THEN 'other' "
      "ELSE seen_name END");

  Serve();
  Collect();

  EXPECT_THAT(Tables(), ElementsAre("t"));
  EXPECT_EQ(StateOf("scratch.t"), "TABLE_STATE_FLAGGED");
}

TEST_F(EvidenceTest, MarksFollowTheirTablesThroughPgUpgrade) {
  MarkSomeTables();
  ExpectMarksFollowed(*Upgraded(server_));
}

TEST_F(EvidenceTest, AnOldBacklogGoesOnTheFirstDayOnceFileTimesAreGranted) {
  app_(
      "CREATE TABLE scratch.tmp_old (); CREATE TABLE scratch.tmp_new (); CREATE TABLE scratch.live "
      "()");
  for (const char* table : {"scratch.tmp_old", "scratch.live"}) {
    std::filesystem::last_write_time(
        server_.data() + "/" + app_.Text(fmt::format("SELECT pg_relation_filepath('{}')", table)),
        std::filesystem::file_time_type::clock::now() - std::chrono::days(30));
  }
  Service& service = Serve("rules: [{name: old, tables: 'tmp_*', older_than: 7d, action: drop}]");
  const std::string grant = "GRANT EXECUTE ON FUNCTION pg_stat_file(text, boolean) TO gc;";
  EXPECT_THAT(service.Ask({"plan"}).Each("plans.0.notes", ""), Contains(HasSubstr(grant)));

  admin_(grant);
  // However old this table is, it held live data until the rename.
  app_("ALTER TABLE scratch.live RENAME TO tmp_backup");

  EXPECT_EQ(Evidence("scratch.tmp_old"), "AGE_EVIDENCE_FILE_TIME");
  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_backup", "tmp_new"));
}

class CommitTimeTest : public EvidenceTest {
 protected:
  CommitTimeTest() {
    admin_("ALTER SYSTEM SET track_commit_timestamp = on");
    server_.Stop();
    server_.Start();
    admin_ = server_.Connect("postgres");
    app_ = server_.Connect();
  }
};

TEST_F(CommitTimeTest, TheCommitTimestampDatesATableDespiteLaterDdl) {
  app_("CREATE TABLE scratch.tmp_1 (a int)");
  const std::string created = app_.Text(
      "SELECT to_char((pg_last_committed_xact()).timestamp AT TIME ZONE 'UTC', 'HH24:MI:SS.MS')");
  absl::SleepFor(absl::Milliseconds(10));
  app_("ALTER TABLE scratch.tmp_1 ADD b serial PRIMARY KEY; TRUNCATE scratch.tmp_1");

  const Json why =
      Serve("rules: [{name: old, tables: 'tmp_*', older_than: 7d}]").Ask({"why", "scratch.tmp_1"});

  EXPECT_EQ(why.Text("table.age_evidence"), "AGE_EVIDENCE_COMMIT_TIME");
  EXPECT_THAT(why.Text("table.age_time"), HasSubstr(created));
}

TEST_F(EvidenceTest, APartitionIsDatedByItsRealUpperBoundNotItsName) {
  app_(
      "CREATE TABLE events (day date) PARTITION BY RANGE (day);"
      "CREATE TABLE scratch.events_2019_12 PARTITION OF events FOR VALUES FROM ('2019-12-01') TO "
      "('2020-01-01');"
      "CREATE TABLE scratch.events_2020_01 PARTITION OF events FOR VALUES FROM ('2020-01-01') TO "
      "(current_date - 5);"
      "CREATE TABLE scratch.events_2001_01 ()");
  Service& service = Serve(
      "rules: [{name: retention, tables: 'events_*', older_than: 30d, age_from: partition_bound, "
      "time_zone: Asia/Tokyo, action: drop}]");

  EXPECT_EQ(service.Ask({"why", "scratch.events_2019_12"}).Text("table.age_time"),
            "2019-12-31T15:00:00Z");
  Collect();
  EXPECT_THAT(Tables(), ElementsAre("events_2001_01", "events_2020_01"));
  EXPECT_THAT(Why("scratch.events_2001_01"), HasSubstr("not a partition"));
}

TEST_F(EvidenceTest, AnHourlyNameInTheRepeatedHourCountsFromItsLaterEnd) {
  app_("CREATE TABLE scratch.berlin_2024102702 (); CREATE TABLE scratch.plain_2024102702 ()");
  Service& service = Serve(
      "rules: [{name: local, tables: 'berlin_*', older_than: 1h, date_format: '%Y%m%d%H', "
      "time_zone: Europe/Berlin},"
      " {name: utc, tables: 'plain_*', older_than: 1h, date_format: '%Y%m%d%H'}]");

  EXPECT_THAT(service.Ask({"list"}).Each("tables", "age_time"),
              ElementsAre("2024-10-27T02:00:00Z", "2024-10-27T03:00:00Z"));
}

TEST_F(EvidenceTest, AnIndexScanIsUseAndAResetOfTheCountersIsUnknown) {
  app_("CREATE TABLE scratch.tmp_read (a int PRIMARY KEY); CREATE TABLE scratch.tmp_idle (a int)");
  Serve("rules: [{name: idle, tables: 'tmp_*', idle_for: 1s, action: drop}]\nsurvey_interval: 1h");
  server_.Connect()("SET enable_seqscan = off; SELECT FROM scratch.tmp_read WHERE a = 1");
  EXPECT_TRUE(Eventually([&] {
    return StateOf("scratch.tmp_idle") == "TABLE_STATE_DUE" &&
           StateOf("scratch.tmp_read") == "TABLE_STATE_KEPT";
  }));

  admin_("SELECT pg_stat_reset()");

  EXPECT_TRUE(Eventually([&] { return StateOf("scratch.tmp_idle") == "TABLE_STATE_KEPT"; }));
}

TEST_F(EvidenceTest, ARuleCanSelectByOwnerAndRemoveTheSchemasThatItEmpties) {
  admin_("CREATE ROLE etl ROLE app, gc");
  app_("CREATE SCHEMA job_1; CREATE SCHEMA job_2; CREATE SCHEMA job_unused");
  admin_(
      "CREATE TABLE job_1.a (); CREATE TABLE job_2.a (); CREATE TABLE job_2.theirs ();"
      "ALTER TABLE job_1.a OWNER TO etl; ALTER TABLE job_2.a OWNER TO etl; ALTER TABLE "
      "job_2.theirs OWNER TO app");
  Service& service = Serve(
      "rules: [{name: jobs, schemas: 'job_*', regex: '[a-z]+', owners: etl, older_than: 0s, "
      "action: drop, drop_empty_schemas: true}]");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 2);

  EXPECT_THAT(
      admin_.Column("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'job%' ORDER BY 1"),
      ElementsAre("job_2", "job_unused"));
  EXPECT_EQ(service.Ask({"history"}).Text("entries.0.event"), "EVENT_SCHEMA_DROPPED");
  EXPECT_NE(admin_.Text("SELECT owner FROM tablegc.ledger WHERE event = 'schema_dropped'"), "");
}

TEST_F(EvidenceTest, SuggestedRulesAreAValidConfigurationThatOnlyReports) {
  app_.Repeat(1, 5,
              "CREATE TABLE public.export_2024010# (); CREATE TABLE scratch.model#__dbt_tmp (); "
              "CREATE TABLE public.\"LR$#\" ()");
  const Json suggested = Serve("").Ask({"suggest"});
  EXPECT_THAT(suggested.Each("families", "preset"), ElementsAre("", "dbt"));

  const Service tried("postgres: " + server_.Conninfo() + "\n" + suggested.Text("rules_yaml"));
  const Json plan = tried.Ask({"plan"});
  EXPECT_THAT(plan.Each("plans.0.rules", "matched_count"), ElementsAre("5", "5"));
  EXPECT_THAT(plan.Each("plans.0.rules", "description"), Each(::testing::StartsWith("report")));
}

}  // namespace
}  // namespace tablegc::testing
