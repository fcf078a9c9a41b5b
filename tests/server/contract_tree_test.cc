// What must hold for partition and inheritance trees on every back end.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "service/core/collect/upkeep.h"
#include "service/core/marks/restore.h"
#include "tests/server/back_end.h"
#include "tests/server/rig.h"

namespace tablegc::testing {
namespace {

using embedded::Bound;
using embedded::Partitioning;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;
using ::testing::Not;
using ::testing::Pair;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

const std::string kQuarantineForADay =
    "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: quarantine}]\n";
const std::string kSmallBatches = "limits: {lock_share: 0.02}";
constexpr int kLargeTree = 81;  // This many tables take several of the small batches.

absl::Status LostConnection() { return absl::UnavailableError("the connection broke"); }

class TreeContractTest : public ::testing::TestWithParam<std::string> {
 protected:
  void Partitioned(const std::string& table, Partitioning by = Partitioning::kList) {
    back_end_->CreateInTree(N(table), by, {});
  }
  // Creates a partition. Without a `bound`, it is a list partition whose value is its own name.
  void Partition(const std::string& table, const std::string& parent,
                 const std::optional<Bound>& bound = {}, Partitioning by = Partitioning::kNone) {
    back_end_->CreateInTree(N(table), by, {{N(parent)}, bound.value_or(Bound::List(table))});
  }
  void Heir(const std::string& table, const std::vector<TableName>& parents = {}) {
    back_end_->CreateInTree(N(table), Partitioning::kNone, {parents});
  }
  void LargeTree() {
    Partitioned("tmp_p");
    for (int i = 1; i < kLargeTree; ++i) Partition(fmt::format("tmp_p_{}", i), "tmp_p");
  }

  // Returns the tables that are not in quarantine, each with the names of its parents.
  std::map<std::string, std::string> Live() {
    std::map<std::string, std::string> live;
    const auto plan = rig_.MakePlan();
    for (const Entry& entry : plan->survey.entries) {
      if (entry.table.name.schema != "scratch" || entry.table.kind != Kind::kTable) continue;
      std::vector<std::string> parents;
      for (Oid up : entry.table.parents) parents.push_back(plan->survey.Find(up)->table.name.table);
      live[entry.table.name.table] = absl::StrJoin(parents, " ");
    }
    return live;
  }

  std::map<Event, int> Events() {
    std::map<Event, int> events;
    for (const LedgerEntry& entry : rig_.Ledger()) ++events[entry.event];
    return events;
  }

  // Returns each entry as "event name +members", with "only" if the entry lacks the root's own row.
  std::vector<std::string> History(const HistoryQuery& query) {
    std::vector<std::string> lines;
    const auto entries = Begin()->store().History(query).value();
    lines.reserve(entries.size());
    for (const LedgerEntry& entry : entries) {
      lines.push_back(fmt::format("{} {} +{}{}{}", Name(entry.event), entry.name.table,
                                  entry.members, entry.members_only ? " only" : "",
                                  entry.root.oid != 0 ? " of " + entry.root.name.table : ""));
    }
    return lines;
  }

  // Loses the answers to the commits of the next batches that write to the ledger.
  void LoseAnswers(int batches) {
    if (batches == 0) return;
    rig_.Before("Append", [this, batches] {
      rig_.Before(kCommitted, [this, batches] {
        LoseAnswers(batches - 1);
        return LostConnection();
      });
      return kOk;
    });
  }

  // Runs `action` between two steps of a run, as soon as the ledger has a row with this event.
  tablegc::Run CollectAndAfterFirst(Event event, const std::function<void()>& action) {
    bool acted = false;
    tablegc::Run run = rig_.Collect(nullptr, [&](const tablegc::Run&) {
      if (acted || !Events().contains(event)) return;
      acted = true;
      action();
    });
    EXPECT_TRUE(acted) << "no table was " << Name(event);
    return run;
  }

