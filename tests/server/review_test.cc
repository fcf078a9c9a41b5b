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

TEST_F(ReviewTest, ACheckWarnsOfAKeepForThatAnArchivingDropIgnoresAndTakesOnlyOneFile) {
  const Ended checked = Check(
      "rules: [{name: a, tables: 'a_*', older_than: 9d, action: drop, archive_to: a, keep_for: "
      "9d}]",
      {});
  EXPECT_THAT(checked.out, HasSubstr("keep_for does nothing"));
  const TempDir files;
  const Ended twice = Check("rules: nonsense", {"--config", files.Write("good.yaml", Config(""))});
  EXPECT_EQ(twice.status, 2);
  EXPECT_THAT(twice.err, HasSubstr("only one file"));
}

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

TEST_F(ReviewTest, WhatIsUpcomingIncludesATableWhoseHoldWillHaveExpired) {
  app_.Repeat(1, 4, "CREATE TABLE scratch.tmp_# ()");
  app_("CREATE TABLE scratch.other (); CREATE VIEW scratch.needs AS TABLE scratch.tmp_4");
  const Service& service = Serve();
  service.Ask({"hold", "scratch.tmp_1", "scratch.tmp_4", "scratch.other", "--for", "2d"});
  service.Ask({"hold", "scratch.tmp_2", "--for", "9d"});
  service.Ask({"hold", "scratch.tmp_3"});
  EXPECT_THAT(service.Ask({"upcoming"}).Each("tables", "name"), ElementsAre("scratch.tmp_1"));
  EXPECT_THAT(service.Cli({"upcoming"}).out,
              HasSubstr("dropped for good, when their hold expires"));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
}

TEST_F(ReviewTest, ARoleThatCanOnlyReadSeesThePlanWithItsHolds) {
  app_.Repeat(1, 2, "CREATE TABLE scratch.tmp_# ()");
  app_("CREATE TABLE scratch.registry (name text)");
  admin_(
      "CREATE ROLE ci LOGIN IN ROLE pg_read_all_stats; ALTER ROLE ci SET "
      "default_transaction_read_only = on");
  const TempDir files;
  const std::string path = files.Write(
      "gc.yaml",
      fmt::format("postgres: {}\nmanaged_schemas: [scratch]\nrules: [{{name: tmp, tables: "
                  "'tmp_*', older_than: 0s, action: drop, on_collect: 'DELETE FROM "
                  "scratch.registry WHERE name = ANY ($1)'}}]",
                  server_.Conninfo("ci")));
  const auto as_ci = [&](Arguments command) {
    command.insert(command.begin(), {Tablegc(), "--config", path, "--json"});
    return Execute({command});
  };
  const auto due = [&] { return Json(as_ci({"plan"}).out).Each("plans.0.due_tables", "name"); };
  EXPECT_THAT(due(), SizeIs(2));

  ASSERT_EQ(Daemonless("hold", {"scratch.tmp_1"}).status, 0);
  EXPECT_THAT(as_ci({"plan"}).err, HasSubstr("GRANT SELECT ON ALL TABLES IN SCHEMA tablegc TO ci"));
  admin_("GRANT SELECT ON ALL TABLES IN SCHEMA tablegc TO ci");
  EXPECT_THAT(due(), ElementsAre("scratch.tmp_2"));
  EXPECT_THAT(as_ci({"plan"}).out, HasSubstr("This role can only read"));
  EXPECT_EQ(as_ci({"run", "--yes"}).status, 1);
  EXPECT_EQ(as_ci({"unhold", "scratch.tmp_1"}).status, 1);

  // The schema's owner could make a role with more power run code of its choice.
  admin_("ALTER TABLE scratch.registry OWNER TO ci");
  EXPECT_THAT(as_ci({"plan"}).err, HasSubstr("belongs to role gc"));
}

TEST_F(ReviewTest, APlanShowsWhatDiffersFromAnotherConfiguration) {
  app_(
      "CREATE TABLE scratch.tmp_same (); CREATE TABLE scratch.tmp_kept (); CREATE TABLE "
      "scratch.old_1 ();"
      "CREATE TABLE scratch.new_1 ()");
  const std::string in_force =
      "exclude: tmp_kept\nrules: [{name: tmp, tables: ['tmp_*', 'old_*'], older_than: 0s, action: "
      "drop}]";
  Serve(in_force);
  const TempDir files;
  const Arguments compare = {
      Tablegc(),
      "plan",
      "--against",
      files.Write("old.yaml", Config(in_force)),
      "--config",
      files.Write(
          "new.yaml",
          fmt::format("postgres: {}\nmanaged_schemas: [scratch]\nnotify: ['false']\n"
                      "rules: [{{name: renamed, tables: 'tmp_*', older_than: 0s, notice: 7d, "
                      "action: drop}},"
                      " {{name: later, tables: 'new_*', older_than: 2d, action: quarantine}}]",
                      server_.Conninfo()))};
  EXPECT_THAT(MustExecute({compare}),
              AllOf(HasSubstr("2 tables differently"),
                    HasSubstr("Rule later differs:\n  + quarantine new_*"),
                    HasSubstr("scratch.old_1 in app: keep, instead of drop (rule tmp)"),
                    HasSubstr("scratch.tmp_kept in app: drop (rule renamed), instead of keep")));
  Arguments later = compare;
  later.insert(later.end(), {"--within", "3d", "--json"});
  EXPECT_THAT(Json(MustExecute({later})).Each("differences", "action"),
              ElementsAre("quarantine", "keep", "drop"));
  EXPECT_EQ(admin_.Int("SELECT count(*) FROM tablegc.configurations"), 1);
}

}  // namespace
}  // namespace tablegc::testing
