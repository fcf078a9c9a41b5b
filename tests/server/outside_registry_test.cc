// Rules whose truth is in a file, or in another database.

#include <filesystem>

#include "tests/server/ways_in.h"

namespace tablegc::testing {
namespace {

// The fields are those of versions 4 to 12 of dbt's published schema.
constexpr char kManifest[] = R"({
  "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "env": {}},
  "nodes": {
    "model.shop.orders": {"resource_type": "model", "database": "app", "schema": "scratch", "name": "orders",
                          "alias": "fct_orders", "config": {"schema": null, "alias": "fct_orders"}},
    "seed.shop.codes": {"resource_type": "seed", "schema": "scratch", "name": "codes", "alias": "codes"},
    "snapshot.shop.s": {"resource_type": "snapshot", "schema": "scratch", "name": "s", "alias": "Snap"}},
  "sources": {
    "source.shop.prod.t_2": {"resource_type": "source", "schema": "job_other_target", "name": "t_2", "identifier": "t_2"},
    "source.shop.raw.users": {"resource_type": "source", "schema": "scratch", "name": "users", "identifier": "raw_users"}},
  "disabled": {"model.shop.off": [{"schema": "scratch", "name": "off", "alias": "off"}]},
  "macros": {"macro.shop.orphan": {"name": "orphan"}}})";

class OutsideRegistryTest : public WaysInTest {
 protected:
  static std::string ListedRule(const std::string& more = "") {
    return fmt::format(
        "rules: [{{name: orphans, tables: '*', unless_listed: live.txt, action: drop, keep_for: "
        "1ms, {}}}]\n",
        more);
  }

  // Writes the file after a survey has seen the tables, so that they are proven to be older.
  void List(const std::string& content) {
    RunOnce();
    absl::SleepFor(absl::Milliseconds(20));  // The kernel gives files the time of its last tick.
    files_.Write("live.txt", content);
  }
};

TEST_F(OutsideRegistryTest, WhatDbtsManifestLacksGoesThroughQuarantine) {
  MakeTables({"fct_orders", "orders", "codes", R"("Snap")", "raw_users", "off", "orphan"});
  MakeSchema("job_other_target");
  Configure(ListedRule());
  List(kManifest);
  RunOnce();
  EXPECT_THAT(Quarantined(), ElementsAre("orders", "orphan"));
  EXPECT_THAT(Told("scratch.codes"), HasSubstr("unless_listed of rule orphans names it as live"));
  EXPECT_THAT(Told("job_other_target.t_1"), HasSubstr("has no model in schema job_other_target"));
  RunOnce();
  EXPECT_EQ(Ledger(), 2);
}

TEST_F(OutsideRegistryTest, AFileThatCannotBeTrustedKeepsEverything) {
  MakeTables({"live", "dead"});
  Configure(ListedRule());
  RunOnce();
  EXPECT_THAT(Told("scratch.dead"), HasSubstr("No such file"));
  for (const auto& [content, reason] : std::vector<std::pair<std::string, std::string>>{
           {"", "it names nothing"},
           {"table_name\n", "it names nothing"},
           {"other.live\n", "names none of what the rule selects"},
           {R"({"results": []})", "not dbt's manifest"},
           {std::string(kManifest).substr(0, 400), "not a whole manifest"},
           {"scratch.live\nwhat is this?\n", "line 2"}}) {
    List(content);
    RunOnce();
    EXPECT_THAT(Told("scratch.dead"), HasSubstr(reason));
  }
  EXPECT_THAT(Tables(), ElementsAre("dead", "live"));
}

TEST_F(OutsideRegistryTest, AFirstLineThatLooksLikeAHeaderKeepsTheTableOfThatName) {
  MakeTables({"names", "live", "dead"});
  Configure(ListedRule());
  List("names,\nscratch.live,\n");
  RunOnce();
  EXPECT_THAT(Quarantined(), ElementsAre("dead"));
}

TEST_F(OutsideRegistryTest, WhatIsNewerThanTheFileStays) {
  MakeTables({"live", "dead", "caf\u00e9"});
  Configure(ListedRule());
  List("\xEF\xBB\xBFtable_name\r\nLIVE\r\ncafe\u0301\r\n");
  MakeTables({"fresh"});
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("caf\u00e9", "fresh", "live"));
  EXPECT_THAT(Told("scratch.fresh"), HasSubstr("may be newer than"));

  // A manifest that was copied just now knows only what existed when dbt wrote it.
  List(
      R"({"metadata": {"dbt_schema_version": "dbt/manifest/v9.json", "generated_at": "2024-05-02T11:13:36.981553Z"},
           "nodes": {"m": {"resource_type": "model", "schema": "scratch", "alias": "live"}}, "sources": {}, "disabled": null})");
  RunOnce();
  EXPECT_THAT(Told("scratch.fresh"), HasSubstr("may be newer than"));
}

TEST_F(OutsideRegistryTest, AWholeSchemaStaysIfTheFileNamesItOrSomethingInItIsNewer) {
  for (const char* name : {"job_1", "job_2", "job_3", "job_4", "job_x"}) MakeSchema(name);
  Configure(
      R"(rules: [{name: jobs, whole_schemas_regex: 'job_\d', unless_listed: live.txt, action: quarantine}])");
  List("job_1\njob_2.t_1\n");
  MakeTables({"job_3.fresh"});
  RunOnce();
  EXPECT_THAT(Schemas(), ElementsAre("job_1", "job_2", "job_3", "job_x"));
}