  std::unique_ptr<Transaction> Begin() { return database_.Begin(TransactionMode::kWrite).value(); }
  Oid OidOf(const std::string& table) {
    return Begin()->catalog().Find(Lookup::kObject, std::vector{N(table)}).value().front();
  }
  absl::Status Hold(const std::string& table) {
    return PutHold(database_, {}, {N(table)}, "").status();
  }
  absl::StatusOr<Restored> Restore(const std::string& table) {
    return tablegc::Restore(database_, {}, {{.origin = N(table)}});
  }

  const std::unique_ptr<BackEndUnderTest> back_end_ = MakeBackEnd(GetParam());
  Rig rig_{back_end_->Open(), kDrop + "limits: {retry_for: 300ms}"};
  ManagedDatabase& database_ = rig_.database();
};

INSTANTIATE_TEST_SUITE_P(, TreeContractTest, ::testing::Values("embedded", "postgres"),
                         [](const auto& instance) { return instance.param; });

TEST_P(TreeContractTest, TheCatalogSaysHowEachTableHangsAndWhatItsDropWouldLock) {
  const absl::CivilDay june(2001, 6, 1);
  Partitioned("days", Partitioning::kRange);
  Partition("may", "days", Bound::Range(june - 31, june).value(), Partitioning::kList);
  Partition("rest", "days", Bound::Default());
  Partition("odd", "may", Bound::List("it's"));
  Heir("a");
  Heir("b");
  Heir("heir", {N("b"), N("a")});

  std::vector<std::string> facts;
  const auto plan = rig_.MakePlan();
  for (const Entry& entry : plan->survey.entries) {
    if (entry.table.kind == Kind::kSchema) continue;
    const Oid oid = entry.oid();
    const std::string& name = entry.table.name.table;
    const Inspection all = Begin()->catalog().Inspect({&oid, 1}, Depth::kDependents).value();
    const Footprint& footprint = all.footprints.at(oid);
    // Only version 13 gives a TOAST table a row type.
    const int toast_types = plan->server.major == 13 && footprint.files > 0;
    facts.push_back(fmt::format("{}: {}, {} objects, {} files{}", name, Name(entry.table.link),
                                footprint.objects - toast_types, footprint.files,
                                entry.table.has_children ? ", children" : ""));
    for (const Tie& tie : all.ties) {
      facts.push_back(fmt::format("{} {} {} [{}]{}", name, Name(tie.kind),
                                  plan->survey.Find(tie.other)->table.name.table, tie.what,
                                  tie.lockable ? " locked" : ""));
    }
  }

  const std::string may = "[FOR VALUES FROM ('2001-05-01') TO ('2001-06-01')] locked";
  EXPECT_THAT(facts, ::testing::UnorderedElementsAreArray<std::string>({
                         "days: none, 3 objects, 0 files, children",
                         "days child may [partition scratch.may]",
                         "days child rest [partition scratch.rest]",
                         "may: local_time_range, 3 objects, 0 files, children",
                         "may parent days " + may,
                         "may parent rest " + may,
                         "may child odd [partition scratch.odd]",
                         "rest: catch_all, 5 objects, 3 files",
                         "rest parent days [DEFAULT] locked",
                         "odd: partition, 5 objects, 3 files",
                         "odd parent may [FOR VALUES IN ('it''s')] locked",
                         "a: none, 5 objects, 3 files, children",
                         "a child heir [child table scratch.heir]",
                         "b: none, 5 objects, 3 files, children",
                         "b child heir [child table scratch.heir]",
                         "heir: inherits, 5 objects, 3 files",
                         "heir parent a []",
                         "heir parent b []",
                     }));
  EXPECT_EQ(plan->survey.Find(OidOf("may"))->table.range->to,
            absl::FromCivil(june, absl::UTCTimeZone()));
  EXPECT_EQ(Live()["heir"], "b a");
}

TEST_P(TreeContractTest, ADropTakesPartitionsAlongButNoHeirsAndLocksTheDefaultPartition) {
  Partitioned("p");
  Partition("p_1", "p");
  Partition("rest", "p", Bound::Default());
  Heir("a");
  Heir("heir", {N("a")});
  const auto drop = [&](const std::vector<TableName>& names) -> absl::Status {
    const auto transaction = Begin();
    transaction->SetBounds({.lock_wait = absl::Milliseconds(50)});
    RETURN_IF_ERROR(transaction->Apply(ddl::Drop{Kind::kTable, names}));
    return transaction->Commit();
  };

  back_end_->Lock("scratch.rest");
  EXPECT_TRUE(absl::IsAborted(drop({N("p_1")})));
  back_end_->Unlock();
  EXPECT_TRUE(absl::IsFailedPrecondition(drop({N("a")})));
  EXPECT_EQ(drop({N("p"), N("a"), N("heir")}), kOk);
  EXPECT_THAT(Live(), IsEmpty());
}

TEST_P(TreeContractTest, OneMemberThatNoRuleSelectsKeepsTheTreeUnlessItIsTakenAlong) {
  Partitioned("tmp_p");
  Partition("tmp_p_1", "tmp_p");
  Partition("odd", "tmp_p");
  EXPECT_EQ(rig_.Collect().dropped, 0);
  EXPECT_THAT(Live(), SizeIs(3));

  rig_.Configure(
      "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: drop, take_along: "
      "[partitions]}]");
  const tablegc::Run run = rig_.Collect();
  EXPECT_EQ(run.dropped, 3);
  EXPECT_EQ(run.batches, 1);
}

TEST_P(TreeContractTest, AHoldOnAnyTableKeepsAllThatShareItsRowsByEveryPath) {
  Heir("tmp_a");
  Heir("tmp_b");
  Heir("tmp_both", {N("tmp_a"), N("tmp_b")});
  Heir("tmp_leaf", {N("tmp_both")});
  for (const char* held : {"tmp_a", "tmp_b", "tmp_both", "tmp_leaf"}) {
    rig_.Before("EnterGate", [&] { return Hold(held); });
    EXPECT_EQ(rig_.Collect().dropped, 0) << held;
    EXPECT_EQ(rig_.Collect().planned, 0) << held;
    ASSERT_EQ(LiftHold(database_, {}, {N(held)}).status(), kOk);
  }
  EXPECT_EQ(rig_.Collect().dropped, 4);
}

TEST_P(TreeContractTest, ATreeGoesIntoQuarantineAndReturnsWholeByAnyOfItsNames) {
  rig_.Configure(kQuarantineForADay);
  Partitioned("tmp_p");
  Partition("tmp_rest", "tmp_p", Bound::Default(), Partitioning::kList);
  Partition("tmp_leaf", "tmp_rest");
  Heir("tmp_a");
  Heir("tmp_b");
  Heir("tmp_both", {N("tmp_b"), N("tmp_a")});
  const auto before = Live();

  EXPECT_EQ(rig_.Collect().quarantined, 6);
  EXPECT_THAT(Live(), IsEmpty());
  ASSERT_EQ(Restore("tmp_leaf").status(), kOk);
  ASSERT_EQ(Restore("tmp_a").status(), kOk);

  EXPECT_EQ(Live(), before);
  EXPECT_THAT(rig_.States(), AllOf(SizeIs(6), Each(Pair(::testing::_, "held"))));
}

TEST_P(TreeContractTest, ALargeTreeIsDroppedOnceThoughTheAnswersToItsStepsAreLost) {
  rig_.Configure(kDrop + "limits: {lock_share: 0.015}");
  LargeTree();
  LoseAnswers(8);

  const tablegc::Run run = rig_.Collect();

  EXPECT_EQ(run.dropped, kLargeTree);
  EXPECT_THAT(run.listed, IsEmpty());
  EXPECT_THAT(Events(),
              ElementsAre(Pair(Event::kDropped, kLargeTree), Pair(Event::kMovedAside, kLargeTree)));
}

TEST_P(TreeContractTest, AHoldAfterTheRootHasLeftLosesNothingAndTheTreeReturns) {
  rig_.Configure(kDrop + kSmallBatches);
  LargeTree();
  const auto before = Live();

  const tablegc::Run run = CollectAndAfterFirst(Event::kMovedAside, [&] {
    EXPECT_THAT(Live(), AllOf(SizeIs(kLargeTree - 1), Not(Contains(Key("tmp_p")))));
    EXPECT_EQ(Hold("tmp_p_80"), kOk);
  });

  EXPECT_EQ(run.dropped + rig_.Collect().dropped, 0);
  EXPECT_FALSE(Restore("tmp_p").value().incomplete);
  EXPECT_EQ(Live(), before);
}

TEST_P(TreeContractTest, AHoldAfterTheFirstDropKeepsTheRestAndSaysWhatHasGone) {
  rig_.Configure(kDrop + kSmallBatches);
  LargeTree();
  int gone = 0;

  const tablegc::Run run = CollectAndAfterFirst(Event::kDropped, [&] {
    gone = Events()[Event::kDropped];
    const Changed held = PutHold(database_, {}, {N("tmp_p")}, "").value();
    EXPECT_THAT(LossesOf(held.survey, held.tables), ElementsAre(HasSubstr(std::to_string(gone))));
  });

  EXPECT_EQ(run.dropped + rig_.Collect().dropped, gone);
  EXPECT_TRUE(Restore("tmp_p").value().incomplete);
  EXPECT_THAT(Live(), SizeIs(kLargeTree - gone));
}

TEST_P(TreeContractTest, ALimitOnARunNeverLeavesHalfATreeUnderItsName) {
  rig_.Configure(kDrop + "limits: {stop_after_tables: 30}");
  LargeTree();
  int runs = 0;
  for (; runs < 10 && !rig_.States().empty(); ++runs) {
    EXPECT_LE(rig_.Collect().dropped, 30);
    EXPECT_THAT(Live(), Not(Contains(Key("tmp_p"))));
  }
  EXPECT_GE(runs, 3);
  EXPECT_EQ(Events()[Event::kDropped], kLargeTree);
}

TEST_P(TreeContractTest, ARestoreThatBreaksOffNeverExpiresAndTheNextSurveyFinishesIt) {
  rig_.Configure(
      "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: quarantine, keep_for: 1s}]\n" +
      kSmallBatches);
  LargeTree();
  const auto before = Live();
  back_end_->Settle();
  ASSERT_EQ(rig_.Collect().quarantined, kLargeTree);

  rig_.Before("Append", [this] {
    rig_.Before(kCommitted, [this] {
      // The server is still unreachable when the service tries again.
      rig_.Before("ReadServer", LostConnection);
      return LostConnection();
    });
    return kOk;
  });
  EXPECT_TRUE(absl::IsUnavailable(Restore("tmp_p").status()));
  EXPECT_THAT(Live(), AllOf(Not(IsEmpty()), Not(Contains(Key("tmp_p")))));
  back_end_->Elapse(absl::Seconds(1));
  EXPECT_EQ(rig_.MakePlan()->tables(), 0);

  ASSERT_EQ(Refresh(database_), kOk);
  EXPECT_EQ(Live(), before);
  EXPECT_EQ(Events()[Event::kRestored], kLargeTree);
}

TEST_P(TreeContractTest, ChildrenOfALiveParentAreDetachedAndThoseThatStillFitReturn) {
  rig_.Configure(kQuarantineForADay);
  Partitioned("events");
  Partition("tmp_1", "events");
  Partition("tmp_2", "events");
  Partition("rest", "events", Bound::Default());
  Heir("base");
  Heir("tmp_heir", {N("base")});
  const tablegc::Run run = rig_.Collect();
  EXPECT_EQ(run.quarantined, 3);
  EXPECT_THAT(Begin()->catalog().List(listing::ChildrenOf{std::vector{OidOf("events")}}).value(),
              ElementsAre(OidOf("rest")));

  Partition("usurper", "events", Bound::List("tmp_1"));
  EXPECT_THAT(tablegc::Restore(database_, {}, {{.run = run.id}}).status().ToString(),
              AllOf(HasSubstr("scratch.tmp_1 cannot return"), HasSubstr("would overlap")));
  EXPECT_THAT(Live(), AllOf(Contains(Pair("tmp_2", "events")), Contains(Pair("tmp_heir", "base")),
                            Not(Contains(Key("tmp_1")))));

  back_end_->Drop("scratch.usurper");
  EXPECT_EQ(Restore("tmp_1").status(), kOk);
  EXPECT_THAT(Live(), Contains(Pair("tmp_1", "events")));
}

TEST_P(TreeContractTest, ASubtreeThatAnotherRuleMakesDueLeavesItsParentInOnePiece) {
  rig_.Configure(
      "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: drop},"
      " {name: old, tables: 'old_*', older_than: 0s, action: quarantine}]");
  Partitioned("tmp_p");
  Partition("staying", "tmp_p");
  Partition("old_sub", "tmp_p", Bound::List("old"), Partitioning::kList);
  Partition("old_leaf", "old_sub");
  const Oid sub = OidOf("old_sub");

  EXPECT_EQ(rig_.Collect().quarantined, 2);

  EXPECT_THAT(Begin()->catalog().List(listing::ChildrenOf{{&sub, 1}}).value(), SizeIs(1));
}

TEST_P(TreeContractTest, HistoryFoldsATreeIntoOneEntryForEachEventAndRun) {
  rig_.Configure(kQuarantineForADay);
  Partitioned("tmp_p");
  Partition("tmp_p_1", "tmp_p");
  Partition("tmp_p_2", "tmp_p");
  rig_.Collect();
  ASSERT_EQ(Restore("tmp_p").status(), kOk);
  Heir("tmp_plain");
  rig_.Collect();

  EXPECT_THAT(History({.limit = 9, .fold = true}),
              ElementsAre("quarantined tmp_plain +0", "restored tmp_p +2", "quarantined tmp_p +2"));
  EXPECT_THAT(History({.table = N("tmp_p"), .limit = 1, .fold = true}),
              ElementsAre("restored tmp_p +2"));
  EXPECT_THAT(History({.table = N("tmp_p_1"), .limit = 9, .fold = true}),
              ElementsAre("restored tmp_p_1 +0 of tmp_p", "quarantined tmp_p_1 +0 of tmp_p"));
  EXPECT_THAT(History({.table = N("tmp_p"), .run = 1, .limit = 9}),
              UnorderedElementsAre("quarantined tmp_p +0", "quarantined tmp_p_1 +0 of tmp_p",
                                   "quarantined tmp_p_2 +0 of tmp_p"));
  const int64_t restored = Begin()->store().History({.limit = 2, .fold = true}).value().back().id;
  EXPECT_THAT(History({.before_id = restored, .limit = 9, .fold = true}),
              ElementsAre("quarantined tmp_p +2"));
}

TEST_P(TreeContractTest, HistorySaysWhenARunReachedOnlyMembers) {
  rig_.Configure(kQuarantineForADay + "limits: {stop_after_tables: 2}");
  Partitioned("tmp_p");
  for (const char* table : {"tmp_p_1", "tmp_p_2", "tmp_p_3"}) Partition(table, "tmp_p");
  rig_.Collect();
  rig_.Collect();

  EXPECT_THAT(History({.limit = 9, .fold = true}),
              ElementsAre("quarantined tmp_p +2 only", "quarantined tmp_p +1"));
}

}  // namespace
}  // namespace tablegc::testing
