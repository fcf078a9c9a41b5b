// A tree that takes several transactions, and what can come between them.

#include "tests/server/tree_fixture.h"

namespace tablegc::testing {
namespace {

using TreeStepsTest = TreeTest;

const Service::Arguments kRun = {"run", "--yes"};

TEST_F(TreeStepsTest, ALimitLeavesATreeWholeUnderItsNameOrTakesTheNameFirst) {
  CreateTree(600);
  Service& service = Serve(kQuarantineTmp);
  const Json too_small = service.Ask({"run", "--yes", "--max-tables", "400"}, 3);
  EXPECT_THAT(too_small.Text("runs.0.message"), HasSubstr("scratch.tmp_p is one of 601"));
  EXPECT_EQ(Rows(), 6000);

  service.Reload(Config(kQuarantineTmp + "limits: {stop_after_tables: 400}"));
  EXPECT_EQ(Collect(3).Int("runs.0.quarantined_count"), 400);
  EXPECT_FALSE(Exists("tmp_p"));
  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 201);
  EXPECT_THAT(Tables(), IsEmpty());

  EXPECT_EQ(service.Ask({"restore", "scratch.tmp_p"}).Int("table_count"), 601);
  EXPECT_EQ(Rows(), 6000);
}

TEST_F(TreeStepsTest, ARestoreThatALockStopsNeverExpiresAndIsFinishedByRepeatingIt) {
  CreateTree(60);
  Service& service = Serve(kQuarantineBriefly + kFewLocks);
  Collect();
  Sql reader = Holding("LOCK " + PresentName("scratch.tmp_p_30") + " IN ACCESS SHARE MODE");

  const Ended stopped = service.Cli({"restore", "scratch.tmp_p"});
  EXPECT_EQ(stopped.status, 1);
  EXPECT_THAT(stopped.err, HasSubstr("scratch.tmp_p_30"));
  EXPECT_THAT(Tables(), AllOf(Not(IsEmpty()), Not(Contains("tmp_p"))));
  EXPECT_EQ(Collect().Int("runs.0.planned_count"), 0);

  reader("COMMIT");
  service.Ask({"restore", "scratch.tmp_p"});
  EXPECT_EQ(Rows(), 600);
}

TEST_F(TreeStepsTest, AnotherInstanceFinishesARestoreThatWasKilled) {
  CreateTree(60);
  Serve(kQuarantineBriefly + kFewLocks);
  Collect();
  Interrupt({"restore", "scratch.tmp_p"}, "ALTER TABLE", 3, [this] { KillService(); });
  ASSERT_THAT(Tables(), AllOf(Not(IsEmpty()), Not(Contains("tmp_p"))));

  Service& other = Serve(kQuarantineBriefly);
  EXPECT_TRUE(Eventually([&] { return Exists("tmp_p"); }));
  EXPECT_THAT(other.Ask({"restore", "scratch.tmp_p"}).Text("notes.0"), HasSubstr("has been back"));
  EXPECT_EQ(Collect().Int("runs.0.planned_count"), 0);
  EXPECT_EQ(Rows(), 600);
  EXPECT_EQ(Ledger("restored"), 61);
}

TEST_F(TreeStepsTest, ARestoreIsNoSuccessIfMembersAreDroppedMeanwhile) {
  CreateTree(60);
  Serve(kQuarantineTmp + kFewLocks);
  Collect();
  std::string members = PresentName("scratch.tmp_p_1");
  for (int i = 2; i <= 12; ++i) members += ", " + PresentName(fmt::format("scratch.tmp_p_{}", i));

  const Ended ended = Interrupt({"restore", "scratch.tmp_p"}, "ALTER TABLE", 1,
                                [&] { admin_("DROP TABLE " + members); });

  EXPECT_EQ(ended.status, 3);
  EXPECT_THAT(Unwrapped(ended.out + ended.err),
              AllOf(HasSubstr("scratch.tmp_p_1 has been dropped during the restore"),
                    HasSubstr("have changed 2 more")));
  EXPECT_EQ(Rows(), 480);
}

TEST_F(TreeStepsTest, ARestoreIsNoSuccessIfAMemberIsDetachedMeanwhile) {
  CreateTree(60);
  Serve(kQuarantineTmp + kFewLocks);
  Collect();
  const std::string detach =
      fmt::format("ALTER TABLE {} DETACH PARTITION {}", PresentName("scratch.tmp_p"),
                  PresentName("scratch.tmp_p_1"));

  const Ended ended =
      Interrupt({"restore", "scratch.tmp_p"}, "ALTER TABLE", 1, [&] { admin_(detach); });

  EXPECT_EQ(ended.status, 3);
  EXPECT_THAT(Unwrapped(ended.out + ended.err),
              HasSubstr("its rows are missing from scratch.tmp_p"));
  EXPECT_EQ(Rows(), 590);
}

TEST_F(TreeStepsTest, AnotherInstanceFinishesADropThatWasKilledEvenWithoutTheRule) {
  for (const std::string tag : {"ALTER TABLE", "DROP TABLE"}) {
    CreateTree(60);
    Serve(kDropTmp + kFewLocks);
    Interrupt(kRun, tag, 3, [this] { KillService(); });
    EXPECT_FALSE(Exists("tmp_p"));
    EXPECT_LT(Ledger() % 61, 60);

    Serve("");
    EXPECT_EQ(service_->Ask({"why", "scratch.tmp_p"}).Text("table.reason"), "REASON_UNFINISHED");
    Collect();
    EXPECT_EQ(admin_.Int("SELECT count(*) FROM pg_class WHERE relname LIKE 'tmp\\_p%'"), 0);
    admin_("DROP FUNCTION public.pause CASCADE; DROP SEQUENCE public.transactions");
  }
  EXPECT_THAT(admin_.Column("SELECT concat(source, count(*)) FROM tablegc.ledger"
                            " WHERE event = 'dropped' GROUP BY source"),
              ElementsAre("tmp122"));
}

TEST_F(TreeStepsTest, AHoldWhileTheMembersMoveLosesNothing) {
  CreateTree(60);
  Service& service = Serve(kDropTmp + kFewLocks);
  Interrupt(kRun, "ALTER TABLE", 3, [&] { service.Ask({"hold", "scratch.tmp_p"}); });

  EXPECT_EQ(Ledger(), 0);
  service.Ask({"restore", "scratch.tmp_p"});
  EXPECT_EQ(Rows(), 600);
}

TEST_F(TreeStepsTest, AHoldOnAnyMemberStopsADropAndSaysWhatHasGone) {
  CreateTree(60);
  Service& service = Serve(kDropTmp + kFewLocks);
  int64_t dropped = 0;
  Interrupt(kRun, "DROP TABLE", 2, [&] {
    dropped = Ledger();
    const Json held = service.Ask({"hold", "scratch.tmp_p_60"}, 3);
    EXPECT_THAT(held.Text("notes.0"), HasSubstr(fmt::format("{} of its 61 tables", dropped)));
  });
  ASSERT_GT(dropped, 0);
  Collect();
  EXPECT_EQ(Ledger(), dropped);

  const Ended restored = service.Cli({"restore", "scratch.tmp_p"});
  EXPECT_EQ(restored.status, 3);
  EXPECT_THAT(restored.out, HasSubstr("tablegc history scratch.tmp_p --members"));
  EXPECT_EQ(Rows(), 600 - 10 * dropped);
}

TEST_F(TreeStepsTest, AViewThatComesDuringADropLeavesTheRestFlagged) {
  CreateTree(60);
  Service& service = Serve(kDropTmp + kFewLocks);
  service.Ask({"run", "--yes", "--max-tables", "20"}, 3);
  app_("CREATE VIEW public.report AS TABLE " + PresentName("scratch.tmp_p_60"));

  Collect();
  EXPECT_EQ(Ledger(), 20);
  EXPECT_EQ(StateOf("scratch.tmp_p"), "TABLE_STATE_FLAGGED");
  EXPECT_THAT(Why("scratch.tmp_p"),
              AllOf(HasSubstr("view public.report"), HasSubstr("incomplete")));
}

TEST_F(TreeStepsTest, WhatWouldStopTheLastMemberStopsTheFirst) {
  CreateTree(60);
  Service& service = Serve(kDropTmp + kFewLocks);
  admin_("GRANT pg_read_all_stats TO gc");
  Sql reader = Holding("TABLE scratch.tmp_p_60; SELECT pg_sleep(0.2)");
  EXPECT_THAT(Collect(3).Text("runs.0.set_aside.0.explanation"), HasSubstr("tmp_p_60"));
  reader("COMMIT");

  app_("CREATE VIEW public.report AS TABLE tmp_p_60");
  EXPECT_THAT(Collect(3).Each("runs.0.set_aside", "table"), ElementsAre("scratch.tmp_p"));
  EXPECT_THAT(Tables(), SizeIs(61));
  EXPECT_THAT(service.Ask({"history"}).Each("entries", "id"), IsEmpty());
}

TEST_F(TreeStepsTest, ALargeSubtreeLeavesItsLiveParentInOneStepAndReturnsInOne) {
  CreateTree(25);
  app_(
      "CREATE TABLE public.events (id int) PARTITION BY RANGE (id);"
      "ALTER TABLE public.events ATTACH PARTITION tmp_p FOR VALUES FROM (0) TO (1000)");
  Service& service = Serve(kQuarantineTmp + "limits: {stop_after_tables: 10, max_stall: 10s}");
  Collect(3);
  EXPECT_EQ(Rows("public.events"), 0);

  service.Ask({"restore", "scratch.tmp_p"});
  EXPECT_EQ(Rows("public.events"), 250);
}

TEST_F(TreeStepsTest, TenThousandPartitionsGoAndReturnOnStockLockSettings) {
  CreateTree(10'000);
  Service& service = Serve(kQuarantineTmp);
  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 10'001);
  EXPECT_THAT(service.Cli({"restore", "scratch.tmp_p"}).out,
              AllOf(HasSubstr("Restored 10,001 tables"), Not(HasSubstr("and 1 more"))));
  // Count the rows in pieces, because one query on all partitions would overflow the lock table.
  for (int from = 10; from < 100'010; from += 20'000) {
    EXPECT_EQ(Rows(fmt::format("tmp_p WHERE id >= {} AND id < {}", from, from + 20'000)), 20'000);
  }

  service.Ask({"unhold", "scratch.tmp_p"});
  service.Reload(Config(kDropTmp));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 10'001);
  EXPECT_EQ(service.Metric(R"(tablegc_errors_total{database="app",kind="lock_table"})"), 0);
}

TEST_F(TreeStepsTest, EndedLeasesOnMembersThatHadYetToMoveDoNotOutliveARestore) {
  CreateTree(60, "staged");
  Service& service = Serve("limits: {lock_share: 0.01, stop_after_tables: 10}");
  app_("SELECT tablegc.lease(relid, '1 ms', NULL, '1 day') FROM pg_partition_tree('staged')");
  Collect(3);
  service.Ask({"restore", "scratch.staged"});
  service.Ask({"unhold", "scratch.staged"});

  EXPECT_EQ(Collect().Int("runs.0.planned_count"), 0);
  EXPECT_EQ(Rows("staged"), 600);
}

TEST_F(TreeStepsTest, ALossIsReportedEveryTimeWhateverCausedItAndWhateverWasAddedSince) {
  CreateTree(60);
  Service& service = Serve(kQuarantineTmp + "limits: {lock_share: 0.01, stop_after_tables: 10}");
  Collect(3);
  app_("DROP TABLE " + Tables().front());
  app_("CREATE TABLE tmp_new PARTITION OF " + PresentName("scratch.tmp_p") + " DEFAULT");

  for (int time = 0; time < 2; ++time) {
    EXPECT_THAT(service.Ask({"restore", "scratch.tmp_p"}, 3).Each("notes", ""),
                Contains(HasSubstr("is incomplete")));
  }
  EXPECT_EQ(Rows(), 590);
}

TEST_F(TreeStepsTest, AViewOnTheRootThatComesDuringADropKeepsTheRemainingLeaves) {
  CreateTree(60);
  Service& service = Serve(kDropTmp + kFewLocks);
  const std::string root = admin_.Text("SELECT 'tmp_p'::regclass::oid");
  service.Ask({"run", "--yes", "--max-tables", "20"}, 3);
  app_("CREATE VIEW public.report AS TABLE " + admin_.Text("SELECT " + root + "::regclass"));

  service.Cli({"run", "--yes"});
  EXPECT_EQ(Rows("public.report"), 400);
}

TEST_F(TreeStepsTest, ALargeTreeThatRefersToItselfStillGoesIntoQuarantineAndReturns) {
  CreateTree(40);
  app_(
      "ALTER TABLE tmp_p ADD PRIMARY KEY (id), ADD up int; ALTER TABLE tmp_p ADD FOREIGN KEY (up) "
      "REFERENCES tmp_p");
  Service& service = Serve(kQuarantineTmp + kFewLocks);

  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 41);
  service.Ask({"restore", "scratch.tmp_p"});
  EXPECT_EQ(Rows(), 400);
}

}  // namespace
}  // namespace tablegc::testing
