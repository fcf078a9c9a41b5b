// A table that the database shows to be in use stays.
#include <thread>

#include "tests/server/ways_in.h"

namespace tablegc::testing {
namespace {

constexpr std::chrono::milliseconds kOverASecond(1100);

class UseTest : public WaysInTest {
 protected:
  int64_t Major() { return admin_.Int("SHOW server_version_num") / 10000; }

  void MakeKeyed(const Arguments& tables) {
    for (const std::string& table : tables)
      Make(
          fmt::format("CREATE TABLE {0} (id int PRIMARY KEY); INSERT INTO {0} SELECT "
                      "generate_series(1, 1000); ANALYZE {0}",
                      table));
  }

  // Returns once the session has ended, and so has reported its counts.
  void InASession(const Command& command) {
    MustExecute(command);
    ASSERT_TRUE(Eventually([&] {
      return admin_.Int(
                 "SELECT count(*) FROM pg_stat_activity WHERE application_name IN ('psql', "
                 "'pg_dump')") == 0;
    }));
    if (Major() < 15)
      // Wait for the statistics collector.
      std::this_thread::sleep_for(std::chrono::milliseconds(600));
  }
  void Use(const std::string& sql) { InASession(Psql(sql)); }
  void Backup(Arguments options = {}) {
    options.insert(options.begin(),
                   {PostgresProgram("pg_dump"), "-d", server_.Conninfo("postgres")});
    InASession({options});
  }

  // Surveys the tables in a first run, and then backdates the sightings, so that the tables count
  // as seen and idle for a month.
  void WatchForAMonth(const std::string& rules) {
    Configure(rules);
    // Before version 15, the counts of tablegc's own installation cannot be reported at once.
    if (Major() < 15) {
      Do({"migrate"});
      std::this_thread::sleep_for(kOverASecond);
    }
    RunOnce();
    admin_(
        "UPDATE tablegc.sightings SET first_seen = first_seen - interval '30d', idle_since = "
        "idle_since - interval '30d'");
  }

  static std::string Idle(const std::string& more = "") {
    return TmpRule("idle_for: 7d, action: drop" + more);
  }
  static std::string Old(const std::string& more = "") {
    return "rules: [{name: old, tables: 'tmp_*', older_than: 7d, action: drop" + more + "}]\n";
  }
};

TEST_F(UseTest, ADumpThatLeavesATableOutCancelsNoReadOfIt) {
  MakeKeyed({"scratch.tmp_by_key", "scratch.tmp_scanned", "scratch.tmp_unused"});
  WatchForAMonth(Idle());
  Backup({"-N", "scratch"});
  Use("SELECT FROM scratch.tmp_by_key WHERE id = 7; SELECT sum(id) FROM scratch.tmp_scanned");
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("tmp_by_key", "tmp_scanned"));
}

TEST_F(UseTest, FullDumpsLetAnUnusedTableGo) {
  MakeKeyed({"scratch.tmp_read", "scratch.tmp_unused"});
  Make("CREATE TABLE scratch.tmp_serial (id serial)");
  WatchForAMonth(Idle());
  Backup();
  Backup({"-Fd", "-j2", "-f", files_ / "parallel"});
  Use("SELECT FROM scratch.tmp_read WHERE ctid BETWEEN '(0,0)' AND '(99,0)'");
  admin_("SET track_counts = on; TABLE pg_sequences");  // As a monitoring tool does.
  admin_ = server_.Connect("postgres");
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("tmp_read"));
}

TEST_F(UseTest, ReadsThatCountNoScanAreUse) {
  MakeKeyed({"scratch.tmp_by_ctid", "scratch.tmp_sampled", "scratch.tmp_analyzed"});
  Make("CREATE TABLE scratch.tmp_serial (id serial)");
  WatchForAMonth(Idle());
  Use("SELECT FROM scratch.tmp_by_ctid WHERE ctid BETWEEN '(0,0)' AND '(1,0)'; SELECT FROM "
      "scratch.tmp_sampled TABLESAMPLE BERNOULLI (50);"
      "SELECT nextval('scratch.tmp_serial_id_seq'); ANALYZE scratch.tmp_analyzed");
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("tmp_by_ctid", "tmp_sampled", "tmp_serial"));
}

TEST_F(UseTest, ASchemaThatIsUsedThroughItsSequenceStays) {
  for (const char* schema : {"job_used", "job_unused"}) {
    MakeSchema(schema);
    Make(fmt::format("CREATE SEQUENCE {}.ids", schema));
  }
  WatchForAMonth(JobRule("idle_for: 7d, action: drop"));
  Use("SELECT nextval('job_used.ids')");
  Backup();
  RunOnce();
  EXPECT_THAT(Schemas(), ElementsAre("job_used"));
}

