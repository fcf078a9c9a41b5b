// Tests that either the rules in force are the ones that the operator expects, or the operator is
// told otherwise.

#include "tests/server/fixture.h"

namespace tablegc::testing {
namespace {

using ReloadTest = ServerTest;

TEST_F(ReloadTest, ADatabaseThatIsTakenOutOfTheListIsLeftAlone) {
  server_.CreateDatabase("other");
  Sql other = server_.Connect("app", "other");
  other("CREATE TABLE scratch.tmp_1 ()");
  app_("CREATE TABLE scratch.tmp_1 ()");
  Service& service = Serve("databases: [app, other]\n" + kDropTmp);

  service.Reload(Config("databases: [app]\ninterval: 1s\n" + kDropTmp));
  ASSERT_TRUE(Eventually([&] { return admin_.Int("SELECT count(*) FROM tablegc.runs") >= 2; }));
  EXPECT_THAT(Tables(), IsEmpty());
  EXPECT_NE(service.Cli({"run", "--yes", "--database", "other"}).status, 0);
  EXPECT_EQ(other.Text("SELECT to_regclass('scratch.tmp_1')"), "scratch.tmp_1");

  service.Reload(Config("databases: [app, other]\ninterval: 1s\n" + kDropTmp));
  EXPECT_TRUE(
      Eventually([&] { return other.Text("SELECT to_regclass('scratch.tmp_1')").empty(); }));
}

TEST_F(ReloadTest, RulesThatWereWrittenForAnotherServerNeverApplyToThisOne) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  Service& service = Serve("");

  service.Reload(
      fmt::format("postgres: host=127.0.0.1 port={} dbname=app\nmanaged_schemas: scratch\n{}",
                  FreePort(), kDropTmp));
  EXPECT_THAT(service.Cli({"run", "--yes"}).err, HasSubstr("Restart tablegcd"));
  EXPECT_THAT(Tables(), SizeIs(1));
}

TEST_F(ReloadTest, OneThatFailedOrIsPartlyInForceShowsWhereverSomeoneIsAboutToAct) {
  app_("CREATE TABLE scratch.t ()");
  Service& service = Serve();
  const auto expect_everywhere = [&](const auto& matcher) {
    for (const Service::Arguments& command :
         std::vector<Service::Arguments>{{"status"},
                                         {"doctor"},
                                         {"plan"},
                                         {"run", "--yes"},
                                         {"why", "scratch.t"},
                                         {"--json", "run", "--yes"}}) {
      EXPECT_THAT(service.Cli(command).out, matcher) << command.front();
    }
  };

  service.Reload(Config("rulez: []"));
  expect_everywhere(AllOf(HasSubstr("old rules are still in force"), HasSubstr("rulez")));
  for (const Service::Arguments& command :
       {Service::Arguments{"resume"}, {"unhold", "scratch.t"}}) {
    EXPECT_THAT(service.Cli(command).err, HasSubstr("old rules")) << command.front();
  }
  service.Reload(Config(kDropTmp + "log_format: json"));
  expect_everywhere(AllOf(HasSubstr("only partly in force"), HasSubstr("log_format")));
  service.Reload(Config(kDropTmp));
  expect_everywhere(Not(HasSubstr("The last reload")));
}

TEST_F(ReloadTest, WhatCannotMeanWhatWasTypedGetsAWarningWithTheLikelyMeaning) {
  const std::string rules = R"(
exclude: ["wip%"]
rules:
  - {name: qualified, tables: ["scratch.tmp_*"]}
  - {name: joined, tables: "*_bak, *_old"}
  - {name: misspelt, schemas: [scrach], tables: "a_*"}
  - {name: wide, tables: "stage_*"}
  - {name: narrow, tables: "stage_old_*"}
  - {name: regex_as_glob, tables: 'load_\d+'}
  - {name: glob_as_regex, regex: 'copy_*'}
  - {name: dotted, tables: 'old.*'}
  - {name: no_undo, tables: "b_*", older_than: 1d, action: drop, keep_for: 7d}
)";
  const auto warns = AllOf(
      HasSubstr("write *, as in wip*"), HasSubstr(R"(schemas: ["scratch"] and tables: ["tmp_*"])"),
      HasSubstr(R"(["*_bak", "*_old"])"), HasSubstr("It is close to scratch"),
      HasSubstr("put it before wide"), HasSubstr("looks like a regular expression"),
      HasSubstr(R"(Write tables: ["copy_*"])"),
      AllOf(HasSubstr("write action: quarantine"), HasSubstr("write * alone")));
  const TempDir files;
  EXPECT_THAT(MustExecute({{Tablegcd(), "--check-config", "--config",
                            files.Write("gc.yaml", Config(rules))}}),
              warns);
  Service& service = Serve(rules);
  EXPECT_THAT(Unwrapped(service.Cli({"doctor"}).out), warns);
  EXPECT_THAT(Unwrapped(service.Cli({"plan"}).out), warns);

  service.Reload(
      Config("exclude: [scratch.wip*]\nrules: [{name: narrow, tables: 'stage_old_*'}, {name: wide, "
             "tables: 'stage_*'}]"));
  EXPECT_THAT(service.Ask({"plan"}).Each("plans.0.warnings", ""), IsEmpty());
}

TEST_F(ReloadTest, SlipsThatOnlyTheDatabaseShowsAreNamedInThePlan) {
  app_("CREATE TABLE scratch.Keep_Me (); CREATE SCHEMA app");
  const Service service("managed_schemas: [scratch, pubilc, tmp]\nexclude: Keep_Me\npostgres: " +
                        server_.Conninfo());

  EXPECT_THAT(service.Ask({"plan"}).Each("plans.0.warnings", ""),
              ElementsAre(HasSubstr("Did you mean public?"), "There is no schema tmp.",
                          HasSubstr("Did you mean keep_me?")));
}

}  // namespace
}  // namespace tablegc::testing
