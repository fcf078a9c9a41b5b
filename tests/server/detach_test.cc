// Tests the partitions of a parent on which queries always overlap, so that no batch can lock it.

#include <list>

#include "tests/server/traffic.h"
#include "tests/server/tree_fixture.h"

namespace tablegc::testing {
namespace {

const std::string kPatience = "limits: {retry_for: 4s}\n";

class DetachTest : public TreeTest {
 protected:
  // Creates the live table `events`, with 10 rows in each of its three due partitions.
  DetachTest() {
    CreateTree(3, "events", "tmp_");
    app_(
        "ALTER TABLE events SET SCHEMA public; ALTER TABLE public.events ADD PRIMARY KEY (id);"
        "CREATE TABLE public.today PARTITION OF public.events FOR VALUES FROM (100) TO (200);"
        "ALTER TABLE tmp_1 ADD CHECK (id IS NOT NULL AND id > 0)");
    server_.Set("log_statement", "ddl");
  }

  // A wait of over 100 ms for a lock would end a query with an error.
  void OverlapQueries(const std::string& table = "public.events") {
    for (const char* seconds : {"0.31", "0.43", "0.59"}) {
      queries_.emplace_back(server_, fmt::format("SET lock_timeout = '100ms'; SELECT pg_sleep({}),"
                                                 " (SELECT count(*) FROM {})",
                                                 seconds, table));
    }
  }

  void ExpectThatNoQueryWaited() {
    for (Traffic& traffic : queries_) EXPECT_THAT(traffic.Stop(), IsEmpty());
    queries_.clear();
  }

  // PostgreSQL 13 has no DETACH CONCURRENTLY. There this function expects that a run leaves every
  // row and says what would help, and returns true.
  bool IsRefusedAsTooOld() {
    if (admin_.Int("SHOW server_version_num") >= 140000) return false;
    const int64_t rows = Rows("public.events");
    EXPECT_THAT(Collect(3).Each("runs.0.set_aside", "explanation"),
                AllOf(Not(IsEmpty()), Each(HasSubstr("upgrade to PostgreSQL 14"))));
    EXPECT_EQ(Rows("public.events"), rows);
    return true;
  }

  int64_t Marks(const std::string& kind) {
    return admin_.Int("SELECT count(*) FROM tablegc.marks WHERE kind = '" + kind + "'");
  }
  // The partition that is half detached.
  std::string Pending() {
    return admin_.Text(
        "SELECT 'scratch.' || inhrelid::regclass FROM pg_inherits WHERE inhdetachpending");
  }
  // Starts a run, and kills the service while the first partition is half detached. Returns false
  // if the server is too old for that.
  bool LeaveHalfDetached() {
    Serve(kDropTmp + kPatience);
    OverlapQueries();
    if (IsRefusedAsTooOld()) return false;
    Interrupt({"run", "--yes"}, "ALTER TABLE", 1, [&] {
      KillService();
      EXPECT_TRUE(Eventually([&] {
        return admin_.Int("SELECT count(*) FROM pg_stat_activity WHERE usename = 'gc'") == 0;
      }));
    });
    RemovePause();
    return true;
  }
  // Removes what Interrupt() has created, so that dumps can be compared.
  void RemovePause() {
    admin_("DROP FUNCTION public.pause CASCADE; DROP SEQUENCE public.transactions");
  }

  // Returns a command that works without a service, under a configuration with `rules` if given.
  Command OneOff(const Service::Arguments& arguments, const std::string& rules = "") {
    Command command = {{Tablegc(), "--postgres", server_.Conninfo()}};
    if (!rules.empty())
      command = {{Tablegc(), "--config", files_.Write("tablegc.yaml", Config(rules))}};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    return command;
  }

