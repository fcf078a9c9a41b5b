// Before version 15, the server can lose usage counts at random. To get the same effect on every
// version, the writer in these tests turns off its own counting, and the plan claims that the
// server is older than 15.

#include <thread>

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "service/core/collect/upkeep.h"
#include "service/postgres/cluster.h"
#include "tests/server/rig.h"
#include "tests/support/postgres_server.h"

namespace tablegc::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;
using ::testing::Pair;

const std::string kIdle = "rules: [{name: tmp, tables: 'tmp_*', idle_for: 300ms, action: drop}]\n";
const std::string kQuarantineBriefly =
    "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: quarantine, keep_for: 1ms}]\n";

class LostCountsTest : public ::testing::Test {
 protected:
  void Uncounted(const std::string& sql) {
    server_.Connect("postgres")("SET track_counts = off; SET ROLE app; SET search_path = scratch;" +
                                sql);
  }

  void Survey() { ASSERT_EQ(Refresh(rig_.database()), absl::OkStatus()); }

  std::string PresentName(const std::string& table) {
    return server_.Connect().Text("SELECT oid::regclass FROM pg_class WHERE relname = '" + table +
                                  "'");
  }

  // Waits until this many tables are due, and returns the plan.
  std::shared_ptr<const Plan> PlanFor(int64_t due) {
    std::shared_ptr<Plan> plan;
    EXPECT_TRUE(Eventually([&] {
      plan = std::make_shared<Plan>(MakePlan(rig_.database()).value());
      return plan->tables() == due;
    }));
    plan->server.major = 14;
    return plan;
  }

  tablegc::Run Collect(int64_t due) { return rig_.Collect(PlanFor(due)); }

  void CreateTree(int partitions) {
    Sql app = server_.Connect();
    app("CREATE TABLE scratch.tmp_p (a int) PARTITION BY LIST (a)");
    app.Repeat(1, partitions,
               "CREATE TABLE scratch.tmp_p_# PARTITION OF scratch.tmp_p FOR VALUES IN (#)");
  }

  // Runs `action` while tablegc is reading the next table, which must have many rows.
  void WhileReading(std::function<void()> action) {
    rig_.Before("WasWrittenWhileIdle", [this, action = std::move(action)] {
      rig_.Before("ReadControlState", [action] {
        action();
        return absl::OkStatus();
      });
      return absl::OkStatus();
    });
  }

  PostgresServer server_{"max_prepared_transactions = 1"};
  postgres::Cluster cluster_{
      postgres::Conninfo::Parse(server_.Conninfo()).value(), {}, {.size = 12}};
  Rig rig_{cluster_.Open("app"), kIdle};
};

TEST_F(LostCountsTest, ARowThatWasWrittenWhileTheTableLookedIdleStartsItsTimeAgain) {
  Uncounted(
      "CREATE TABLE tmp_idle AS SELECT 1 a; CREATE TABLE tmp_updated AS SELECT 1 a;"
      "CREATE TABLE \"tmp_%s 'inserted'\" AS SELECT 1 a");
  Survey();
  Uncounted("UPDATE tmp_updated SET a = 2; INSERT INTO \"tmp_%s 'inserted'\" VALUES (2)");
  // A dump changes every sighting, but must not change the point after which tablegc counts rows as
  // newly written.
  MustExecute({{PostgresProgram("pg_dump"), server_.Conninfo("postgres")}});
  Survey();

  const tablegc::Run run = Collect(3);
  EXPECT_EQ(run.dropped, 1);
  const auto not_idle = Field(&SetAside::reason, Reason::kNotIdle);
  EXPECT_THAT(run.listed, ElementsAre(not_idle, not_idle));
  EXPECT_EQ(Collect(2).dropped, 2);
}

TEST_F(LostCountsTest, ARowThatWasWrittenInQuarantineFlagsTheTable) {
  Uncounted("CREATE TABLE tmp_idle AS SELECT 1 a; CREATE TABLE tmp_written AS SELECT 1 a");
  rig_.Configure(kQuarantineBriefly);
  ASSERT_EQ(Collect(2).quarantined, 2);
  Uncounted("INSERT INTO " + PresentName("tmp_written") + " VALUES (2)");

  EXPECT_EQ(Collect(2).dropped, 1);
  EXPECT_THAT(rig_.States(), ElementsAre(Pair("tmp_written", "flagged")));
}