TEST_F(UseTest, ARuleByAgeAloneKeepsWhatIsInUseUnlessItSaysOtherwise) {
  MakeKeyed({"scratch.tmp_written", "scratch.tmp_by_key", "scratch.tmp_scanned",
             "scratch.tmp_backed_up"});
  WatchForAMonth(Old());
  Backup({"-n", "scratch"});
  Use("INSERT INTO scratch.tmp_written VALUES (0); SELECT FROM scratch.tmp_by_key WHERE id = 7; "
      "SELECT sum(id) FROM scratch.tmp_scanned");
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("tmp_by_key", "tmp_scanned", "tmp_written"));
  EXPECT_THAT(Told("scratch.tmp_written"), HasSubstr("seen in use"));
  EXPECT_EQ(Told("scratch.tmp_written", "use.write_count"), "1");
  EXPECT_THAT(Unwrapped(Try({"why", "scratch.tmp_by_key"}).out),
              AllOf(HasSubstr("counted since"), HasSubstr("last used at")));

  admin_(
      "UPDATE tablegc.sightings SET used_at = used_at - interval '25h' WHERE table_name = "
      "'tmp_by_key'");
  EXPECT_THAT(Try({"plan"}).out,
              AllOf(HasSubstr("SCANS"), HasSubstr("tmp_by_key"), Not(HasSubstr("tmp_written"))));
  Configure(Old(", idle_for: 0s"));
  RunOnce();
  EXPECT_THAT(Tables(), IsEmpty());
}

class FirstDayTest : public UseTest {
 protected:
  void SetUp() override {
    admin_("ALTER SYSTEM SET track_commit_timestamp = on");
    server_.Stop();
    server_.Start();
    admin_ = server_.Connect("postgres");
    admin_("SET track_counts = off");
  }

  // Returns the tables that the preview of a first sweep lists as due.
  std::vector<std::string> Due(Arguments arguments) {
    arguments.insert(arguments.begin(), {Tablegcd(), "sweep", "--postgres", server_.Conninfo(),
                                         "--schema", "scratch", "job_*", "--match", "*", "--json"});
    return Json(MustExecute({arguments})).Each("plans.0.due_tables", "name");
  }
};

TEST_F(FirstDayTest, ATableIsAsYoungAsItsPresentName) {
  Make("CREATE SCHEMA live");
  MakeTables({"scratch.prices", "scratch.old", "public.moved", "live.t"});
  std::this_thread::sleep_for(3 * kOverASecond);
  Make(
      "ALTER TABLE scratch.prices RENAME TO prices_bak; ALTER TABLE public.moved SET SCHEMA "
      "scratch; ALTER SCHEMA live RENAME TO job_1;"
      "ALTER TABLE scratch.old ADD note text; GRANT USAGE ON SCHEMA scratch TO gc");
  EXPECT_THAT(Due({"--older-than", "3s"}), ElementsAre("scratch.old"));
}

TEST_F(FirstDayTest, TheServersOwnTimesProveIdlenessOnlyWhenAskedAndWhereTheyCan) {
  MakeKeyed({"scratch.unused", "scratch.by_key", "scratch.written", "scratch.sampled"});
  std::this_thread::sleep_for(4 * kOverASecond);
  Use("SELECT FROM scratch.by_key WHERE id = 7; INSERT INTO scratch.written VALUES (0); SELECT "
      "FROM scratch.sampled TABLESAMPLE SYSTEM (100)");
  const Arguments proven = Major() >= 16 ? Arguments{"scratch.unused"} : Arguments{};
  EXPECT_EQ(Due({"--idle-for", "4s", "--idle-from", "server"}), proven);
  EXPECT_THAT(Due({"--idle-for", "4s"}), IsEmpty());
  EXPECT_EQ(std::ranges::count(Due({"--older-than", "4s"}), "scratch.by_key"),
            Major() >= 16 ? 0 : 1);
}

