// Tests the partitions of a parent on which queries always overlap, so that no batch can lock it.

#include "tests/server/detach_fixture.h"

namespace tablegc::testing {
namespace {

TEST_F(DetachTest, OldPartitionsAreDroppedAndNobodyWaits) {
  Serve(kDropTmp + kPatience);
  OverlapQueries();
  if (IsRefusedAsTooOld()) return;

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 3);

  ExpectThatNoQueryWaited();
  EXPECT_THAT(server_.log(), HasSubstr("DETACH PARTITION scratch.tmp_1 CONCURRENTLY"));
  EXPECT_THAT(Tables(), IsEmpty());
  EXPECT_EQ(Ledger(), 3);
  EXPECT_EQ(Marks("quarantine"), 0);
}

TEST_F(DetachTest, ARestoreOfPartitionsTreesAndForeignKeysGivesTheSameDump) {
  app_(
      "CREATE TABLE public.ids (id int PRIMARY KEY); INSERT INTO public.ids SELECT "
      "generate_series(1, 99);"
      "ALTER TABLE public.events ADD FOREIGN KEY (id) REFERENCES public.ids;"
      "CREATE TABLE tmp_5 PARTITION OF public.events FOR VALUES FROM (50) TO (60) PARTITION BY "
      "LIST (id);"
      "CREATE TABLE tmp_5_1 PARTITION OF tmp_5 FOR VALUES IN (51)");
  admin_("INSERT INTO public.events VALUES (51)");
  const std::string before = Dump();
  Service& service = Serve(kQuarantineTmp + kPatience);
  OverlapQueries();
  if (IsRefusedAsTooOld()) return;

  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 5);
  EXPECT_EQ(Rows("public.events"), 0);
  EXPECT_EQ(admin_.Int("SELECT count(*) FROM pg_constraint WHERE contype = 'c' AND conrelid IN"
                       " (SELECT relid FROM tablegc.marks)"),
            1);
  service.Ask({"restore", "--run", "1"});

  ExpectThatNoQueryWaited();
  EXPECT_EQ(Dump(), before);
}

TEST_F(DetachTest, AHoldDuringTheDetachAttachesThePartitionAgain) {
  const std::string before = Dump();
  Service& service = Serve(TmpRule("action: drop, exclude: [tmp_2, tmp_3]") + kPatience);
  OverlapQueries();
  if (IsRefusedAsTooOld()) return;

  Interrupt({"run", "--yes"}, "ALTER TABLE", 1, [&] {
    EXPECT_EQ(Pending(), "scratch.tmp_1");
    EXPECT_THAT(Why("scratch.tmp_1"), HasSubstr("run 1 has begun to detach it from public.events"));
    service.Ask({"hold", "scratch.tmp_1", "--note", "needed"});
  });

  ExpectThatNoQueryWaited();
  RemovePause();
  EXPECT_EQ(Dump(), before);
  EXPECT_THAT(Why("scratch.tmp_1"), HasSubstr("(needed)"));
  EXPECT_EQ(Marks("quarantine"), 0);
}

// Runs SQL while the run waits for a transaction on the parent, with tmp_1 half detached.
class DuringTheDetachTest : public DetachTest {
 protected:
  Json CollectAround(const std::string& sql, int status) {
    // The trigger delays the DETACH until the transaction that it is to wait for has begun.
    admin_(R"(
      CREATE FUNCTION public.wait() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
        IF current_query() LIKE '%CONCURRENTLY' THEN PERFORM pg_advisory_xact_lock(7); END IF;
      END $$;
      CREATE EVENT TRIGGER wait ON ddl_command_start EXECUTE FUNCTION public.wait();
      SELECT pg_advisory_lock(7))");
    Process run(CollectCommand());
    EXPECT_TRUE(SomeSession("wait_event = 'advisory' AND query LIKE '%CONCURRENTLY'"));
    Sql reader = Holding("LOCK ONLY public.events IN ACCESS SHARE MODE");
    admin_("SELECT pg_advisory_unlock(7)");
    EXPECT_TRUE(Eventually([&] { return Pending() == "scratch.tmp_1"; }));
    server_.Connect()(sql);
    reader("COMMIT");
    const Ended ended = run.Wait();
    EXPECT_EQ(ended.status, status) << ended.out;
    return Json(ended.out);
  }

  void ServeWith(const std::string& terms) {
    Serve(TmpRule("exclude: [tmp_2, tmp_3], " + terms) + "limits: {retry_for: 8s}");
    OverlapQueries();
  }
};

