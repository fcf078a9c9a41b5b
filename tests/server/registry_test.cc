// Tests rules that look up garbage in the application's own registry table, and update that table
// when they drop something.

#include "tests/server/schema_fixture.h"

namespace tablegc::testing {
namespace {

const std::string kUnlessInCaches = "unless_in: 'SELECT name FROM caches;', action: drop";
const std::string kForget = "on_collect: 'DELETE FROM caches WHERE name = ANY ($1)'";

class RegistryTest : public SchemaTest {
 protected:
  // Of tmp_1 to tmp_4, the first two are registered.
  RegistryTest() {
    Make(
        "CREATE TABLE public.caches (name text PRIMARY KEY, stale bool DEFAULT false);"
        "INSERT INTO public.caches VALUES ('tmp_1'), ('tmp_2')");
    app_.Repeat(1, 4, "CREATE TABLE scratch.tmp_# AS SELECT # AS id");
  }

  std::vector<std::string> Registered() {
    return admin_.Column("SELECT name FROM public.caches ORDER BY 1");
  }
};

TEST_F(RegistryTest, ChildrenWithoutARowGoNowAndInFuture) {
  Make(
      "CREATE TABLE public.pipelines AS SELECT generate_series(1, 2000, 2) AS id; CREATE TABLE "
      "events (id int)");
  app_.Repeat(1, 2000, "CREATE TABLE scratch.events_# () INHERITS (scratch.events)");
  const Service& service = Serve(R"(
rules: [{name: events, tables: 'events_*', unless_in: "SELECT 'events_' || id FROM pipelines -- live", action: drop}])");
  EXPECT_THAT(Why("scratch.events_1"), HasSubstr("unless_in of rule events names it as live"));
  EXPECT_EQ(ReasonOf("scratch.events_2"), "REASON_UNREGISTERED");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1000);
  EXPECT_TRUE(Eventually([&] { return service.Metric("tablegc_registered_tables") == 1000; }));
  Make("DELETE FROM public.pipelines WHERE id = 7");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);

  EXPECT_FALSE(Exists("events_7"));
  EXPECT_EQ(admin_.Int("SELECT count(*) FROM tablegc.ledger WHERE reason = 'unregistered'"), 1001);
}

TEST_F(RegistryTest, AColumnOfAnyTypeIsReadAsTextAndTwoNameTheSchemaToo) {
  Make(R"(CREATE TABLE "17" (); CREATE TABLE "18" (); CREATE SCHEMA job_1 CREATE TABLE tmp_1 ())");
  Serve(R"(rules:
- {name: numbers, regex: '\d+', only_in: SELECT 17, action: drop}
- {name: pairs, tables: tmp_1, only_in: "SELECT 'job_1', 'tmp_1'::name", action: drop})");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 2);

  EXPECT_THAT(Tables(), ElementsAre("18", "tmp_1", "tmp_2", "tmp_3", "tmp_4"));
  EXPECT_THAT(Why("scratch.tmp_1"), HasSubstr("only_in of rule pairs does not name it"));
}

TEST_F(RegistryTest, ANameThatTheServerHasCutShortIsStillLive) {
  const std::string name = "tmp_" + std::string(70, 'x');
  Make(fmt::format("CREATE TABLE {0} (); INSERT INTO public.caches VALUES ('{0}')", name));
  Serve(TmpRule(kUnlessInCaches));

  Collect();

  EXPECT_THAT(Tables(), ElementsAre("tmp_1", "tmp_2", name.substr(0, 63)));
}

TEST_F(RegistryTest, ARowThatIsCommittedBeforeTheLockKeepsItsTable) {
  const Service& service = Serve(TmpRule(kUnlessInCaches));
  Sql turn = server_.Connect("postgres");
  turn("BEGIN; SELECT pg_advisory_xact_lock(x'74626763'::int, 0)");
  Process run(CollectCommand());
  ASSERT_TRUE(SomeSession("wait_event = 'advisory'"));
  Make("INSERT INTO public.caches VALUES ('tmp_3')");
  turn("COMMIT");

  EXPECT_EQ(Json(run.Wait().out).Int("runs.0.dropped_count"), 1) << service.log();
  EXPECT_THAT(Tables(), ElementsAre("tmp_1", "tmp_2", "tmp_3"));
}

TEST_F(RegistryTest, ARegistryThatIsEmptiedDuringARunStopsIt) {
  Serve(TmpRule(kUnlessInCaches));
  Sql turn = server_.Connect("postgres");
  turn("BEGIN; SELECT pg_advisory_xact_lock(x'74626763'::int, 0)");
  Process run(CollectCommand());
  ASSERT_TRUE(SomeSession("wait_event = 'advisory'"));
  Make("TRUNCATE public.caches");
  turn("COMMIT");

  EXPECT_THAT(run.Wait().out, HasSubstr("names none"));
  EXPECT_THAT(Tables(), SizeIs(4));
}

