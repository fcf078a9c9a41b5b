// Tests what becomes of a partition if the run that is detaching it is killed.

#include "tests/server/detach_fixture.h"

namespace tablegc::testing {
namespace {

class KilledDetachTest : public DetachTest {
 protected:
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

  // Returns a command that works without a service, under a configuration with `rules` if given.
  Command OneOff(const Service::Arguments& arguments, const std::string& rules = "") {
    Command command = {{Tablegc(), "--postgres", server_.Conninfo()}};
    if (!rules.empty())
      command = {{Tablegc(), "--config", files_.Write("tablegc.yaml", Config(rules))}};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    return command;
  }

  TempDir files_;
};

TEST_F(KilledDetachTest, AfterAKillTheNextInstanceUndoesTheDetachAndALaterRunRepeatsIt) {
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

TEST_F(KilledDetachTest, ARestoreByNameBringsBackAPartitionThatAKilledRunLeftHalfDetached) {
  const std::string before = Dump();
  if (!LeaveHalfDetached()) return;

  MustExecute(OneOff({"restore", Pending()}));

  ExpectThatNoQueryWaited();
  EXPECT_EQ(Dump(), before);
  EXPECT_EQ(Marks("hold"), 1);
}

TEST_F(KilledDetachTest, WithoutAServiceARunFirstUndoesTheDetachOfAKilledRun) {
  if (!LeaveHalfDetached()) return;

  Process(OneOff({"run", "--yes"}, kDropTmp + kPatience)).Wait();

  EXPECT_EQ(Ledger(), 2);
  EXPECT_EQ(Rows("public.events"), 10);
}

TEST_F(KilledDetachTest, ARunAttachesWhatAKilledRunLeftDetachedBeforeItsFirstBatch) {
  if (!LeaveHalfDetached()) return;
  ExpectThatNoQueryWaited();

  Process(OneOff({"run", "--yes"}, kDropTmp)).Wait();

  EXPECT_EQ(admin_.Text("SELECT string_agg(event, ' ' ORDER BY at) FROM tablegc.ledger"),
            "restored dropped dropped");
}

TEST_F(KilledDetachTest, WhyInSqlSaysThatAKilledRunHasLeftAPartitionDetached) {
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

TEST_F(KilledDetachTest, WithoutAServiceAHoldAttachesWhatAKilledRunLeftDetached) {
  if (!LeaveHalfDetached()) return;

  MustExecute(OneOff({"hold", Pending()}, kDropTmp));

  EXPECT_EQ(Rows("public.events"), 30);
}

// Tests the tree of a partition that a killed run has left half or fully detached.
class LeftDetachedTest : public KilledDetachTest, public ::testing::WithParamInterface<bool> {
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
class WaitingRestoreTest : public KilledDetachTest {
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

}  // namespace
}  // namespace tablegc::testing
