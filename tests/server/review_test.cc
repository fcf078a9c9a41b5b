// Reviewing rules before they take anything.

#include "tests/server/people.h"

namespace tablegc::testing {
namespace {

class ReviewTest : public PeopleTest {
 protected:
  Ended Check(const std::string& rules, Arguments flags) const {
    const TempDir files;
    flags.insert(flags.begin(),
                 {Tablegcd(), "--check-config", files.Write("gc.yaml", Config(rules))});
    return Execute({flags});
  }
};

TEST_F(ReviewTest, AStrictCheckFailsOnARuleThatDropsEverythingWithinMinutes) {
  const std::string hasty = "rules: [{name: all, tables: '*', older_than: 3m, action: drop}]";
  EXPECT_EQ(Check(hasty, {}).status, 0);
  const Ended strict = Check(hasty, {"--strict"});
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.out, HasSubstr("drops after only 3 minutes"));
  EXPECT_EQ(
      Check("rules: [{name: all, tables: '*', older_than: 3m, action: quarantine}]", {"--strict"})
          .status,
      0);

  const Json json(Check(hasty, {"--json"}).out);
  EXPECT_THAT(json.Each("rules", "action"), ElementsAre("drop"));
  EXPECT_THAT(json.Text("warnings.0"), HasSubstr("rule all"));
  const Ended broken = Check("rulez: []", {"--json"});
  EXPECT_EQ(broken.status, 1);
  EXPECT_THAT(Json(broken.out).Text("errors.0.message"), HasSubstr("rulez"));
}

TEST_F(ReviewTest, WhatIsUpcomingCoversRulesThatOnlyReportAndNothingThatIsBlocked) {
  app_(
      "CREATE TABLE scratch.tmp_free (); CREATE TABLE scratch.tmp_viewed (); CREATE TABLE "
      "scratch.old_1 ();"
      "CREATE TABLE scratch.due_viewed (); CREATE TABLE scratch.both_1 ();"
      "CREATE VIEW needs AS SELECT FROM scratch.tmp_viewed, scratch.due_viewed; CREATE VIEW "
      "scratch.along AS TABLE scratch.both_1");
  const Service& service = Serve(
      "rules: [{name: tmp, tables: 'tmp_*', older_than: 2d, action: drop},"
      " {name: due, tables: 'due_*', older_than: 0s, action: drop},"
      " {name: both, tables: 'both_*', older_than: 2d, take_along: views, action: drop},"
      " {name: trial, tables: 'old_*', older_than: 2d}]");

  const auto expected =
      ::testing::UnorderedElementsAre("scratch.tmp_free", "scratch.both_1", "scratch.old_1");
  EXPECT_THAT(service.Ask({"upcoming", "--within", "3d"}).Each("tables", "name"), expected);
  EXPECT_THAT(service.Ask({"plan", "--within", "3d"}).Each("plans.0.upcoming_tables", "name"),
              expected);
  EXPECT_THAT(service.Cli({"plan", "--within", "3d"}).out,
              HasSubstr("to be reported by rule trial"));
  EXPECT_THAT(service.Cli({"plan", "--within", "1d"}).out,
              HasSubstr("Nothing falls due within 1 day"));
}

}  // namespace
}  // namespace tablegc::testing
