// What must hold for whole schemas, and for tables that take their views along, on every back end.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "service/core/marks/restore.h"
#include "tests/server/back_end.h"
#include "tests/server/rig.h"

namespace tablegc::testing {
namespace {

using ::testing::Contains;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAreArray;

class UnitContractTest : public ::testing::TestWithParam<std::string> {
 protected:
  using NameList = std::vector<std::string>;

  static constexpr int kLargeSchema = 80;  // This many tables take several of the small batches.
  static constexpr char kSmallLockShare[] = "lock_share: 0.02";

  // One rule selects the schemas pr_*, and another selects the tables tmp_* with their views.
  void Configure(const std::string& action, const std::string& limits = "retry_for: 300ms") {
    const std::string config = fmt::format(
        "managed_schemas: [scratch, 'pr_*']\n"
        "rules:\n"
        "  - {{name: pr, whole_schemas: 'pr_*', older_than: 0s, action: {0}}}\n"
        "  - {{name: tmp, tables: 'tmp_*', take_along: [views], older_than: 0s, action: {0}}}\n"
        "limits: {{{1}}}\n",
        action, limits);
    rig_.Configure(ParseConfig(config, "test", BackEnd::kPostgres).value().policy);
  }

  // These three return the names of what they have created.
  NameList SmallSchema() {
    back_end_->CreateSchema("pr_1");
    back_end_->Create("pr_1.orders");
    back_end_->Create("pr_1.items");
    back_end_->AddForeignKey("pr_1.items", "pr_1.orders");
    back_end_->AddView("pr_1.orders", "pr_1.report");
    return {"pr_1", "pr_1.orders", "pr_1.items", "pr_1.report"};
  }
  NameList LargeSchema() {
    back_end_->CreateSchema("pr_1");
    NameList names = {"pr_1"};
    for (int i = 0; i < kLargeSchema; ++i) {
      names.push_back(fmt::format("pr_1.t_{}", i));
      back_end_->CreateInTree(NameOf(names.back()), embedded::Partitioning::kNone, {});
    }
    return names;
  }
  NameList TableWithViews() {
    back_end_->Create("scratch.tmp_1");
    back_end_->AddView("scratch.tmp_1", "scratch.lower");
    back_end_->AddView("scratch.lower", "scratch.upper");
    return {"scratch.tmp_1", "scratch.lower", "scratch.upper"};
  }

  // A name without a dot is the name of a schema.
  static TableName NameOf(const std::string& name) {
    return name.find('.') == std::string::npos ? TableName{name} : N(name);
  }

  // Returns the names in `names` that belong to an existing object.
  NameList Present(NameList names) {
    const auto transaction = database_.Begin(TransactionMode::kRead).value();
    std::erase_if(names, [&](const std::string& name) {
      return transaction->catalog().Find(Lookup::kObject, std::vector{NameOf(name)})->front() == 0;
    });
    return names;
  }

  // Returns a name for each ledger row with this event, the newest row first.
  NameList Recorded(Event event) {
    NameList names;
    for (const LedgerEntry& entry : rig_.Ledger()) {
      if (entry.event == event) names.push_back(Display(entry.name));
    }
    return names;
  }

  std::string StateOf(const std::string& name) {
    const auto plan = rig_.MakePlan();
    for (const Entry& entry : plan->survey.entries) {
      if (entry.table.known_as() == NameOf(name)) return std::string(Name(entry.verdict.state));
    }
    return "gone";
  }

  // Makes a plan and runs it. `action` runs just before the run's first call of this name.
  tablegc::Run CollectAndBefore(std::string_view call, const std::function<void()>& action) {
    const auto plan = rig_.MakePlan();
    rig_.Before(call, [action] {
      action();
      return kOk;
    });
    return rig_.Collect(plan);
  }

  // Runs `action` between two steps of a run, as soon as the ledger has a row with this event.
  void CollectAndAfterFirst(Event event, const std::function<void()>& action) {
    bool acted = false;
    rig_.Collect(nullptr, [&](const tablegc::Run&) {
      if (acted || Recorded(event).empty()) return;
      acted = true;
      action();
    });
    EXPECT_TRUE(acted) << "nothing was " << Name(event);
  }