TEST_F(OutsideRegistryTest, AManifestOfAnotherTargetTakesNoWholeSchemaAndNoTableInOne) {
  for (const char* name : {"job_1", "job_other_target"}) MakeSchema(name);
  Configure(
      "rules: [{name: jobs, whole_schemas: 'job_*', unless_listed: live.txt, action: quarantine}]");
  List(kManifest);
  RunOnce();
  ASSERT_THAT(Schemas(), ElementsAre("job_1", "job_other_target"));
  EXPECT_THAT(Do({"why", "--whole-schema", "job_1"}).Text("table.explanation"),
              HasSubstr("has no model in any schema that the rule selects"));
  Sweep({"--schema", "job_1", "--match", "*"});
  EXPECT_EQ(Ledger(), 0);
}

TEST_F(OutsideRegistryTest, ASweepKeepsATableThatIsNewerThanTheFileOfARuleForWholeSchemas) {
  for (const char* name : {"job_1", "job_2"}) MakeSchema(name);
  Configure(
      "rules: [{name: jobs, whole_schemas: 'job_*', unless_listed: live.txt, action: quarantine}]");
  List("job_1\n");
  MakeTables({"job_2.fresh"});
  Sweep({"--schema", "job_2", "--match", "fresh"});
  EXPECT_EQ(Ledger(), 0);
  List("job_1\n");
  Sweep({"--schema", "job_2", "--match", "fresh"});
  EXPECT_EQ(Ledger(), 1);
}

TEST_F(OutsideRegistryTest, TheFileIsReadAgainBeforeTheDropAndByOtherWaysIn) {
  MakeTables({"live", "back", "dead"});
  Configure(ListedRule());
  List("scratch.live\n");
  RunOnce();
  ASSERT_THAT(Quarantined(), ElementsAre("back", "dead"));
  Sweep({"--schema", "scratch", "--match", "*"});
  EXPECT_THAT(Tables(), ElementsAre("live"));

  Configure("");
  std::filesystem::remove(files_ / "live.txt");
  RunOnce();
  EXPECT_THAT(Told("scratch.dead"), HasSubstr("has to be asked first"));
  files_.Write("live.txt", "scratch.back\n");
  RunOnce();
  EXPECT_THAT(Quarantined(), ElementsAre("back"));
  EXPECT_THAT(
      Sweep({"--schema", "scratch", "--match", "*", "--unless-listed", files_ / "live.txt"}).err,
      HasSubstr("add --quarantine"));
}

TEST_F(OutsideRegistryTest, ASweepKeepsWhatTheRuleWouldKeep) {
  CreateTree(2, "live");
  Configure(ListedRule());
  List("job_dev.live\n");
  const Arguments sweep = {"--schema", "scratch", "--match", "live_*", "fresh"};
  Sweep(sweep);
  List(R"({"metadata": {"dbt_schema_version": "dbt/manifest/v12.json"}, "sources": {},
           "nodes": {"m": {"resource_type": "model", "schema": "dev", "alias": "live"}}})");
  Sweep(sweep);
  List("scratch.live\n");
  MakeTables({"fresh"});
  Sweep(sweep);
  EXPECT_THAT(Tables(), ElementsAre("fresh", "live", "live_1", "live_2"));
}

TEST_F(OutsideRegistryTest, AViewThatIsNewerThanTheFileIsNotTakenAlong) {
  MakeTables({"live", "orphan"});
  Configure(ListedRule("take_along: views"));
  List("live\n");
  Make("CREATE VIEW fresh AS TABLE orphan");
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("live", "orphan"));
  List("live\n");
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("live"));
}

TEST_F(OutsideRegistryTest, ARegistryInAnotherDatabaseIsAskedAgainBeforeTheDrop) {
  server_.CreateDatabase("meta");
  Sql meta = server_.Connect("app", "meta");
  meta(
      "CREATE TABLE live AS SELECT 'a_1' AS name; CREATE TABLE done AS SELECT 'b_' || "
      "generate_series(2, 3) AS name");
  MakeTables({"a_1", "a_2", "a_3", "b_1", "b_2", "b_3"});
  const std::string terms = "registry_database: meta, action: drop, keep_for: 1ms";
  Configure(
      fmt::format("rules: [{{name: a, tables: 'a_*', unless_in: TABLE live, {0}}}, {{name: b, "
                  "tables: 'b_*', only_in: TABLE done, {0}}}]",
                  terms));
  RunOnce();
  ASSERT_THAT(Quarantined(), ElementsAre("a_2", "a_3", "b_2", "b_3"));

  meta("INSERT INTO live VALUES ('a_2'); DELETE FROM done WHERE name = 'b_2'");
  admin_("ALTER DATABASE meta ALLOW_CONNECTIONS false");
  RunOnce();
  EXPECT_EQ(Ledger(), 0);
  EXPECT_THAT(Told("scratch.a_3"), HasSubstr("not currently accepting connections"));
  admin_("ALTER DATABASE meta ALLOW_CONNECTIONS true");
  RunOnce();
  EXPECT_THAT(Quarantined(), ElementsAre("a_2", "b_2"));
  EXPECT_THAT(Told("scratch.b_2"), HasSubstr("no longer names it"));
  EXPECT_THAT(Tables(), ElementsAre("a_1", "b_1"));
}

}  // namespace
}  // namespace tablegc::testing