  TempDir files_;
  std::list<Traffic> queries_;
};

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

TEST_F(DetachTest, AfterAKillTheNextInstanceUndoesTheDetachAndALaterRunRepeatsIt) {
  const std::string before = Dump();
  if (!LeaveHalfDetached()) return;
  ASSERT_NE(Pending(), "");

  Serve(kDropTmp + kPatience);

  ASSERT_TRUE(Eventually([&] { return Marks("quarantine") == 0; })) << service_->log();
  EXPECT_EQ(Dump(), before);
  EXPECT_EQ(Marks("hold"), 0);
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 3);
  ExpectThatNoQueryWaited();
}

TEST_F(DetachTest, ARestoreByNameBringsBackAPartitionThatAKilledRunLeftHalfDetached) {
  const std::string before = Dump();
  if (!LeaveHalfDetached()) return;

  MustExecute(OneOff({"restore", Pending()}));

  ExpectThatNoQueryWaited();
  EXPECT_EQ(Dump(), before);
  EXPECT_EQ(Marks("hold"), 1);
}

TEST_F(DetachTest, WithoutAServiceARunFirstUndoesTheDetachOfAKilledRun) {
  if (!LeaveHalfDetached()) return;

  Process(OneOff({"run", "--yes"}, kDropTmp + kPatience)).Wait();

  EXPECT_EQ(Ledger(), 2);
  EXPECT_EQ(Rows("public.events"), 10);
}

TEST_F(DetachTest, ARunAttachesWhatAKilledRunLeftDetachedBeforeItsFirstBatch) {
  if (!LeaveHalfDetached()) return;
  ExpectThatNoQueryWaited();

  Process(OneOff({"run", "--yes"}, kDropTmp)).Wait();

  EXPECT_EQ(admin_.Text("SELECT string_agg(event, ' ' ORDER BY at) FROM tablegc.ledger"),
            "restored dropped dropped");
}

TEST_F(DetachTest, WhyInSqlSaysThatAKilledRunHasLeftAPartitionDetached) {
  if (!LeaveHalfDetached()) return;
  const std::string partition = Pending();
  const std::string why = "SELECT tablegc.why('" + partition + "')";
  const auto says_so = HasSubstr("its rows may be missing from public.events");

  EXPECT_THAT(app_.Text(why), AllOf(says_so, HasSubstr("SELECT tablegc.hold(")));
  app_("SELECT tablegc.hold('" + partition + "')");
  EXPECT_THAT(app_.Text(why), AllOf(says_so, HasSubstr("will not be dropped")));

  MustExecute(OneOff({"restore", partition}));
  EXPECT_THAT(app_.Text(why), Not(says_so));
}

// Tests the tree of a partition that a killed run has left half or fully detached.
class LeftDetachedTest : public DetachTest, public ::testing::WithParamInterface<bool> {
 protected:
  bool Prepare() {
    if (!LeaveHalfDetached()) return false;
    ExpectThatNoQueryWaited();
    partition_ = Pending();
    if (GetParam()) app_("ALTER TABLE public.events DETACH PARTITION " + partition_ + " FINALIZE");
    admin_("ALTER TABLE public.today SET SCHEMA scratch");
    admin_("ALTER TABLE public.events SET SCHEMA scratch");
    return true;
  }

  Ended Sweep(const std::string& table = "scratch.events") {
    return Process(OneOff({"sweep", "--table", table, "--take-along", "partitions", "--yes"}))
        .Wait();
  }