TEST_F(LostCountsTest, ARowThatWasWrittenWhileItsBatchWaitedFlagsTheTable) {
  Uncounted("CREATE TABLE tmp_idle AS SELECT 1 a; CREATE TABLE tmp_written AS SELECT 1 a");
  rig_.Configure(kQuarantineBriefly);
  ASSERT_EQ(Collect(2).quarantined, 2);
  const auto run = Collector::Start(rig_.database(), PlanFor(2), {}).value();
  rig_.Before("TakePlaces", [] { return absl::AbortedError("another batch has the turn"); });
  ASSERT_TRUE(run->Step(0));
  ASSERT_EQ(run->Snapshot().batches, 0);

  Uncounted("INSERT INTO " + PresentName("tmp_written") + " VALUES (2)");
  absl::SleepFor(absl::Milliseconds(1500));
  while (run->Step(0)) continue;
  ASSERT_EQ(run->Finish(), absl::OkStatus());

  EXPECT_THAT(rig_.States(), ElementsAre(Pair("tmp_written", "flagged")));
}

TEST_F(LostCountsTest, ARowInOnePartitionKeepsATreeThatTakesManyTransactions) {
  CreateTree(60);
  rig_.Configure(kQuarantineBriefly + "limits: {lock_share: 0.01}");
  ASSERT_GT(Collect(61).batches, 1);
  Uncounted("INSERT INTO " + PresentName("tmp_p_37") + " VALUES (37)");

  EXPECT_EQ(Collect(61).dropped, 0);
  EXPECT_EQ(rig_.States().at("tmp_p"), "flagged");
}

TEST_F(LostCountsTest, ARunThatFinishesAHalfMovedTreeReadsWhatHasNotMoved) {
  CreateTree(60);
  rig_.Configure(kIdle + "limits: {lock_share: 0.01}");
  Survey();
  const auto first = Collector::Start(rig_.database(), PlanFor(61), {}).value();
  while (first->Snapshot().batches == 0) ASSERT_TRUE(first->Step(0));
  first->Stop(RunState::kCancelled, "after one batch");
  ASSERT_EQ(first->Finish(), absl::OkStatus());
  ASSERT_NE(PresentName("tmp_p"), "scratch.tmp_p");
  Uncounted("INSERT INTO tmp_p_60 VALUES (60)");

  EXPECT_EQ(rig_.Collect(PlanFor(61)).dropped, 0);
  EXPECT_EQ(server_.Connect().Int("SELECT count(*) FROM scratch.tmp_p_60"), 1);
}

TEST_F(LostCountsTest, AHiddenPartitionKeepsItsTreeWithOneExplanation) {
  CreateTree(2);
  Uncounted("REVOKE SELECT ON tmp_p_2 FROM app");
  Survey();

  const tablegc::Run run = Collect(3);
  EXPECT_EQ(run.dropped, 0);
  EXPECT_THAT(run.listed,
              ElementsAre(ExplainedAs(EndsWith("hides them. The next run tries again."))));
}

TEST_F(LostCountsTest, ARewriteOrAResetInQuarantineHidesNoRow) {
  Uncounted(
      "CREATE TABLE tmp_idle AS SELECT 1 a; CREATE TABLE tmp_reloaded AS SELECT 1 a;"
      "CREATE TABLE tmp_written AS SELECT 1 a");
  rig_.Configure(kQuarantineBriefly);
  ASSERT_EQ(Collect(3).quarantined, 3);
  const std::string reloaded = PresentName("tmp_reloaded");
  Uncounted("TRUNCATE " + reloaded + "; INSERT INTO " + reloaded + " VALUES (2)");
  Uncounted("INSERT INTO " + PresentName("tmp_written") + " VALUES (2)");
  server_.Crash();
  server_.Start();
  ASSERT_TRUE(Eventually([&] { return Refresh(rig_.database()).ok(); }));

  EXPECT_EQ(Collect(3).dropped, 1);
  EXPECT_THAT(rig_.States(),
              ElementsAre(Pair("tmp_reloaded", "flagged"), Pair("tmp_written", "flagged")));
}

