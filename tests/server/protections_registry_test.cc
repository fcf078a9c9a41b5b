// What registries and leases protect.
#include "tests/server/ways_in.h"

namespace tablegc::testing {
namespace {

class RegistryProtectionTest : public WaysInTest {
 protected:
  RegistryProtectionTest() {
    Make("CREATE TABLE public.live (name text); INSERT INTO public.live VALUES ('tmp_anchor')");
    MakeTables({"scratch.tmp_anchor"});
  }

  static std::string UnlessLive(const std::string& terms) {
    return TmpRule("unless_in: SELECT name FROM public.live, " + terms);
  }
};

TEST_F(RegistryProtectionTest, ANameThatIsRegisteredAgainFlagsItsTableInQuarantine) {
  MakeTables({"scratch.tmp_1", "scratch.tmp_2"});
  Configure(UnlessLive("action: quarantine, keep_for: 1ms"));
  RunOnce();
  app_("INSERT INTO public.live VALUES ('tmp_1')");
  Configure("");  // The rule is removed, but the quarantine has recorded which registry to ask.
  RunOnce();
  ASSERT_THAT(Quarantined(), ElementsAre("tmp_1"));
  EXPECT_EQ(Told("scratch.tmp_1", "state"), "TABLE_STATE_FLAGGED");

  app_("DROP TABLE public.live");
  RunOnce();
  EXPECT_EQ(Told("scratch.tmp_1", "reason"), "REASON_REGISTRY_IN_DOUBT");
  Do({"release", Told("scratch.tmp_1", "name")});
  RunOnce();
  EXPECT_THAT(Quarantined(), IsEmpty());
}

TEST_F(RegistryProtectionTest, ANameProtectsEveryTableThatItCouldMean) {
  const std::string long_name = "tmp_" + std::string(70, 'X');
  Make("CREATE SCHEMA job_1");
  MakeTables({"scratch.tmp_EU", "scratch.\"tmp_Quoted\"", "scratch.tmp_qualified",
              "job_1.tmp_qualified", "scratch.\"tmp_Reg.class\"", "scratch.tmp_of_dbt",
              "scratch." + long_name, "scratch.\"tmp_Other\"", "scratch.tmp_other"});
  app_(fmt::format(
      R"(INSERT INTO public.live VALUES ('tmp_EU'), ('"tmp_Quoted"'), ('Scratch.tmp_qualified'),
      ('scratch."tmp_Reg.class"'::regclass), ('"app"."scratch"."tmp_of_dbt"'), ('{}'), ('tmp_other'))",
      long_name));
  Configure(UnlessLive("action: drop"));
  RunOnce();
  EXPECT_THAT(
      admin_.Column("SELECT schema_name || '.' || table_name FROM tablegc.ledger ORDER BY 1"),
      ElementsAre("job_1.tmp_qualified", "scratch.tmp_Other"));
}

TEST_F(RegistryProtectionTest, AViewThatIsNamedAsLiveKeepsItselfAndItsTable) {
  MakeTables({"scratch.tmp_1", "scratch.tmp_2"});
  Make(
      "CREATE VIEW scratch.wanted AS TABLE scratch.tmp_1; CREATE VIEW scratch.unwanted AS TABLE "
      "scratch.tmp_2;"
      "INSERT INTO public.live VALUES ('wanted')");
  Configure(UnlessLive("action: drop, take_along: [views]"));
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("tmp_1", "tmp_anchor"));
  EXPECT_THAT(Told("scratch.tmp_1"), HasSubstr("names it as live"));
}

TEST_F(RegistryProtectionTest, ASweepAsksTheRegistryOfAConfiguration) {
  Configure(UnlessLive("action: drop"));
  RunOnce();
  MakeTables({"scratch.tmp_1"});
  Sweep({"--schema", "scratch", "--match", "tmp_*"});
  EXPECT_THAT(Tables(), ElementsAre("tmp_anchor"));
}

