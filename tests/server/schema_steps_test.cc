// Tests the steps in which a whole schema is quarantined, dropped and restored, and what may happen
// between the steps.

#include "client/lease.h"
#include "tests/server/schema_fixture.h"
#include "tests/server/traffic.h"
#include "tests/server/upgrade.h"

namespace tablegc::testing {
namespace {

using SchemaStepsTest = SchemaTest;

constexpr int kMany = 120;  // Under kFewLocks, this many tables take several batches.

TEST_F(SchemaStepsTest, ItLeavesAndReturnsByOneRenameEach) {
  MakeSchema("job_1", kMany);
  Make("CREATE SCHEMA job_2");
  const std::string before = Dump();
  Service& service = Serve(kQuarantineJobs + kFewLocks + "survey_interval: 1s");

  EXPECT_EQ(Collect().Int("runs.0.batch_count"), 1);
  EXPECT_THAT(Schemas(), IsEmpty());
  EXPECT_EQ(StateOf("job_1.t_7"), "TABLE_STATE_QUARANTINED");
  const double surveyed = service.Metric("tablegc_last_survey_timestamp_seconds");
  ASSERT_TRUE(Eventually(
      [&] { return service.Metric("tablegc_last_survey_timestamp_seconds") > surveyed + 1; }));

  EXPECT_THAT(service.Cli({"restore", "--whole-schema", "job_1"}).out,
              HasSubstr("Restored 1 schema, 120 tables and 1 view"));
  service.Ask({"restore", "--whole-schema", "job_2"});
  EXPECT_EQ(Dump(), before);
  EXPECT_EQ(SchemaState("job_1"), "TABLE_STATE_HELD");
  EXPECT_THAT(service.Cli({"restore", "--whole-schema", "job_1"}).out,
              HasSubstr("has been back since"));
}

TEST_F(SchemaStepsTest, ATakenNameIsRefusedWithAWayOutAndGenerationsAreToldApart) {
  MakeSchema("job_1");
  Service& service = Serve(kQuarantineJobs);
  Collect();
  const std::string first = NameInQuarantine("job_1");
  MakeSchema("job_1", 3);
  const std::string way_out = fmt::format("--whole-schema {} --as NEW_NAME", first);
  EXPECT_THAT(service.Cli({"restore", "--whole-schema", "job_1"}).err, HasSubstr(way_out));
  Collect();
  EXPECT_THAT(service.Cli({"restore", "--whole-schema", "job_1"}).err,
              HasSubstr("2 quarantined schemas"));
  EXPECT_THAT(service.Cli({"restore", "--whole-schema", first, "--as", "elsewhere"}).err,
              HasSubstr("outside managed_schemas"));

  service.Ask({"restore", "--whole-schema", first, "--as", "\"job_Old one\""});
  service.Ask({"restore", "job_1.t_3"});

  EXPECT_THAT(Tables("job_Old one"), SizeIs(2));
  EXPECT_THAT(Tables("job_1"), SizeIs(3));
}

TEST_F(SchemaStepsTest, WhatIsWrittenOrCreatedInQuarantineFlagsAllOfIt) {
  for (const char* name : {"job_1", "job_2", "job_3", "job_4"}) MakeSchema(name);
  Service& service = Serve(JobRule("older_than: 0s, action: quarantine, keep_for: 1ms"));
  Collect();
  server_.Connect()(fmt::format("INSERT INTO {}.t_2 VALUES (0)", NameInQuarantine("job_1")));
  Make(fmt::format("CREATE TABLE {}.late (); CREATE DOMAIN {}.late AS int",
                   NameInQuarantine("job_2"), NameInQuarantine("job_3")));
  ASSERT_TRUE(Eventually([&] { return SchemaState("job_1") == "TABLE_STATE_FLAGGED"; }));

  EXPECT_EQ(CountOf(Collect(), "runs.0.other_dropped", "SCHEMA"), 1);

  EXPECT_THAT(Explanation("job_2"), HasSubstr("job_2.late stays because it was created"));
  EXPECT_EQ(SchemaState("job_3"), "TABLE_STATE_FLAGGED");
  EXPECT_THAT(service.Cli({"release", "job_2.t_1"}).err, HasSubstr("with its whole schema"));
  service.Ask({"release", "--whole-schema", NameInQuarantine("job_2")});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 3);
}

TEST_F(SchemaStepsTest, TheClientsLeaseKeepsItWhileInScope) {
  MakeSchema("job_1");
  const Service& service = Serve(kDropJobs);
  {
    client::Lease lease(client::Client(service.address()), {});
    ASSERT_TRUE(lease.AddSchemas({"job_1"}).ok());
    EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  }
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 2);
}