  void Hold(const std::string& name) {
    EXPECT_EQ(PutHold(database_, {}, {NameOf(name)}, "").status(), kOk) << name;
  }
  void Unhold(const std::string& name) {
    EXPECT_EQ(LiftHold(database_, {}, {NameOf(name)}).status(), kOk) << name;
  }
  absl::StatusOr<Restored> Restore(const std::string& name) {
    return tablegc::Restore(database_, {}, {{.origin = NameOf(name)}});
  }

  const std::unique_ptr<BackEndUnderTest> back_end_ = MakeBackEnd(GetParam());
  Rig rig_{back_end_->Open(), ""};
  ManagedDatabase& database_ = rig_.database();
};

INSTANTIATE_TEST_SUITE_P(, UnitContractTest, ::testing::Values("embedded", "postgres"),
                         [](const auto& instance) { return instance.param; });

TEST_P(UnitContractTest, ASchemaIsDroppedWholeInOneBatchOnceItsLeaseIsReleased) {
  Configure("drop");
  const NameList all = SmallSchema();
  ASSERT_EQ(Register(database_, {}, {NameOf("pr_1")}, {absl::Hours(1), "", Action::kDrop}).status(),
            kOk);
  EXPECT_EQ(rig_.Collect().planned, 0);
  ASSERT_EQ(Release(database_, {}, {{NameOf("pr_1")}}).status(), kOk);

  const tablegc::Run run = rig_.Collect();

  EXPECT_EQ(run.dropped, 2);
  EXPECT_EQ(run.batches, 1);
  EXPECT_THAT(Present(all), IsEmpty());
  EXPECT_THAT(Recorded(Event::kDropped), UnorderedElementsAreArray(all));
}

TEST_P(UnitContractTest, ASchemaGoesIntoQuarantineAndReturnsWholeAndHeldByAnyOfItsNames) {
  Configure("quarantine");
  const NameList all = SmallSchema();
  for (const char* name : {"pr_1", "pr_1.items"}) {
    EXPECT_EQ(rig_.Collect().quarantined, 2) << name;
    EXPECT_THAT(Present(all), IsEmpty());

    ASSERT_EQ(Restore(name).status(), kOk);
    EXPECT_EQ(Present(all), all);
    EXPECT_EQ(StateOf("pr_1"), "held");
    Unhold("pr_1");
  }
  EXPECT_THAT(Recorded(Event::kQuarantined), SizeIs(2 * all.size()));
  EXPECT_THAT(Recorded(Event::kRestored), UnorderedElementsAreArray(Recorded(Event::kQuarantined)));
}

TEST_P(UnitContractTest, ALargeSchemaLosesItsNameBeforeItsFirstTableAndIsDroppedLast) {
  Configure("drop", kSmallLockShare);
  const NameList all = LargeSchema();

  CollectAndAfterFirst(Event::kDropped, [&] {
    EXPECT_THAT(Present(all), IsEmpty());
    EXPECT_THAT(Recorded(Event::kDropped), Not(Contains("pr_1")));
  });

  EXPECT_THAT(Recorded(Event::kMovedAside), UnorderedElementsAreArray(all));
  EXPECT_THAT(Recorded(Event::kDropped), UnorderedElementsAreArray(all));
  EXPECT_EQ(StateOf("pr_1"), "gone");
}

TEST_P(UnitContractTest, ALargeSchemaIsQuarantinedInOneBatchAndReturnsWhole) {
  Configure("quarantine", kSmallLockShare);
  const NameList all = LargeSchema();

  const tablegc::Run run = rig_.Collect();
  EXPECT_EQ(run.quarantined, kLargeSchema);
  EXPECT_EQ(run.batches, 1);
  EXPECT_THAT(Present(all), IsEmpty());

  EXPECT_FALSE(Restore("pr_1").value().incomplete);
  EXPECT_EQ(Present(all), all);
  EXPECT_THAT(Recorded(Event::kRestored), UnorderedElementsAreArray(all));
}

TEST_P(UnitContractTest, AHoldAfterTheFirstDropKeepsTheRestOfALargeSchema) {
  Configure("drop", kSmallLockShare);
  const NameList all = LargeSchema();
  size_t gone = 0;

  CollectAndAfterFirst(Event::kDropped, [&] {
    gone = Recorded(Event::kDropped).size();
    Hold("pr_1");
  });
  rig_.Collect();

  EXPECT_THAT(Recorded(Event::kDropped), SizeIs(gone));
  EXPECT_TRUE(Restore("pr_1").value().incomplete);
  EXPECT_THAT(Present(all), SizeIs(all.size() - gone));
}

TEST_P(UnitContractTest, AHoldOnASchemaOrOnAnyMemberDuringTheBatchKeepsAllOfIt) {
  const NameList all = SmallSchema();
  for (const char* action : {"drop", "quarantine"}) {
    Configure(action);
    for (const std::string& held : all) {
      CollectAndBefore("EnterGate", [&] { Hold(held); });
      EXPECT_EQ(Present(all), all) << action << " " << held;
      EXPECT_EQ(rig_.Collect().planned, 0) << action << " " << held;
      Unhold(held);
    }
  }
  EXPECT_THAT(rig_.Ledger(), IsEmpty());
  EXPECT_EQ(rig_.Collect().quarantined, 2);
}

TEST_P(UnitContractTest, AHoldOnASchemaKeepsWhatHasBeenQuarantinedFromIt) {
  rig_.Configure(
      "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: quarantine, keep_for: 1ms}]");
  back_end_->Create("scratch.tmp_1");
  back_end_->Settle();
  ASSERT_EQ(rig_.Collect().quarantined, 1);
  Hold("scratch");
  back_end_->Elapse(absl::Seconds(1));
  EXPECT_EQ(rig_.Collect().dropped, 0);
  Unhold("scratch");
  EXPECT_EQ(rig_.Collect().dropped, 1);
}

TEST_P(UnitContractTest, ATableThatIsCreatedDuringTheBatchKeepsItsSchemaForThatRun) {
  NameList all = SmallSchema();
  for (const auto& [action, call] : {std::pair("quarantine", "Lock"),
                                     {"drop", "Lock"},
                                     {"drop", "Drop"},
                                     {"drop", "EnterGate"}}) {
    Configure(action);
    all.push_back(fmt::format("pr_1.new_{}", all.size()));
    CollectAndBefore(call, [&] { back_end_->Create(all.back()); });
    EXPECT_EQ(Present(all), all) << action << " " << call;
  }
  EXPECT_THAT(rig_.Ledger(), IsEmpty());

  rig_.Collect();
  EXPECT_THAT(Recorded(Event::kDropped), UnorderedElementsAreArray(all));
}

TEST_P(UnitContractTest, ATableThatIsCreatedJustBeforeTheRenameKeepsItsSchemaInPlace) {
  Configure("quarantine");
  NameList all = SmallSchema();
  all.emplace_back("pr_1.late");

  CollectAndBefore("RenameSchemas", [&] { back_end_->Create("pr_1.late"); });

  EXPECT_THAT(Recorded(Event::kQuarantined), IsEmpty());
  EXPECT_EQ(Present(all), all);
}

TEST_P(UnitContractTest, ATableThatIsCreatedAfterTheRenameFlagsItsSchemaAndNothingIsDropped) {
  Configure("drop", kSmallLockShare);
  NameList all = LargeSchema();
  all.emplace_back("pr_1.late");

  CollectAndAfterFirst(Event::kMovedAside, [&] {
    const std::shared_ptr<const Plan> plan = rig_.MakePlan();
    const auto schema = std::ranges::find_if(plan->survey.entries, [](const Entry& entry) {
      return entry.table.known_as().schema == "pr_1";
    });
    back_end_->Create(schema->table.name.schema + ".late");
  });
  rig_.Collect();

  EXPECT_THAT(Recorded(Event::kDropped), IsEmpty());
  EXPECT_EQ(StateOf("pr_1"), "flagged");
  EXPECT_FALSE(Restore("pr_1").value().incomplete);
  EXPECT_EQ(Present(all), all);
}

TEST_P(UnitContractTest, ARenameDuringTheBatchKeepsTheSchemaAndTheOneThatTakesItsName) {
  const NameList all = SmallSchema();
  const NameList renamed = {"kept", "kept.orders", "kept.items", "kept.report"};
  int strangers = 0;
  for (const auto& [action, call] : {std::pair("drop", "Lock"),
                                     {"quarantine", "Lock"},
                                     {"quarantine", "EnterGate"},
                                     {"quarantine", "RenameSchemas"}}) {
    Configure(action);
    CollectAndBefore(call, [&] {
      back_end_->RenameSchema("pr_1", "kept");
      SmallSchema();
    });
    ASSERT_EQ(Present(renamed), renamed) << action << " " << call;
    ASSERT_EQ(Present(all), all) << action << " " << call;
    back_end_->RenameSchema("kept", fmt::format("kept_{}", ++strangers));
  }
  EXPECT_THAT(rig_.Ledger(), IsEmpty());
}

TEST_P(UnitContractTest, ADependentOutsideBlocksASchemaEvenIfItAppearsDuringTheBatch) {
  const NameList all = SmallSchema();
  for (const char* action : {"quarantine", "drop"}) {
    Configure(action);
    CollectAndBefore("Lock", [&] { back_end_->AddView("pr_1.items", "scratch.outside"); });
    EXPECT_EQ(Present(all), all) << action;
    EXPECT_EQ(StateOf("pr_1"), "blocked") << action;
    back_end_->DropView("scratch.outside");
  }
  back_end_->Create("scratch.live");
  back_end_->AddForeignKey("scratch.live", "pr_1.orders");
  EXPECT_EQ(rig_.Collect().planned, 0);

  back_end_->Drop("scratch.live");
  rig_.Collect();
  EXPECT_THAT(Recorded(Event::kDropped), UnorderedElementsAreArray(all));
}

TEST_P(UnitContractTest, ATableTakesItsViewsAlongIntoQuarantineAndBackAndIsDroppedWithThem) {
  Configure("quarantine");
  const NameList all = TableWithViews();
  for (const char* name : {"scratch.tmp_1", "scratch.upper"}) {
    EXPECT_EQ(rig_.Collect().quarantined, 1) << name;
    EXPECT_THAT(Present(all), IsEmpty());

    ASSERT_EQ(Restore(name).status(), kOk);
    EXPECT_EQ(Present(all), all);
    EXPECT_EQ(StateOf("scratch.tmp_1"), "held");
    Unhold("scratch.tmp_1");
  }
  EXPECT_THAT(Recorded(Event::kRestored), SizeIs(2 * all.size()));

  Configure("drop");
  EXPECT_EQ(rig_.Collect().batches, 1);
  EXPECT_THAT(Recorded(Event::kDropped), UnorderedElementsAreArray(all));
}

TEST_P(UnitContractTest, AHoldOnAViewDuringTheBatchKeepsItsTableAndTheOtherViews) {
  const NameList all = TableWithViews();
  for (const char* action : {"quarantine", "drop"}) {
    Configure(action);
    for (const char* held : {"scratch.lower", "scratch.upper"}) {
      CollectAndBefore("EnterGate", [&] { Hold(held); });
      EXPECT_EQ(rig_.Collect().planned, 0) << action << " " << held;
      EXPECT_EQ(Present(all), all) << action << " " << held;
      Unhold(held);
    }
  }
  EXPECT_EQ(rig_.Collect().dropped, 1);
}

TEST_P(UnitContractTest, AHoldOnAViewInQuarantineKeepsItsTableThere) {
  Configure("quarantine, keep_for: 1s");
  const NameList all = TableWithViews();
  back_end_->Settle();
  ASSERT_EQ(rig_.Collect().quarantined, 1);
  Hold("scratch.upper");
  back_end_->Elapse(absl::Seconds(1));

  rig_.Collect();
  EXPECT_THAT(Recorded(Event::kDropped), IsEmpty());

  Unhold("scratch.upper");
  rig_.Collect();
  EXPECT_THAT(Recorded(Event::kDropped), UnorderedElementsAreArray(all));
}

TEST_P(UnitContractTest, AViewThatAppearsDuringTheBatchKeepsItsTableForThatRun) {
  NameList all = TableWithViews();
  struct Case {
    const char* action;
    const char* call;
    const char* reads;
  };
  for (const Case& test : {Case{"quarantine", "Lock", "scratch.tmp_1"},
                           {"quarantine", "Lock", "scratch.upper"},
                           {"drop", "Lock", "scratch.tmp_1"},
                           {"drop", "Drop", "scratch.upper"}}) {
    Configure(test.action);
    all.push_back(fmt::format("scratch.new_{}", all.size()));
    CollectAndBefore(test.call, [&] { back_end_->AddView(test.reads, all.back()); });
    ASSERT_EQ(Present(all), all) << test.action << " " << test.call << " " << test.reads;
  }

  rig_.Collect();
  EXPECT_THAT(Recorded(Event::kDropped), UnorderedElementsAreArray(all));
}

}  // namespace
}  // namespace tablegc::testing