TEST_F(RegistryProtectionTest, ARegisteredTreeSchemaOrViewKeepsItsPartsFromSweepsAndLeases) {
  MakeSchema("job_1");
  MakeSchema("job_leased");
  MakeSchema("job_excluded");
  MakeTables({"scratch.tmp_read", "scratch.garbage"});
  Make(
      "CREATE TABLE scratch.tmp_p (id int) PARTITION BY LIST (id); CREATE TABLE scratch.piece "
      "PARTITION OF scratch.tmp_p FOR VALUES IN (1);"
      "CREATE VIEW scratch.wanted AS TABLE scratch.tmp_read; CREATE TABLE job_leased.tmp_anchor ();"
      "INSERT INTO public.live VALUES ('job_1'), ('tmp_p'), ('wanted')");
  Configure(
      "rules:\n- {name: watch, tables: '*'}\n"
      "- {name: tmp, tables: 'tmp_*', take_along: [partitions, views], unless_in: SELECT name FROM "
      "public.live, action: drop}\n"
      "- {name: jobs, whole_schemas: [job_1, job_excluded], exclude: [job_excluded], unless_in: "
      "SELECT name FROM public.live, action: drop}\n");
  Do({"migrate"});
  Sweep({"--schema", "scratch", "job_1", "job_excluded", "--match", "*", "--take-along", "views"});
  app_("SELECT tablegc.lease_schema('job_leased', '1ms')");
  Configure("lease_grace: 0s", "second");
  RunOnce("second");
  EXPECT_THAT(admin_.Column("SELECT table_name FROM tablegc.ledger"), ElementsAre("garbage"));
}

TEST_F(RegistryProtectionTest, AnEmptiedRegistryStopsSweepsAndTheEndOfAQuarantine) {
  MakeTables({"scratch.tmp_1"});
  Configure(UnlessLive("action: quarantine, keep_for: 1ms"));
  RunOnce();
  app_("INSERT INTO public.live VALUES ('tmp_1')");
  EXPECT_THAT(Try({"release", "scratch.tmp_1"}).err, HasSubstr("flagged"));
  app_("TRUNCATE public.live");
  RunOnce();
  Sweep({"--schema", "scratch", "--match", "tmp_*"});
  EXPECT_EQ(Ledger(), 0);
}

TEST_F(RegistryProtectionTest, ARuleThatOnlyReportsRunsNoOnCollect) {
  Configure(TmpRule("action: report, on_collect: 'DELETE FROM public.live WHERE name = ANY ($1)'"));
  Do({"register", "scratch.tmp_anchor", "--ttl", "1h"});
  Do({"release", "scratch.tmp_anchor"});
  RunOnce();
  EXPECT_THAT(Tables(), IsEmpty());
  EXPECT_EQ(app_.Int("SELECT count(*) FROM public.live"), 1);
}

TEST_F(RegistryProtectionTest, OnlyInMayReadTheCatalog) {
  for (const char* schema : {"job_1", "job_2", "job_live"}) MakeSchema(schema);
  Make("CREATE VIEW scratch.old_view AS SELECT 1");
  Configure(
      "rules:\n"
      "- {name: one, whole_schemas: job_1, only_in: SELECT nspname FROM pg_namespace, action: "
      "quarantine}\n"
      "- {name: rest, whole_schemas: 'job_*', action: drop,\n"
      "   only_in: \"SELECT nspname FROM pg_namespace WHERE nspname <> 'job_live'\"}\n"
      "- {name: views, tables: 'old_*', kinds: [view], only_in: SELECT relname FROM pg_class, "
      "action: drop}\n");
  Do({"run", "--yes"});
  EXPECT_THAT(Schemas(), ElementsAre("job_live"));
  EXPECT_EQ(admin_.Text("SELECT to_regclass('scratch.old_view')"), "");
}

TEST_F(RegistryProtectionTest, ALeasedTableThatHasBeenAttachedToALiveParentIsFlagged) {
  Configure("");
  RunOnce();
  Make(
      "CREATE TABLE scratch.live (id int) PARTITION BY LIST (id); CREATE TABLE scratch.base (id "
      "int);"
      "CREATE TABLE scratch.built (id int) PARTITION BY LIST (id);"
      "CREATE TABLE scratch.born_there PARTITION OF scratch.live FOR VALUES IN (7)");
  MakeTables({"scratch.staged", "scratch.heir", "scratch.piece"});
  const Arguments tables = {"scratch.staged", "scratch.heir", "scratch.piece", "scratch.built",
                            "scratch.born_there"};
  for (const std::string& table : tables) app_("SELECT tablegc.lease('" + table + "', '1h')");
  Make(
      "ALTER TABLE scratch.live ATTACH PARTITION scratch.staged FOR VALUES IN (1);"
      "ALTER TABLE scratch.heir INHERIT scratch.base;"
      "ALTER TABLE scratch.built ATTACH PARTITION scratch.piece FOR VALUES IN (1)");
  // A renewal does not change the lease's terms.
  app_("SELECT tablegc.lease('scratch.staged', '1h')");
  for (const std::string& table : tables) Do({"release", table});

  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("base", "heir", "live", "staged", "tmp_anchor"));
  EXPECT_EQ(Told("scratch.staged", "state"), "TABLE_STATE_FLAGGED");
}

}  // namespace
}  // namespace tablegc::testing