TEST_F(SchemaStepsTest, ATransactionThatIsInsideKeepsItInPlace) {
  MakeSchema("job_1");
  Make("CREATE SCHEMA job_2");
  Serve(kQuarantineJobs + "limits: {retry_for: 200ms}");
  Sql writer = Holding("INSERT INTO job_1.t_2 VALUES (0)");
  Sql creator = Holding("CREATE TABLE job_2.fresh ()");

  EXPECT_THAT(Collect(3).Each("runs.0.set_aside", "reason"),
              ElementsAre("REASON_LOCKED", "REASON_LOCKED"));

  writer("COMMIT");
  creator("COMMIT");
  EXPECT_THAT(Schemas(), ElementsAre("job_1", "job_2"));
}

TEST_F(SchemaStepsTest, WhatComesBetweenThePlanAndTheBatchKeepsIt) {
  for (const char* name : {"job_1", "job_2", "job_3"}) MakeSchema(name);
  Service& service = Serve(kDropJobs);
  Sql turn = server_.Connect("postgres");
  turn("BEGIN; SELECT pg_advisory_xact_lock(x'74626763'::int, 0)");
  Process run(CollectCommand());
  ASSERT_TRUE(SomeSession("wait_event = 'advisory'"));
  Make("CREATE TABLE job_1.fresh ()");
  server_.Connect()("INSERT INTO job_2.t_2 VALUES (0)");
  ASSERT_TRUE(Eventually([&] {
    return admin_.Int("SELECT pg_stat_get_tuples_inserted('job_2.t_2'::regclass)") == 1;
  }));
  turn("COMMIT");

  EXPECT_EQ(run.Wait().status, 3) << service.log();
  EXPECT_THAT(Schemas(), ElementsAre("job_1", "job_2"));
}

TEST_F(SchemaStepsTest, AfterAKillNothingIsUnderItsNameAndTheNextInstanceFinishes) {
  MakeSchema("job_1", kMany);
  Serve(kDropJobs + kFewLocks);
  Interrupt({"run", "--yes"}, "DROP TABLE", 3, [&] { KillService(); });
  EXPECT_THAT(Schemas(), IsEmpty());
  EXPECT_THAT(Schemas("tablegc_q%"), SizeIs(1));

  Serve("");
  Collect();

  EXPECT_THAT(Schemas("tablegc_q%"), IsEmpty());
  EXPECT_EQ(
      admin_.Int("SELECT count(*) FROM tablegc.ledger WHERE event = 'dropped' AND kind = 'table'"),
      kMany);
}

TEST_F(SchemaStepsTest, AHoldPartWaySavesTheRestAndSaysWhatIsGone) {
  MakeSchema("job_1", kMany);
  Service& service = Serve(kDropJobs + kFewLocks);
  Interrupt({"run", "--yes"}, "DROP TABLE", 3, [&] {
    EXPECT_THAT(service.Ask({"hold", "--whole-schema", "job_1"}, 3).Text("notes.0"),
                HasSubstr("is incomplete"));
  });
  EXPECT_THAT(Schemas(), IsEmpty());

  service.Ask({"restore", "--whole-schema", "job_1"}, 3);

  const int64_t dropped =
      admin_.Int("SELECT count(*) FROM tablegc.ledger WHERE event = 'dropped' AND kind = 'table'");
  EXPECT_LT(dropped, kMany / 2);
  EXPECT_THAT(Tables("job_1"), SizeIs(kMany - dropped));
}

