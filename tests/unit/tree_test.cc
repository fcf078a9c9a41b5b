// Which tables form a unit, and the one verdict that it gets.

#include "service/core/survey/explain.h"
#include "service/core/units/ties.h"
#include "tests/unit/helpers.h"

namespace tablegc {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> DueAfterTies(Scene& scene) {
  scene.Judge();
  std::vector<Oid> candidates = scene.OidsIn(State::kDue);
  for (const auto& [oid, tree] : scene.survey.parted) candidates.push_back(oid);
  BlockByTies(scene.survey, candidates, scene.inspection.ties, StockServer());
  return scene.Due();
}

Oid AddChild(Scene& scene, Oid parent, const std::string& name, absl::Duration age = Days(100)) {
  const Oid child = scene.Add(name, age);
  scene.Hang(child, parent);
  return child;
}

Marks EndedLease(Scene& scene, Oid oid) {
  return {.lease = Lease{.name = scene.table(oid).name, .end = kNow - Days(1), .released = true}};
}

TEST(Unit, IsAsYoungAsItsYoungestMember) {
  Scene scene(kDropTmp);
  const Oid root = scene.Add("tmp_p");
  const Oid old = AddChild(scene, root, "tmp_old");
  AddChild(scene, root, "tmp_young", Days(3));
  AddChild(scene, old, "tmp_youngest", Days(1));

  EXPECT_THAT(DueAfterTies(scene), IsEmpty());
  for (const Entry& entry : scene.survey.entries) {
    EXPECT_EQ(entry.root, root);
    EXPECT_EQ(entry.verdict.reason, Reason::kTooYoung);
    EXPECT_EQ(entry.verdict.due_at, kNow + Days(6));
  }
  EXPECT_THAT(Explain(*scene.survey.Find(root), scene.survey),
              HasSubstr("tmp_youngest stays because"));
}

TEST(Unit, StaysForAnyMemberThatIsWanted) {
  for (const auto want : std::vector<void (*)(Scene&, Oid)>{
           [](Scene& scene, Oid oid) { scene.Mark(oid, {.hold = Hold{}}); },
           [](Scene& scene, Oid oid) { scene.Mark(oid, {.lease = Lease{.end = kNow + Days(1)}}); },
           [](Scene& scene, Oid oid) { scene.table(oid).name.table = "tmp_keep"; },
           [](Scene& scene, Oid oid) { scene.table(oid).name.table = "other"; },
           [](Scene& scene, Oid oid) { scene.table(oid).name.schema = "public"; },
           [](Scene& scene, Oid oid) { scene.table(oid).may_drop = false; },
           [](Scene& scene, Oid oid) { scene.Need(0, oid); },
           [](Scene& scene, Oid oid) { scene.Hang(oid, scene.Add("live"), Link::kInherits); },
       }) {
    Scene scene(std::string(kDropTmp) + "exclude: tmp_keep");
    const Oid root = scene.Add("tmp_p");
    AddChild(scene, root, "tmp_1");
    want(scene, AddChild(scene, AddChild(scene, root, "tmp_2"), "tmp_2_1"));
    EXPECT_THAT(DueAfterTies(scene), IsEmpty());
    EXPECT_EQ(scene.verdict(root).state, State::kBlocked);
  }
}

TEST(Unit, TakesTheGentlestActionOfItsMembers) {
  Scene scene(R"(rules:
    - {name: d, tables: d*, older_than: 0s, action: drop}
    - {name: q, tables: q*, older_than: 0s, action: quarantine})");
  const Oid root = scene.Add("d_root");
  AddChild(scene, root, "q_member");
  EXPECT_THAT(DueAfterTies(scene), ElementsAre("d_root", "q_member"));
  EXPECT_EQ(scene.verdict(root).action, Action::kQuarantine);
}

TEST(Unit, ARuleThatAlsoMatchesTheParentDoesNotStopAnotherRulesRetention) {
  for (const bool has_view : {false, true}) {
    Scene scene(R"(rules:
      - {name: days, tables: day_*, older_than: 7d, action: drop}
      - {name: rest, tables: '*', older_than: 30d, action: drop})");
    const Oid root = scene.Add("events");
    AddChild(scene, root, "day_1");
    AddChild(scene, root, "day_2", Days(1));
    if (has_view) scene.Need(0, root);
    EXPECT_EQ(DueAfterTies(scene).size(), has_view ? 0U : 1U);
  }
}

TEST(Unit, OfLeasedTablesStaysWholeIfOneOfThemIsHeld) {
  Scene scene("");
  const Oid root = scene.Add("p");
  const Oid member = AddChild(scene, root, "p_1");
  scene.Mark(root, EndedLease(scene, root));
  scene.Mark(member, EndedLease(scene, member));
  scene.Mark(AddChild(scene, root, "p_2"), {.hold = Hold{}});
  EXPECT_THAT(DueAfterTies(scene), IsEmpty());
}

TEST(Unit, ThatIsAmongTheNewestKeepsAllItsPartitions) {
  for (const auto& [take_along, due] : Cases<std::string, std::vector<std::string>>{
           {"", {}}, {", take_along: partitions", {"run_1", "run_1_p1", "run_1_p2"}}}) {
    Scene scene("rules: [{name: r, tables: 'run_*', keep_last: 1, action: drop" + take_along +
                "}]");
    for (const std::string name : {"run_1", "run_2"}) {
      const Oid root = scene.Add(name);
      AddChild(scene, root, name + "_p1");
      AddChild(scene, root, name + "_p2");
    }
    EXPECT_EQ(DueAfterTies(scene), due);
  }
}

TEST(Unit, KeepLastStillTrimsThePartitionsOfAParentThatItMatches) {
  Scene scene("rules: [{name: r, tables: 'events*', keep_last: 1, action: drop}]");
  const Oid root = scene.Add("events");
  AddChild(scene, root, "events_1");
  const Oid newest = AddChild(scene, root, "events_2");
  EXPECT_THAT(DueAfterTies(scene), IsEmpty());
  scene.table(newest).has_rows = true;
  EXPECT_THAT(DueAfterTies(scene), ElementsAre("events_1"));
}

TEST(Unit, TablesTiedIntoARingInQuarantineStay) {
  Scene scene("");
  const Oid piece = scene.Add("tablegc_quarantine_1.piece");
  const Oid parent = scene.Add("parent");
  scene.Hang(parent, piece, Link::kInherits);
  scene.Mark(piece, {.quarantine = Quarantine{.schema = "tablegc_quarantine_1",
                                              .attachment = Attachment{parent}}});
  EXPECT_THAT(DueAfterTies(scene), IsEmpty());
}

}  // namespace
}  // namespace tablegc