TEST_F(DuringTheDetachTest, ARenamedPartitionIsAttachedAgainUnderItsNewName) {
  ServeWith("action: drop");
  if (IsRefusedAsTooOld()) return;
  CollectAround("ALTER TABLE scratch.tmp_1 RENAME TO kept", 0);

  EXPECT_EQ(Rows("public.events"), 30);
  EXPECT_EQ(Rows("scratch.kept"), 10);
  EXPECT_EQ(Marks("quarantine"), 0);
}

TEST_F(DuringTheDetachTest, TheRegistryIsAskedAgainAndOnCollectRunsOnlyWithTheDrop) {
  app_(
      "CREATE TABLE public.garbage (name text); INSERT INTO public.garbage VALUES ('tmp_1'), "
      "('x')");
  ServeWith(
      "action: drop, only_in: 'TABLE public.garbage', on_collect: 'DELETE FROM public.garbage'");
  if (IsRefusedAsTooOld()) return;
  CollectAround("DELETE FROM public.garbage WHERE name = 'tmp_1'", 0);

  EXPECT_EQ(Rows("public.events"), 30);
  EXPECT_EQ(Rows("public.garbage"), 1);
}

TEST_F(DuringTheDetachTest, ANewViewPreventsTheQuarantine) {
  ServeWith("action: quarantine");
  if (IsRefusedAsTooOld()) return;
  CollectAround("CREATE VIEW public.report AS TABLE scratch.tmp_1", 3);

  EXPECT_EQ(Rows("public.events"), 30);
}

TEST_F(DuringTheDetachTest, AWriteKeepsAPartitionThatARuleTakesForItsAgeAlone) {
  // These queries lock the parent, but do not count as use of its partitions.
  Serve(
      "rules: [{name: tmp, tables: tmp_1, older_than: 1ms, action: drop}]\nlimits: {retry_for: "
      "8s}");
  OverlapQueries("ONLY public.events");
  if (IsRefusedAsTooOld()) return;
  CollectAround(
      "INSERT INTO scratch.tmp_1 VALUES (15) ON CONFLICT (id) DO UPDATE SET id = 15; SELECT "
      "pg_sleep(1)",
      3);

  EXPECT_EQ(Rows("public.events"), 30);
}

TEST_F(DuringTheDetachTest, APartitionThatCannotBeAttachedAgainFailsEveryRunUntilItIsRestored) {
  ServeWith("action: drop");
  if (IsRefusedAsTooOld()) return;
  const auto says_so = HasSubstr("scratch.tmp_1 is missing from public.events");
  admin_(R"(
      CREATE FUNCTION public.refuse() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
        IF current_query() LIKE '%ATTACH PARTITION%' THEN RAISE 'not today'; END IF;
      END $$;
      CREATE EVENT TRIGGER refuse ON ddl_command_start EXECUTE FUNCTION public.refuse())");

  EXPECT_THAT(CollectAround("SELECT tablegc.hold('scratch.tmp_1')", 1).Text("runs.0.message"),
              says_so);
  EXPECT_THAT(Collect(1).Text("runs.0.message"), AllOf(says_so, HasSubstr("not today")));

  admin_("DROP EVENT TRIGGER refuse");
  service_->Ask({"restore", "scratch.tmp_1"});
  EXPECT_EQ(Rows("public.events"), 30);
  Collect();
}

TEST_F(DetachTest, WithADefaultPartitionWhySaysWhatWouldHelp) {
  app_("CREATE TABLE public.rest PARTITION OF public.events DEFAULT");
  Serve(kDropTmp + "limits: {retry_for: 1s}");
  OverlapQueries();
  if (IsRefusedAsTooOld()) return;

  const auto advice = HasSubstr("do without its default partition public.rest");
  EXPECT_THAT(Collect(3).Each("runs.0.set_aside", "explanation"), AllOf(SizeIs(3), Each(advice)));
  EXPECT_TRUE(Eventually([&] { return ::testing::Matches(advice)(Why("scratch.tmp_1")); }));
  EXPECT_EQ(Rows("public.events"), 30);
}

TEST_F(DetachTest, OneLongReportIsWaitedForAndCausesNoDetach) {
  Serve(kDropTmp + kPatience);
  const Sql report = Holding("SELECT FROM public.events");

  EXPECT_EQ(Collect(3).Text("runs.0.set_aside.0.reason"), "REASON_LIVE_TABLE_BUSY");
  EXPECT_THAT(server_.log(), Not(HasSubstr("DETACH PARTITION")));
}

}  // namespace
}  // namespace tablegc::testing