TEST_F(SchemaStepsTest, ARowThatIsWrittenWhileItIsBeingDroppedIsNotLost) {
  MakeSchema("job_1", kMany);
  const std::string last = admin_.Text(fmt::format("SELECT 'job_1.t_{}'::regclass::oid", kMany));
  Service& service = Serve(kDropJobs + "limits: {lock_share: 0.01, connections: 1}");
  Interrupt({"run", "--yes"}, "DROP TABLE", 1, [&] {
    server_.Connect()(
        fmt::format("INSERT INTO {} VALUES (0)", admin_.Text("SELECT " + last + "::regclass")));
    EXPECT_TRUE(Eventually(
        [&] { return admin_.Int("SELECT pg_stat_get_tuples_inserted(" + last + ")") == 1; }));
  });

  EXPECT_EQ(SchemaState("job_1"), "TABLE_STATE_FLAGGED");
  Collect();
  service.Ask({"restore", "--whole-schema", "job_1"}, 3);
  EXPECT_EQ(Rows(fmt::format("job_1.t_{}", kMany)), 2);
}

TEST_F(SchemaStepsTest, ARowWhoseCountHasNotComeIsNotLost) {
  MakeSchema("job_1");
  Service& service = Serve(kDropJobs);
  service.Ask({"plan"});
  const Process late(Psql("INSERT INTO job_1.t_2 VALUES (0); COMMIT; SELECT pg_sleep(60)"));
  ASSERT_TRUE(SomeSession("wait_event = 'PgSleep'"));

  EXPECT_THAT(Collect(3).Each("runs.0.set_aside", "reason"), ::testing::Contains("REASON_CHANGED"));
  EXPECT_THAT(Schemas(), ElementsAre("job_1"));
}

TEST_F(SchemaStepsTest, AnIndexOnAFunctionThatNamesTheSchemaDoesNotPreventTheDropAfterARestart) {
  MakeSchema("job_1");
  Make(R"(CREATE FUNCTION job_1.same(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1';
    CREATE FUNCTION job_1.key(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT job_1.same($1)';
    CREATE INDEX ON job_1.t_1 (job_1.key(id)))");
  Serve(JobRule("older_than: 0s, action: quarantine, keep_for: 1ms"));
  ASSERT_EQ(CountOf(Collect(), "runs.0.other_quarantined", "SCHEMA"), 1);
  // The server loses its counters, so tablegc has to read the rows to rule out later writes.
  server_.Crash();
  server_.Start();
  admin_ = server_.Connect("postgres");

  EXPECT_EQ(CountOf(Collect(), "runs.0.other_dropped", "SCHEMA"), 1);

  EXPECT_THAT(Schemas("tablegc_q%"), IsEmpty());
}

TEST_F(SchemaStepsTest, WhatIsAddedToAMemberInQuarantineFlagsIt) {
  const std::vector<std::string> additions = {"CREATE POLICY p ON {}.t_2 USING (true)",
                                              "ALTER TABLE {}.t_2 ADD c int DEFAULT 5",
                                              "ALTER TYPE {}.mood ADD VALUE 'new'"};
  for (size_t i = 0; i < additions.size(); ++i) {
    MakeSchema(fmt::format("job_{}", i));
    Make(fmt::format("CREATE TYPE job_{}.mood AS ENUM ('old')", i));
  }
  Serve(JobRule("older_than: 0s, action: quarantine, keep_for: 1ms"));
  Collect();
  for (size_t i = 0; i < additions.size(); ++i) {
    Make(fmt::format(fmt::runtime(additions[i]), NameInQuarantine(fmt::format("job_{}", i))));
  }

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  EXPECT_EQ(SchemaState("job_2"), "TABLE_STATE_FLAGGED");
}

TEST_F(SchemaStepsTest, ATableThatIsCreatedWhileItIsBeingDroppedStopsTheNextBatch) {
  MakeSchema("job_1", kMany);
  Serve(kDropJobs + "limits: {lock_share: 0.01, connections: 1}");
  Interrupt({"run", "--yes"}, "DROP TABLE", 1,
            [&] { Make(fmt::format("CREATE TABLE {}.late ()", Schemas("tablegc_q%").at(0))); });

  EXPECT_GT(std::ssize(Tables(Schemas("tablegc_q%").at(0))), kMany / 2);
}

TEST_F(SchemaStepsTest, LateCountsOfEarlierWritesDoNotStopTheDrop) {
  MakeSchema("job_1", kMany);
  Sql gate = server_.Connect("postgres");
  gate("SELECT pg_advisory_lock(1)");
  // This session never goes idle, so it does not report its write until it ends.
  Process late(Psql(
      fmt::format("INSERT INTO job_1.t_{} VALUES (0); COMMIT; SELECT pg_advisory_lock(1)", kMany)));
  ASSERT_TRUE(SomeSession("wait_event = 'advisory'"));
  Serve(kDropJobs + "limits: {lock_share: 0.01, connections: 1}");
  const std::string last = admin_.Text(fmt::format("SELECT 'job_1.t_{}'::regclass::oid", kMany));

  const Ended run = Interrupt({"run", "--yes"}, "DROP TABLE", 1, [&] {
    gate("SELECT pg_advisory_unlock(1)");
    EXPECT_TRUE(Eventually(
        [&] { return admin_.Int("SELECT pg_stat_get_tuples_inserted(" + last + ")") == 1; }));
  });

  EXPECT_EQ(run.status, 0) << run.out;
  EXPECT_THAT(Schemas("tablegc_q%"), IsEmpty());
}

TEST_F(SchemaStepsTest, ItsKeysToABusyLiveTableMakeItWaitAndItsRenameDoesNot) {
  Make(
      "CREATE TABLE public.accounts (id int PRIMARY KEY);"
      "CREATE SCHEMA job_1 CREATE TABLE t (id int REFERENCES public.accounts)");
  Serve(JobRule("older_than: 0s, action: quarantine, keep_for: 1ms") +
        "limits: {retry_for: 500ms}");
  Sql report = Holding("TABLE public.accounts");
  Traffic readers(server_, "SET lock_timeout = '2s'; TABLE public.accounts");
  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 1);
  admin_("UPDATE tablegc.marks SET released = true");

  EXPECT_EQ(Collect(3).Text("runs.0.set_aside.0.reason"), "REASON_LIVE_TABLE_BUSY");
  report("COMMIT");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);

  EXPECT_THAT(readers.Stop(), IsEmpty());
}