TEST_F(LostCountsTest, APreparedTransactionThatCommitsJustBeforeTheBatchKeepsItsTable) {
  Uncounted("CREATE TABLE tmp_idle (a int); CREATE TABLE tmp_prepared (a int)");
  Survey();
  Uncounted("BEGIN; INSERT INTO tmp_prepared VALUES (1); PREPARE TRANSACTION 'p'");
  rig_.Before("TakePlaces", [&] { return server_.Connect("postgres").Try("COMMIT PREPARED 'p'"); });

  EXPECT_EQ(Collect(2).dropped, 1);
  EXPECT_EQ(PresentName("tmp_prepared"), "scratch.tmp_prepared");
}

TEST_F(LostCountsTest, TheReadGivesWayToASessionThatWantsTheTable) {
  Uncounted("CREATE TABLE tmp_large AS SELECT generate_series(1, 100000) a");
  rig_.Configure(kIdle + "limits: {retry_for: 0s}");
  Survey();
  std::jthread other;
  WhileReading([&] {
    other = std::jthread([&] { Uncounted("LOCK tmp_large"); });
    Sql sql = server_.Connect();
    EXPECT_TRUE(
        Eventually([&] { return sql.Int("SELECT count(*) FROM pg_locks WHERE NOT granted") > 0; }));
  });

  EXPECT_THAT(Collect(1).listed, ElementsAre(ExplainedAs(HasSubstr("wanted its lock"))));
}

TEST_F(LostCountsTest, APauseEndsTheReadAndNothingIsDropped) {
  Uncounted("CREATE TABLE tmp_large AS SELECT generate_series(1, 100000) a");
  Survey();
  Sql admin = server_.Connect("postgres");
  WhileReading([&] { admin("UPDATE tablegc.control SET paused = true"); });

  const tablegc::Run paused = Collect(1);
  EXPECT_EQ(paused.state, RunState::kStopped);
  EXPECT_EQ(paused.dropped, 0);

  admin("UPDATE tablegc.control SET paused = false");
  EXPECT_EQ(Collect(1).dropped, 1);
}

TEST_F(LostCountsTest, ABatchThatIsTriedAgainReadsNoTableAgain) {
  Uncounted("CREATE TABLE tmp_1 (a int); CREATE TABLE tmp_2 (a int)");
  server_.Set("log_statement", "all");
  Survey();
  rig_.Before("Drop", [] { return absl::AbortedError("a lock was not free"); });

  EXPECT_EQ(Collect(2).dropped, 2);
  const std::vector<std::string> around_reads = absl::StrSplit(server_.log(), "FROM ONLY scratch.");
  EXPECT_EQ(around_reads.size() - 1, 2);
}

TEST_F(LostCountsTest, SmallTablesShareTheTransactionThatReadsThemAndNoRowIsMissed) {
  constexpr int kTables = 250;
  Sql admin = server_.Connect("postgres");
  admin("SET track_counts = off; SET ROLE app");
  admin.Repeat(1, kTables, "CREATE TABLE scratch.tmp_# AS SELECT # a");
  Survey();
  Uncounted(
      "INSERT INTO tmp_1 VALUES (0); UPDATE tmp_101 SET a = 0; INSERT INTO tmp_250 VALUES (0)");
  server_.Set("log_statement", "all");

  EXPECT_EQ(Collect(kTables).dropped, kTables - 3);

  EXPECT_THAT(rig_.States(), ElementsAre(Key("tmp_1"), Key("tmp_101"), Key("tmp_250")));
  const std::vector<std::string> transactions = absl::StrSplit(server_.log(), "BEGIN ISOLATION");
  EXPECT_LT(transactions.size(), kTables / 2);
}