TEST_F(RegistryTest, DoubtKeepsEverythingAndThePlanSaysWhy) {
  admin_(
      "CREATE TABLE public.secret (name text); CREATE TABLE public.hidden AS TABLE public.caches;"
      "GRANT SELECT ON public.hidden TO gc; ALTER TABLE public.hidden ENABLE ROW LEVEL SECURITY;"
      "CREATE POLICY one ON public.hidden USING (name = 'tmp_1')");
  Make(
      "CREATE FUNCTION public.wipe() RETURNS text LANGUAGE sql AS 'DELETE FROM public.caches "
      "RETURNING name'");
  Service& service = Serve("");
  for (const auto& [query, cause] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT name FROM caches WHERE stale", "names none"},
           {"SELECT 'old_' || name FROM caches", "names none"},
           {"SELECT name FROM secret", "permission denied"},
           {"SELECT name FROM hidden", "row-level security"},
           {"SELECT nmae FROM caches", "nmae"},
           {"SELECT name FROM caches, pg_sleep(5)", "timeout"},
           {"SELECT 1, 2, 3", "3 columns"},
           {"SELECT wipe()", "read-only"},
           {"SELECT name FROM caches; DELETE FROM caches", "syntax error"},
           {"SELECT 1) r ON true; COMMIT; DELETE FROM caches; SELECT (1", "failed"},
       }) {
    SCOPED_TRACE(query);
    service.Reload(Config(TmpRule(fmt::format("unless_in: '{}', action: drop", query)) +
                          "limits: {registry_timeout: 300ms}"));
    EXPECT_THAT(service.Cli({"plan"}).out, AllOf(HasSubstr("takes nothing"), HasSubstr(cause)));
    service.Cli({"run", "--yes"});
    ASSERT_THAT(Tables(), SizeIs(4));
    ASSERT_THAT(Registered(), SizeIs(2));
  }
  EXPECT_THAT(service.Cli({"doctor"}).out, HasSubstr("takes nothing"));
  EXPECT_EQ(ReasonOf("scratch.tmp_3"), "REASON_REGISTRY_IN_DOUBT");
  EXPECT_TRUE(Eventually([&] { return service.Metric("tablegc_rules_in_doubt") == 1; }));
}

TEST_F(RegistryTest, ARuleCanAllowAnEmptyRegistry) {
  Make("TRUNCATE public.caches");
  Serve(TmpRule(kUnlessInCaches + ", allow_empty_registry: true"));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 4);
}

TEST_F(RegistryTest, TableAndRowGoTogetherOrNotAtAll) {
  app_.Repeat(5, 1500, "CREATE TABLE scratch.tmp_# ()");
  Make(R"(CREATE TABLE "tmp_'); --""{,}" (); TRUNCATE public.caches;
          INSERT INTO public.caches SELECT tablename FROM pg_tables WHERE schemaname = 'scratch';
          CREATE TABLE public.readers (name text REFERENCES public.caches DEFERRABLE INITIALLY DEFERRED);
          INSERT INTO public.readers VALUES ('tmp_700'))");
  Serve(TmpRule("action: drop, " + kForget));

  const Json result = Collect(3);

  EXPECT_EQ(result.Int("runs.0.dropped_count"), 1500);
  EXPECT_THAT(result.Text("runs.0.set_aside.0.explanation"),
              HasSubstr("on_collect of rule tmp failed"));
  EXPECT_THAT(Tables(), ElementsAre("tmp_700"));
  EXPECT_THAT(Registered(), ElementsAre("tmp_700"));
}

TEST_F(RegistryTest, ALockedRowKeepsOnlyItsTable) {
  Serve(TmpRule("action: drop, " + kForget) + "limits: {retry_for: 2s}");
  const Sql user = Holding("SELECT FROM public.caches WHERE name = 'tmp_2' FOR UPDATE");

  EXPECT_EQ(Collect(3).Int("runs.0.dropped_count"), 3);

  EXPECT_THAT(Tables(), ElementsAre("tmp_2"));
  EXPECT_THAT(Registered(), ElementsAre("tmp_2"));
}

TEST_F(RegistryTest, ASlowStatementIsCutOffAtMaxStall) {
  Serve(
      "rules: [{name: one, tables: tmp_1, older_than: 0s, action: drop, on_collect: SELECT "
      "pg_sleep(600)}]\n"
      "limits: {retry_for: 300ms}");
  EXPECT_THAT(Collect(1).Text("runs.0.message"), HasSubstr("statement timeout"));
  EXPECT_THAT(Tables(), SizeIs(4));
}

TEST_F(RegistryTest, TheRowGoesWithTheNameAndARestoreDoesNotBringItBack) {
  Make("UPDATE public.caches SET stale = name = 'tmp_1'");
  const Service& service = Serve(
      TmpRule("only_in: SELECT name FROM caches WHERE stale, action: quarantine, " + kForget));

  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 1);
  service.Ask({"restore", "scratch.tmp_1"});

  EXPECT_THAT(Tables(), SizeIs(4));
  EXPECT_THAT(Registered(), ElementsAre("tmp_2"));
}

TEST_F(RegistryTest, ATreeStaysIfAnyOfItsTablesIsLive) {
  CreateTree(2, "tmp_live");
  CreateTree(60, "tmp_dead");
  CreateTree(1, "tmp_used");
  Make("INSERT INTO public.caches VALUES ('tmp_live'), ('tmp_used_1')");
  Serve(TmpRule(kUnlessInCaches + ", take_along: partitions") + kFewLocks);

  service_->Cli({"run", "--yes"});

  EXPECT_THAT(Tables(), ElementsAre("tmp_1", "tmp_2", "tmp_live", "tmp_live_1", "tmp_live_2",
                                    "tmp_used", "tmp_used_1"));
}

TEST_F(RegistryTest, WholeSchemasGoByTheirNames) {
  MakeSchema("job_1");
  MakeSchema("job_2", 120);
  MakeSchema("job_3");
  Make("INSERT INTO public.caches VALUES ('job_1', false), ('job_2', true), ('job_3', true)");
  Serve(JobRule("unless_in: SELECT name FROM caches WHERE NOT stale, action: drop, " + kForget) +
        kFewLocks);

  Collect();

  EXPECT_THAT(Schemas(), ElementsAre("job_1"));
  EXPECT_THAT(Tables("job_1"), SizeIs(2));
  EXPECT_THAT(Registered(), ElementsAre("job_1", "tmp_1", "tmp_2"));
}

}  // namespace
}  // namespace tablegc::testing