  std::string partition_;
};

TEST_P(LeftDetachedTest, AHoldOnThePartitionKeepsItsTree) {
  if (!Prepare()) return;
  app_("SELECT tablegc.hold('" + partition_ + "')");

  EXPECT_EQ(Sweep().status, 3);

  EXPECT_EQ(Rows("scratch.events"), 30);
}

TEST_P(LeftDetachedTest, ASweepSaysWhyTheTreeStaysAndTheNextOneTakesItWhole) {
  if (!Prepare()) return;

  const Ended first = Sweep();

  EXPECT_EQ(first.status, 3);
  EXPECT_THAT(Unwrapped(first.out + first.err),
              HasSubstr("has begun to detach its partition " + partition_));
  EXPECT_EQ(Rows("scratch.events"), 30);
  EXPECT_EQ(Sweep().status, 0);
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_P(LeftDetachedTest, ASweepOfThePartitionOrOfItsSubPartitionIsNoSuccess) {
  app_(
      "DROP TABLE tmp_1, tmp_2, tmp_3;"
      "CREATE TABLE tmp_5 PARTITION OF public.events FOR VALUES FROM (50) TO (60)"
      " PARTITION BY LIST (id);"
      "CREATE TABLE tmp_5_1 PARTITION OF tmp_5 FOR VALUES IN (51)");
  if (!Prepare()) return;

  const Ended ended = Sweep(GetParam() ? "scratch.tmp_5_1" : "scratch.tmp_5");

  EXPECT_EQ(ended.status, 3);
  EXPECT_THAT(Unwrapped(ended.out + ended.err), HasSubstr("has begun to detach it from"));
  EXPECT_TRUE(Exists("scratch.tmp_5_1"));
}

TEST_P(LeftDetachedTest, TheParentStaysEvenIfThePartitionIsItsLastAndInAnotherSchema) {
  if (!Prepare()) return;
  for (const std::string other :
       {"scratch.tmp_1", "scratch.tmp_2", "scratch.tmp_3", "scratch.today"}) {
    if (other != partition_) app_("DROP TABLE " + other);
  }
  admin_("ALTER TABLE scratch.events SET SCHEMA public; ANALYZE public.events");

  EXPECT_EQ(Sweep("public.events").status, 3);

  EXPECT_TRUE(Exists("public.events"));
}

INSTANTIATE_TEST_SUITE_P(Detached, LeftDetachedTest, ::testing::Bool(),
                         [](const auto& fully) { return fully.param ? "Fully" : "Half"; });

// A survey that finds an unfinished detach briefly takes the advisory lock that allows only one
// detach at a time. These tests hold that lock themselves while a restore asks for it.
class WaitingRestoreTest : public DetachTest {
 protected:
  // Freezes the restore once it has been refused the lock, and calls `meanwhile` with the lock
  // free.
  Ended RestoreAround(const std::function<void()>& meanwhile) {
    partition_ = Pending();
    server_.Set("log_statement", "all");
    Sql survey = Holding("SELECT pg_advisory_xact_lock(x'74626763'::int, (1 << 20) + 6)");
    const size_t logged = server_.log().size();
    Process restore(OneOff({"restore", partition_}));
    EXPECT_TRUE(Eventually(
        [&] { return server_.log().find("pg_try_advisory_lock", logged) != std::string::npos; }));
    restore.Signal(SIGSTOP);
    EXPECT_TRUE(Eventually([&] {
      return admin_.Int(
                 "SELECT count(*) FROM pg_stat_activity WHERE state = 'active'"
                 " AND usename = 'gc'") == 0;
    }));
    survey("COMMIT");
    meanwhile();
    restore.Signal(SIGCONT);
    return restore.Wait();
  }

  std::string partition_;
};

TEST_F(WaitingRestoreTest, ItSucceedsOnceTheLockIsFree) {
  if (!LeaveHalfDetached()) return;

  const Ended ended = RestoreAround([] {});

  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_EQ(Rows("public.events"), 30);
}

TEST_F(WaitingRestoreTest, ItIsNoSuccessIfAnotherRestoreGivesTheTableAnotherName) {
  if (!LeaveHalfDetached()) return;

  const Ended ended =
      RestoreAround([&] { MustExecute(OneOff({"restore", partition_, "--as", "other"})); });

  EXPECT_EQ(ended.status, 3);
  EXPECT_THAT(Unwrapped(ended.out + ended.err),
              HasSubstr(partition_ + " is back, but under the name scratch.other"));
  EXPECT_EQ(Rows("scratch.other"), 10);
}

TEST_F(WaitingRestoreTest, ItIsNoSuccessIfAnotherRestoreLeavesThePartitionDetached) {
  if (!LeaveHalfDetached()) return;

  const Ended ended =
      RestoreAround([&] { MustExecute(OneOff({"restore", partition_, "--as", partition_})); });

  EXPECT_EQ(ended.status, 3);
  EXPECT_THAT(Unwrapped(ended.out + ended.err),
              HasSubstr("its rows are missing from public.events"));
  EXPECT_EQ(Rows("public.events"), 20);
}

TEST_F(WaitingRestoreTest, ItIsNoSuccessIfTheTableHasBeenTakenAgain) {
  if (!LeaveHalfDetached()) return;

  const Ended ended = RestoreAround([&] {
    ExpectThatNoQueryWaited();
    MustExecute(OneOff({"restore", partition_}));
    MustExecute(OneOff({"unhold", partition_}));
    MustExecute(OneOff({"run", "--yes"}, kQuarantineTmp));
  });

  EXPECT_EQ(ended.status, 3);
  EXPECT_THAT(Unwrapped(ended.out + ended.err),
              AllOf(HasSubstr("Restored 0 tables"), HasSubstr(partition_ + " is in quarantine")));
}

TEST_F(WaitingRestoreTest, ItIsNoSuccessIfTheTableHasBeenDropped) {
  if (!LeaveHalfDetached()) return;

  const Ended ended = RestoreAround([&] {
    ExpectThatNoQueryWaited();
    app_("DROP TABLE " + partition_);
  });

  EXPECT_EQ(ended.status, 3);
  EXPECT_THAT(Unwrapped(ended.out + ended.err), HasSubstr(partition_ + " has been dropped"));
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

TEST_F(DetachTest, WithoutAServiceAHoldAttachesWhatAKilledRunLeftDetached) {
  if (!LeaveHalfDetached()) return;

  MustExecute(OneOff({"hold", Pending()}, kDropTmp));

  EXPECT_EQ(Rows("public.events"), 30);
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