TEST_F(LostCountsTest, ASmallTableIsUnlockedAsSoonAsItHasBeenRead) {
  Uncounted("CREATE TABLE tmp_1 AS SELECT 1 a; CREATE TABLE tmp_2 AS SELECT 1 a");
  Survey();
  Sql admin = server_.Connect("postgres");
  const std::vector<Oid> tables = {
      static_cast<Oid>(admin.Int("SELECT 'scratch.tmp_1'::regclass::oid")),
      static_cast<Oid>(admin.Int("SELECT 'scratch.tmp_2'::regclass::oid"))};
  admin("BEGIN; LOCK scratch.tmp_2");
  const auto reader = rig_.database().Begin(TransactionMode::kWrite).value();
  reader->SetBounds({.lock_wait = absl::Milliseconds(10)});

  EXPECT_THAT(reader->store().ScreenForNewRows(tables).value(), ElementsAre(tables[1]));
  EXPECT_EQ(admin.Int("SELECT count(*) FROM pg_locks WHERE relation = 'scratch.tmp_1'::regclass"),
            0);
}

TEST_F(LostCountsTest, ATableThatIsLockedWhileItsSchemaIsMeasuredIsStillRead) {
  Uncounted("CREATE TABLE t AS SELECT 1 a");
  rig_.Configure(
      "rules: [{name: all, whole_schemas: scratch, older_than: 0s, action: drop}]\n"
      "limits: {retry_for: 0s}");
  Survey();
  Sql writer = server_.Connect("postgres");
  rig_.Before("FindFilled", [&] {
    writer("SET track_counts = off; BEGIN; LOCK scratch.t; INSERT INTO scratch.t VALUES (2)");
    rig_.Before("Blockers", [&] {
      writer("COMMIT");
      return kOk;
    });
    return kOk;
  });

  EXPECT_THAT(rig_.Collect().listed, Contains(ExplainedAs(HasSubstr("has just been written"))));
  EXPECT_EQ(writer.Int("SELECT count(*) FROM scratch.t"), 2);
}

// A database has the same OIDs as its template.
TEST_F(LostCountsTest, ALockInAnotherDatabaseHidesNothingAboutATable) {
  Uncounted(
      "CREATE TABLE tmp_empty (); CREATE TABLE tmp_parent (day date);"
      "CREATE TABLE tmp_filled (CHECK (day < '2020-01-01')) INHERITS (tmp_parent);"
      "INSERT INTO tmp_filled VALUES ('2019-01-01')");
  server_.Connect("postgres", "postgres")("CREATE DATABASE copy TEMPLATE app");
  Sql copy = server_.Connect("postgres", "copy");
  const Oid empty = copy.Int("SELECT 'scratch.tmp_empty'::regclass::oid");
  const std::vector<Oid> filled = {
      static_cast<Oid>(copy.Int("SELECT 'scratch.tmp_filled'::regclass::oid"))};
  copy("BEGIN; LOCK scratch.tmp_empty, scratch.tmp_filled");
  const auto reader = rig_.database().Begin(TransactionMode::kRead).value();

  EXPECT_THAT(reader->store().FindFilled({&empty, 1}).value(), FieldsAre(IsEmpty(), IsEmpty()));
  EXPECT_EQ(reader->catalog().Inspect(filled, Depth::kThorough)->footprints.at(filled[0]).pages, 1);
  const Table table = reader->catalog().Tables(filled, {.rows = true, .checks = true})->front();
  EXPECT_TRUE(table.has_rows);
  EXPECT_TRUE(table.uncommon && !table.uncommon->checks.empty());
}

TEST_F(LostCountsTest, ATableWhoseRowsAreHiddenStaysUntilItIsReleased) {
  Uncounted(
      "CREATE TABLE tmp_idle (); CREATE TABLE tmp_hidden (); CREATE TABLE tmp_revoked ();"
      "ALTER TABLE tmp_hidden ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;"
      "REVOKE SELECT ON tmp_revoked FROM app");
  Survey();

  const tablegc::Run run = Collect(3);
  EXPECT_EQ(run.dropped, 1);
  const auto hidden = ExplainedAs(HasSubstr("hides them"));
  EXPECT_THAT(run.listed, ElementsAre(hidden, hidden));

  const std::vector<TableName> names = {N("tmp_hidden"), N("tmp_revoked")};
  ASSERT_EQ(Register(rig_.database(), {}, names, {absl::Hours(1)}).status(), absl::OkStatus());
  ASSERT_EQ(Release(rig_.database(), {}, {names}).status(), absl::OkStatus());
  EXPECT_EQ(Collect(2).dropped, 2);
}

}  // namespace
}  // namespace tablegc::testing