TEST_F(UseTest, AStandbyWhoseReadsAreUnseenLeavesIdlenessUnproven) {
  MakeTables({"scratch.tmp_1"});
  PostgresServer standby(server_, "reporting", "");
  ASSERT_TRUE(
      SomeSession("backend_type = 'walsender' AND pid IN (SELECT pid FROM pg_stat_replication "
                  "WHERE replay_lsn IS NOT NULL)"));
  WatchForAMonth(Idle());
  RunOnce();
  ASSERT_THAT(Tables(), SizeIs(1));
  EXPECT_THAT(Told("scratch.tmp_1"), AllOf(HasSubstr("standby reporting"), HasSubstr("`standbys`"),
                                           HasSubstr("`unread_standbys`")));
  EXPECT_THAT(Unwrapped(Try({"doctor"}).out),
              HasSubstr("cannot see the reads on standby reporting"));

  const auto reasons = [&](Arguments more) {
    more.insert(more.begin(), {Tablegcd(), "sweep", "--postgres", server_.Conninfo(), "--schema",
                               "scratch", "--match", "*", "--idle-for", "1d", "--json"});
    return Json(MustExecute({more})).Each("plans.0.counts", "reason");
  };
  EXPECT_THAT(reasons({}), ElementsAre("REASON_NO_EVIDENCE"));
  EXPECT_THAT(reasons({"--standby", standby.Conninfo()}), ElementsAre("REASON_NOT_IDLE"));
  EXPECT_THAT(reasons({"--unread-standby", "report*"}), ElementsAre("REASON_RULE"));

  standby.Stop();  // The table may have been read on the standby until just now.
  RunOnce();
  ASSERT_THAT(Tables(), SizeIs(1));
  Configure("unread_standbys: [reporting]\n" + Idle());
  RunOnce();
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(UseTest, EmptyCopiesDoNotPushOutTheLastGoodOnes) {
  MakeTables({"scratch.tmp_1", "scratch.tmp_2", "scratch.tmp_3"});
  Make("CREATE TABLE scratch.tmp_4 (id int); CREATE TABLE scratch.tmp_5 (id int)");
  MakeSchema("job_1");
  MakeSchema("job_2");
  Make("CREATE SCHEMA job_3 CREATE TABLE t (id int)");
  Configure(
      "rules: [{name: t, schemas: scratch, tables: 'tmp_*', keep_last: 2, action: drop}, {name: s, "
      "whole_schemas: 'job_*', keep_last: 1, action: drop}]");
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("tmp_2", "tmp_3", "tmp_4", "tmp_5"));
  EXPECT_THAT(Schemas(), ElementsAre("job_2", "job_3"));
}

TEST_F(UseTest, WhereNamesAndTheServerDisagreeTheNewestByEitherStays) {
  MakeTables(
      {"scratch.x_bb_11_1700000001", "scratch.x_ff_22_1700000002", "scratch.x_aa_33_1700000003"});
  Configure("rules: [{name: versions, regex: '(x)_.*', keep_last: 1, action: drop}]");
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("x_aa_33_1700000003", "x_ff_22_1700000002"));
}

TEST_F(UseTest, TheFirstRunOfASizeBudgetTakesWhatWasNeverRead) {
  MakeTables({"scratch.tmp_busy", "scratch.tmp_1", "scratch.tmp_2"});
  Use("DO $$ BEGIN FOR i IN 1..50 LOOP PERFORM sum(id) FROM scratch.tmp_busy; END LOOP; END $$");
  Configure(TmpRule("keep_size: 10kB, action: drop"));
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("tmp_busy"));
}

TEST_F(UseTest, CountsFromBeforeTheMoveFlagNothingButAWriteAfterItDoes) {
  MakeKeyed({"scratch.tmp_late", "scratch.tmp_also_written"});
  Configure(TmpRule("action: quarantine, keep_for: 1ms"));
  Do({"migrate"});
  {
    // A session reports nothing until it leaves its next transaction.
    Sql job = server_.Connect();
    job("BEGIN; UPDATE scratch.tmp_late SET id = 0 WHERE id = 1; INSERT INTO "
        "scratch.tmp_also_written VALUES (0); COMMIT; BEGIN");
    RunOnce();
    ASSERT_THAT(Quarantined(), SizeIs(2));
    ASSERT_EQ(Told("scratch.tmp_late", "use.write_count"), "0");
    Use(fmt::format("INSERT INTO {} VALUES (-1)", Told("scratch.tmp_also_written", "name")));
  }
  ASSERT_TRUE(Eventually([&] { return Told("scratch.tmp_late", "use.write_count") == "1"; }));
  RunOnce();
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_also_written"));
}

TEST_F(UseTest, APartitionWhoseDetachWasInterruptedGoesAndReturns) {
  Make(
      "CREATE TABLE scratch.events (id int) PARTITION BY LIST (id); CREATE TABLE scratch.tmp_1 "
      "PARTITION OF scratch.events FOR VALUES IN (1);"
      "INSERT INTO scratch.events VALUES (1)");
  if (Major() >=
      14) {  // Version 13 cannot detach concurrently, so there this is an ordinary partition.
    Sql reader = Holding("TABLE scratch.events");
    app_("SET statement_timeout = '200ms'");
    ASSERT_FALSE(
        app_.Try("ALTER TABLE scratch.events DETACH PARTITION scratch.tmp_1 CONCURRENTLY").ok());
    ASSERT_EQ(admin_.Text("SELECT inhdetachpending FROM pg_inherits"), "t");
    reader("COMMIT");
  }
  Configure(kQuarantineTmp);
  Do({"run", "--yes"});
  ASSERT_THAT(Quarantined(), ElementsAre("tmp_1"));
  Do({"restore", "scratch.tmp_1"});
  EXPECT_EQ(admin_.Int("SELECT count(*) FROM scratch.events"), 1);
}

}  // namespace
}  // namespace tablegc::testing