class SchemaMarksTest : public SchemaTest {
 protected:
  SchemaMarksTest() {
    for (const char* name : {"job_gone", "job_old", "job_held", "job_leased"}) MakeSchema(name);
    Service& service = Serve(JobRule("older_than: 0s, action: quarantine") + "exclude: job_gone");
    service.Ask({"hold", "--whole-schema", "job_held"});
    service.Ask({"register", "--whole-schema", "job_leased", "--ttl", "1h"});
    Collect();
    service_.reset();
    Make("DROP SCHEMA job_gone CASCADE");
  }

  static void ExpectMarksFollowed(const PostgresServer& server) {
    const Service service(
        fmt::format("postgres: {}\nmanaged_schemas: ['job_*']\n{}", server.Conninfo(), kDropJobs));
    EXPECT_EQ(service.Ask({"run", "--yes"}).Int("runs.0.dropped_count"), 0);
    service.Ask({"restore", "--whole-schema", "job_old"});
    EXPECT_THAT(service.Ask({"list"}).Each("tables", "state"),
                ElementsAre("TABLE_STATE_HELD", "TABLE_STATE_LEASED", "TABLE_STATE_HELD"));
    EXPECT_EQ(server.Connect().Int("SELECT count(*) FROM job_old.v"), 1);
  }
};

TEST_F(SchemaMarksTest, TheyFollowTheirSchemasThroughADump) {
  const PostgresServer other;
  other.Connect()("DROP SCHEMA scratch");
  MustExecute({{PostgresProgram("psql"), "-X", "-v", "ON_ERROR_STOP=1", other.Conninfo("postgres")},
               MustExecute({{PostgresProgram("pg_dump"), server_.Conninfo("postgres")}})});
  ExpectMarksFollowed(other);
}

TEST_F(SchemaMarksTest, TheyFollowTheirSchemasThroughPgUpgrade) {
  ExpectMarksFollowed(*Upgraded(server_));
}

}  // namespace
}  // namespace tablegc::testing
