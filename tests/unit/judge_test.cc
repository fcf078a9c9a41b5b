// Tests which tables are due, given their own facts, their families, and the objects that depend on
// them.

#include <algorithm>

#include "service/core/database/sighting.h"
#include "service/core/units/ties.h"
#include "tests/unit/helpers.h"

namespace tablegc {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Verdict Judged(Scene& scene, Oid oid) {
  scene.Judge();
  return scene.verdict(oid);
}

Lease LeaseOn(const std::string& table, absl::Time end) {
  return {.name = {"scratch", table}, .end = end};
}

std::string DropRule(const std::string& keys) {
  return "rules: [{name: r, action: drop, " + keys + "}]";
}

TEST(Judge, HoldThenLiveLeaseThenExclusionThenEndedLeaseThenFirstRule) {
  const absl::Time live = kNow + absl::Seconds(1);
  struct Case {
    std::string table;
    bool held;
    std::optional<absl::Time> lease_end;
    Reason reason;
  };
  for (const Case& c : std::vector<Case>{
           {"public.tmp_1", false, kNow, Reason::kUnmanaged},
           {"tmp_keep", true, live, Reason::kHeld},
           {"tmp_1", true, kNow, Reason::kHeld},
           {"tmp_keep", false, live, Reason::kLeased},
           {"tmp_1", false, live, Reason::kLeased},
           {"tmp_keep", false, kNow, Reason::kExcluded},
           {"tmp_qualified", false, {}, Reason::kExcluded},
           {"tmp_spared_by_a_later_rule", false, {}, Reason::kExcluded},
           {"orders", false, kNow, Reason::kLeaseEnded},
           {"tmp_audit", false, kNow, Reason::kLeaseEnded},
           {"tmp_audit", false, {}, Reason::kReportOnly},
           {"tmp_1", false, {}, Reason::kRule},
           {"\"TMP_1\"", false, {}, Reason::kNoRule},
           {"orders", false, {}, Reason::kNoRule},
       }) {
    Scene scene(R"(
exclude: [tmp_keep, scratch.tmp_qualified]
rules:
  - {name: audit, tables: tmp_audit}
  - {name: tmp, tables: tmp_*, older_than: 7d, action: drop}
  - {name: later, tables: tmp_s*, exclude: tmp_spared_*})");
    const Oid oid = scene.Add(c.table);
    Marks marks;
    if (c.held) marks.hold = Hold{};
    if (c.lease_end) marks.lease = Lease{.name = scene.table(oid).name, .end = *c.lease_end};
    scene.Mark(oid, marks);
    EXPECT_EQ(Judged(scene, oid).reason, c.reason) << c.table;
    EXPECT_EQ(scene.verdict(oid).due(),
              c.reason == Reason::kRule || c.reason == Reason::kLeaseEnded);
  }
}

TEST(Judge, RuleTakesOnlyItsSchemasAndOwners) {
  Scene scene("managed_schemas: [a, b]\n" +
              DropRule("schemas: [a, c], owners: 'et?', tables: '*', older_than: 0s"));
  for (const char* name : {"a.goes", "b.other_schema", "c.unmanaged"}) scene.Add(name);
  scene.table(scene.Add("a.other_owner")).owner = "app";
  scene.Judge();
  EXPECT_THAT(scene.Due(), ElementsAre("goes"));
}

TEST(Judge, TableFallsDueAtExactlyItsAge) {
  Scene scene(kDropTmp);
  EXPECT_TRUE(Judged(scene, scene.Add("tmp_1", Days(7))).due());
  const Verdict young = Judged(scene, scene.Add("tmp_2", Days(7) - absl::Seconds(1)));
  EXPECT_EQ(young.reason, Reason::kTooYoung);
  EXPECT_EQ(young.due_at, kNow + absl::Seconds(1));
}

TEST(Judge, ServersProofOfAgeCountsUntilTheTableIsRenamed) {
  Scene scene(kDropTmp);
  const Oid oid = scene.Add("tmp_1", absl::ZeroDuration());
  Table& table = scene.table(oid);
  table.created = {kNow - Days(30), Evidence::kFileTime};
  EXPECT_TRUE(Judged(scene, oid).due());
  EXPECT_EQ(scene.verdict(oid).age.evidence, Evidence::kFileTime);

  const StoredSighting before = {table.id, {"scratch", "orders"}, {.first_seen = kNow - Days(30)}};
  Observe(table, &before, kNow);
  EXPECT_EQ(Judged(scene, oid).due_at, kNow + Days(7));
}

TEST(Judge, MissingEvidenceKeepsATableEvenAtAnyAge) {
  for (const char* evidence :
       {"date_format: '%Y%m%d'", "age_from: partition_bound", "idle_for: 1s"}) {
    Scene scene(DropRule(std::string("tables: t, older_than: 0s, ") + evidence));
    const Oid oid = scene.Add("t");
    scene.table(oid).usage = std::nullopt;
    EXPECT_EQ(Judged(scene, oid).reason, Reason::kNoEvidence) << evidence;
    EXPECT_FALSE(scene.verdict(oid).due());
  }
}

TEST(Judge, PartitionIsDatedByItsRealUpperBoundInTheRulesZone) {
  Scene scene(
      DropRule("tables: '*', older_than: 1d, age_from: partition_bound, time_zone: Asia/Tokyo"));
  const Oid oid = scene.Add("events_2025_01");
  scene.table(oid).range = KeyRange{.to = Utc(2025, 7, 1)};
  scene.table(oid).link = Link::kTimeRange;
  EXPECT_EQ(Judged(scene, oid).due_at, Utc(2025, 7, 2));
  scene.table(oid).link = Link::kLocalTimeRange;
  EXPECT_EQ(Judged(scene, oid).due_at, Utc(2025, 7, 1, 15));
  scene.table(oid).range = KeyRange{.to = absl::InfiniteFuture()};
  EXPECT_EQ(Judged(scene, oid).due_at, absl::InfiniteFuture());
}

TEST(Judge, OnlyCountersThatStoodStillProveIdleness) {
  for (const auto& [usage, reason] : Cases<Usage, Reason>{
           {{.count = 5, .epoch = 1}, Reason::kRule},
           {{.count = 6, .epoch = 1}, Reason::kNotIdle},
           {{.count = 0, .epoch = 1}, Reason::kNotIdle},
           {{.count = 5, .epoch = 2}, Reason::kNotIdle},
       }) {
    Scene scene(DropRule("tables: t, idle_for: 1d"));
    const Oid oid = scene.Add("t");
    Table& table = scene.table(oid);
    StoredSighting stored = {table.id, table.name, table.sighting};
    stored.sighting.usage = Usage{.count = 5, .epoch = 1};
    table.usage = usage;
    Observe(table, &stored, kNow);
    EXPECT_EQ(Judged(scene, oid).reason, reason) << usage.count << " in epoch " << usage.epoch;
    EXPECT_EQ(table.sighting.used, usage.count == 6);
  }
}

TEST(Lease, ReleaseMakesTheTableDueAtOnceWithTheLeasesAction) {
  Scene scene("");
  const Oid oid = scene.Add("t");
  Lease lease = LeaseOn("t", kNow + Days(1));
  lease.released = true;
  lease.action = Action::kQuarantine;
  scene.Mark(oid, {.lease = lease});
  EXPECT_TRUE(Judged(scene, oid).due());
  EXPECT_EQ(scene.verdict(oid).action, Action::kQuarantine);
}

TEST(Lease, RenamedTableStaysUnlessARuleMatchesItsNewName) {
  Scene scene(kDropTmp);
  const Oid promoted = scene.Add("orders");
  const Oid matched = scene.Add("tmp_y");
  const Oid lately = scene.Add("tmp_z", absl::Hours(1));
  scene.table(lately).created = {kNow - Days(30), Evidence::kCommitTime};
  for (Oid oid : {promoted, matched, lately}) scene.Mark(oid, {.lease = LeaseOn("tmp_x", kNow)});
  EXPECT_EQ(Judged(scene, promoted).state, State::kFlagged);
  EXPECT_THAT(scene.Due(), ElementsAre("tmp_y"));
}

TEST(Lease, ThatRanOutDuringAnAbsenceGetsItsGrace) {
  const auto ago = [](int minutes) { return kNow - absl::Minutes(minutes); };
  const ControlState back = {.now = kNow, .last_absence = {ago(60), ago(4)}};
  const ControlState back_for_long = {.now = kNow, .last_absence = {ago(60), ago(5)}};
  const ControlState restarted = {.now = kNow, .server_started = ago(10), .alive_at = ago(60)};
  const ControlState restarted_again = {
      .now = kNow, .server_started = ago(1), .alive_at = ago(8), .last_absence = {ago(60), ago(9)}};
  const auto reason = [](const ControlState& control, absl::Time end) {
    Scene scene("lease_grace: 5m");
    scene.survey.control = control;
    const Oid oid = scene.Add("t");
    scene.Mark(oid, {.lease = LeaseOn("t", end)});
    return Judged(scene, oid).reason;
  };
  EXPECT_EQ(reason(back, ago(30)), Reason::kLeaseGrace);
  EXPECT_EQ(reason(back, ago(61)), Reason::kLeaseEnded);
  EXPECT_EQ(reason(back_for_long, ago(30)), Reason::kLeaseEnded);
  EXPECT_EQ(reason(restarted, ago(30)), Reason::kLeaseGrace);
  EXPECT_EQ(reason(restarted_again, ago(30)), Reason::kLeaseGrace);
}

// Adds a table that was quarantined `age` ago, for one day.
Oid AddQuarantined(Scene& scene, absl::Duration age) {
  const Oid oid = scene.Add("tablegc_quarantine_1.q", age);
  scene.Mark(oid, {.quarantine = Quarantine{.origin = {"scratch", "tmp_1"},
                                            .schema = "tablegc_quarantine_1",
                                            .since = kNow - age,
                                            .keep_for = Days(1)}});
  return oid;
}

TEST(Quarantine, EndsInADropOnlyAfterAFullTermWithoutUse) {
  for (const auto& [change, state] : Cases<void (*)(Table&), State>{
           {[](Table&) {}, State::kDue},
           {[](Table& t) { t.sighting.used = true; }, State::kFlagged},
           {[](Table& t) { t.sighting.idle_since = kNow - absl::Hours(1); }, State::kQuarantined},
           {[](Table& t) { t.usage = std::nullopt; }, State::kQuarantined},
           {[](Table& t) { t.name.schema = "public"; }, State::kKept},
           {[](Table& t) { t.stored_marks = nullptr; }, State::kKept},
       }) {
    Scene scene("");
    const Oid oid = AddQuarantined(scene, Days(1));
    change(scene.table(oid));
    EXPECT_EQ(Judged(scene, oid).state, state);
  }
  Scene scene("");
  EXPECT_EQ(Judged(scene, AddQuarantined(scene, absl::Hours(23))).state, State::kQuarantined);
}

TEST(Sweep, LeavesLeasesQuarantineAndUnlistedTablesAlone) {
  Scene scene(kDropTmp);
  Policy policy = *scene.survey.policy;
  policy.is_sweep = true;
  policy.only = {{"scratch", "tmp_leased"}, {"scratch", "tmp_listed"}};
  scene.survey.policy = std::make_shared<const Policy>(policy);
  scene.Add("tmp_listed");
  scene.Add("tmp_unlisted");
  scene.Mark(scene.Add("tmp_leased"), {.lease = LeaseOn("tmp_leased", kNow - Days(1))});
  AddQuarantined(scene, Days(2));
  scene.Judge();
  EXPECT_THAT(scene.Due(), ElementsAre("tmp_listed"));
}

TEST(KeepLast, SparesTheNewestOfEachFamily) {
  struct Case {
    std::string rule;
    std::vector<std::string> spared;
    std::vector<std::string> due;
  };
  for (const Case& c : std::vector<Case>{
           {"tables: '*'", {"b_10"}, {"b_9", "b_2"}},
           {"tables: '*'", {"job1_b_7", "job2_b_7", "other.job1_b_8"}, {"job1_b_6"}},
           {"tables: '*'", {"b_2025_01_02", "c_20240101"}, {"b_2024_12_31"}},
           {"tables: '*'", {"b_20250101_0100_old"}, {"b_20241231_2300_old"}},
           {"tables: '*', date_format: '%d%m%Y'", {"b_01012025", "b_none"}, {"b_31122024"}},
           {R"(regex: '([a-z]+)_\d+_v\d')", {"a_2_v1", "b_1_v1"}, {"a_1_v2"}},
       }) {
    Scene scene("managed_schemas: '*'\n" + DropRule("keep_last: 1, " + c.rule));
    // The tables with the newest names are added last, but were first seen longest ago.
    for (const std::string& name : c.due) scene.Add(name, Days(1));
    for (const std::string& name : c.spared) scene.Add(name, Days(9));
    scene.Judge();
    EXPECT_EQ(scene.Due(), c.due);
  }
}

TEST(KeepLast, JudgingPartOfAFamilyNeverMakesMoreOfItDue) {
  for (unsigned present = 0; present < 1U << 5; ++present) {
    Scene scene(DropRule("tables: b_*, keep_last: 2"));
    for (int i = 0; i < 5; ++i) {
      if ((present >> i & 1) != 0) scene.Add(fmt::format("b_{}", i));
    }
    scene.Judge();
    for (const std::string& name : scene.Due()) EXPECT_LT(name, "b_3");
  }
}

void Resolve(Scene& scene) {
  scene.Judge();
  std::vector<Oid> candidates = scene.OidsIn(State::kDue);
  for (Oid oid : scene.OidsIn(State::kQuarantined)) candidates.push_back(oid);
  BlockByTies(scene.survey, candidates, scene.inspection.ties, StockServer());
}

TEST(Ties, WhatAKeptObjectNeedsStaysAllTheWayDown) {
  Scene scene(kDropTmp);
  const Oid c = scene.Add("tmp_c");
  const Oid b = scene.Add("tmp_b");
  const Oid a = scene.Add("tmp_a");
  scene.Need(0, a);
  scene.Need(a, b);
  scene.Need(b, c);
  scene.Need(scene.Add("tmp_needed_by_none"), a);
  Resolve(scene);
  EXPECT_THAT(scene.Due(), ElementsAre("tmp_needed_by_none"));
  EXPECT_EQ(scene.verdict(a).obstacle, "view reports.daily depends on it");
  EXPECT_EQ(scene.verdict(c).blocker, b);
}

TEST(Ties, CycleGoesUnlessOneOfItsTablesMustStay) {
  for (const bool privileged : {true, false}) {
    Scene scene(kDropTmp);
    const Oid a = scene.Add("tmp_a");
    const Oid b = scene.Add("tmp_b");
    scene.Need(a, b);
    scene.Need(b, a);
    scene.table(b).may_drop = privileged;
    Resolve(scene);
    EXPECT_EQ(scene.Due().size(), privileged ? 2U : 0U);
    EXPECT_THAT(std::string(scene.verdict(b).obstacle),
                HasSubstr(privileged ? "" : "GRANT etl TO gc;"));
  }
}

TEST(Ties, TableIsNotDroppedFromUnderOneThatCouldBeRestored) {
  Scene scene(R"(rules:
    - {name: d, tables: d*, older_than: 0s, action: drop}
    - {name: q, tables: q*, older_than: 0s, action: quarantine})");
  const Oid needer = scene.Add("q_needer");
  scene.Need(needer, scene.Add("d_needed"));
  scene.Need(needer, scene.Add("q_needed"));
  Resolve(scene);
  EXPECT_THAT(scene.Due(), ElementsAre("q_needer", "q_needed"));
}

TEST(Ties, ExtensionAndReplicatedTablesGoOnlyIfTheirRuleAllowsJustThat) {
  for (const auto& [allowed, due] : Cases<std::string, std::vector<std::string>>{
           {"", {}},
           {", allow_replicated: true", {"published"}},
           {", allow_extension_tables: true", {"repacking"}},
       }) {
    Scene scene(DropRule("tables: '*', older_than: 0s" + allowed));
    scene.inspection.ties = {{scene.Add("published"), TieKind::kReplicated},
                             {scene.Add("repacking"), TieKind::kExtension}};
    Resolve(scene);
    EXPECT_EQ(scene.Due(), due);
  }
}

TEST(Ties, ParentStaysForAYoungPartitionWhileTheOldOnesGo) {
  Scene scene(kDropTmp);
  const Oid parent = scene.Add("tmp_events");
  scene.Hang(scene.Add("tmp_old"), parent);
  scene.Hang(scene.Add("tmp_young", Days(1)), parent);
  scene.Hang(scene.Add("tmp_default"), parent, Link::kCatchAll);
  const Oid current = scene.Add("tmp_current");
  scene.Hang(current, parent, Link::kTimeRange);
  scene.table(current).range = KeyRange{.to = kNow + Days(1)};
  const Oid part_of_current = scene.Add("tmp_current_eu");
  scene.Hang(part_of_current, current);
  Resolve(scene);
  EXPECT_THAT(scene.Due(), ElementsAre("tmp_old"));
  EXPECT_EQ(scene.verdict(part_of_current).reason, Reason::kPartitionInUse);
}

TEST(Ties, ParentThatIsWantedSheltersAllItsRows) {
  for (const auto want : std::vector<void (*)(Scene&, Oid)>{
           [](Scene& scene, Oid oid) { scene.Mark(oid, {.hold = Hold{}}); },
           [](Scene& scene, Oid oid) {
             scene.Mark(oid, {.lease = LeaseOn("tmp_0", kNow + Days(1))});
           },
           [](Scene& scene, Oid oid) { scene.Need(0, oid); },
       }) {
    Scene scene(kDropTmp);
    const Oid leaf = scene.Add("tmp_2");
    const Oid middle = scene.Add("tmp_1");
    const Oid root = scene.Add("tmp_0");
    scene.Hang(leaf, middle);
    scene.Hang(middle, root);
    want(scene, root);
    Resolve(scene);
    EXPECT_THAT(scene.Due(), IsEmpty());
    EXPECT_EQ(scene.verdict(leaf).reason, Reason::kParentKept);
  }
}

// The verdict must not depend on the order of the catalog, which decides the order in which
// obstacles are found.
TEST(Ties, ParentSheltersItsRowsWhicheverObstacleIsFoundFirst) {
  std::vector<Oid> order = {1, 2, 3};
  do {
    Scene scene(kDropTmp);
    const Oid parent = scene.Add("tmp_parent");
    scene.Hang(scene.Add("tmp_old"), parent, Link::kInherits);
    const Oid needer = scene.Add("tmp_needer");
    scene.Hang(scene.Add("tmp_young", Days(1)), parent, Link::kInherits);
    scene.Need(needer, parent);
    scene.Need(0, needer);
    scene.Judge();
    BlockByTies(scene.survey, order, scene.inspection.ties, StockServer());
    EXPECT_THAT(scene.Due(), IsEmpty()) << testing::PrintToString(order);
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(Ties, TableThatGainsADependentInQuarantineIsFlagged) {
  for (const absl::Duration age : {absl::Hours(1), Days(2)}) {
    Scene scene("");
    const Oid oid = AddQuarantined(scene, age);
    scene.Need(0, oid);
    Resolve(scene);
    EXPECT_EQ(scene.verdict(oid).state, State::kFlagged);
  }
}

}  // namespace
}  // namespace tablegc
