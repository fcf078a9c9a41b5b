// Tests which whole schemas are dropped, and which stay.

#include "re2/re2.h"
#include "tests/server/schema_fixture.h"
#include "tests/server/traffic.h"

namespace tablegc::testing {
namespace {

TEST_F(SchemaTest, OneThatIsTooLargeForCascadeGoesWhole) {
  Make(
      "CREATE SCHEMA job_1; CREATE SEQUENCE job_1.ids;"
      "CREATE FUNCTION job_1.next() RETURNS bigint LANGUAGE sql AS $$SELECT 1::bigint$$");
  admin_("SET ROLE app");
  admin_.Repeat(1, 3, "CREATE TABLE job_1.hub_# (id int PRIMARY KEY)");
  admin_.Repeat(
      1, 800,
      "CREATE TABLE job_1.t_# (id bigint PRIMARY KEY DEFAULT nextval('job_1.ids'), note text,"
      " n bigint DEFAULT job_1.next(), a int REFERENCES job_1.hub_1, b int REFERENCES job_1.hub_2,"
      " c int REFERENCES job_1.hub_3)");
  admin_.Repeat(1, 100, "CREATE VIEW job_1.v_# AS TABLE job_1.t_#");
  admin_("RESET ROLE");
  ASSERT_TRUE(absl::IsResourceExhausted(admin_.Try("DROP SCHEMA job_1 CASCADE")));
  Serve(kDropJobs);
  Traffic bystander(server_, "SELECT count(*) FROM pg_stat_user_indexes, pg_settings WHERE false");

  const Json result = Collect();

  EXPECT_THAT(bystander.Stop(), IsEmpty());
  EXPECT_EQ(result.Int("runs.0.dropped_count"), 803);
  EXPECT_EQ(CountOf(result, "runs.0.other_dropped", "VIEW"), 100);
  EXPECT_EQ(CountOf(result, "runs.0.other_dropped", "OTHER"), 2);
  EXPECT_EQ(CountOf(result, "runs.0.other_dropped", "SCHEMA"), 1);
  EXPECT_THAT(Schemas(), IsEmpty());
  EXPECT_THAT(Schemas("tablegc_q%"), IsEmpty());
}

TEST_F(SchemaTest, IdleOnesGoAndThoseInUseKeepEvenTheirOldTables) {
  Make("CREATE TABLE public.orders (id int)");
  for (int i = 1; i <= 20; ++i) {
    MakeSchema(fmt::format("job_{}", i));
    Make(
        fmt::format("CREATE VIEW job_{0}.live AS TABLE public.orders;"
                    "CREATE MATERIALIZED VIEW job_{0}.sums AS TABLE job_{0}.v",
                    i));
  }
  Serve(JobRule("idle_for: 3s, action: drop") + "survey_interval: 1s");
  ASSERT_TRUE(Eventually([&] {
    // A session reports its counts as it ends.
    server_.Connect()(
        "TABLE public.orders; TABLE job_1.v; TABLE job_2.t_1; TABLE job_3.sums;"
        "INSERT INTO job_4.t_1 VALUES (0); UPDATE job_5.t_1 SET id = 0");
    return SchemaState("job_20") == "TABLE_STATE_DUE";
  }));

  const Json result = Collect();

  EXPECT_EQ(CountOf(result, "runs.0.other_dropped", "SCHEMA"), 15);
  EXPECT_EQ(CountOf(result, "runs.0.other_dropped", "MATERIALIZED_VIEW"), 15);
  EXPECT_THAT(Schemas(), ElementsAre("job_1", "job_2", "job_3", "job_4", "job_5"));
  EXPECT_EQ(
      admin_.Int("SELECT count(*) FROM pg_class WHERE relnamespace::regnamespace::text ~ '^job'"),
      5 * 5);
}

TEST_F(SchemaTest, EmptyOnesGoAndAreCountedEverywhere) {
  Make("CREATE SCHEMA job_1; CREATE SCHEMA job_2");
  MakeSchema("job_3");
  Service& service = Serve(kDropJobs);
  EXPECT_THAT(service.Cli({"plan"}).out, HasSubstr("3 schemas, 2 tables and 1 view, freeing"));
  const Json plan = service.Ask({"plan"});
  EXPECT_EQ(plan.Int("plans.0.managed_count"), 2);
  EXPECT_THAT(plan.Each("plans.0.due_tables", "name"), ElementsAre("job_1", "job_2", "job_3"));
  EXPECT_EQ(service.Metric(R"(tablegc_objects{database="app",kind="schema",state="due"})"), 3);

  EXPECT_THAT(service.Cli({"run", "--yes"}).out,
              HasSubstr("Dropped  3 schemas, 2 tables and 1 view"));

  EXPECT_THAT(Schemas(), IsEmpty());
  EXPECT_EQ(CountOf(service.Ask({"runs"}), "runs.0.other_dropped", "SCHEMA"), 3);
  EXPECT_THAT(service.Ask({"history"}).Each("entries", "kind"),
              AllOf(SizeIs(3), Each("KIND_SCHEMA")));
  EXPECT_EQ(service.Ask({"history", "--whole-schema", "job_3"}).Int("entries.0.member_count"), 3);
  EXPECT_EQ(service.Metric(R"(tablegc_objects_dropped_total{database="app",kind="schema"})"), 3);
  EXPECT_EQ(service.Metric("tablegc_tables_dropped_total"), 2);
  EXPECT_THAT(service.Cli({"why", "--whole-schema", "job_1"}).err, HasSubstr("run 1 dropped it"));
}

TEST_F(SchemaTest, EvenAnEmptyOneNeedsAYesAndCountsForTheLimits) {
  Make("CREATE SCHEMA job_1; CREATE SCHEMA job_2; CREATE SCHEMA job_3");
  Service& service = Serve(kDropJobs + "limits: {max_tables_per_run: 2}");
  EXPECT_EQ(service.Cli({"run"}).status, 2);
  EXPECT_THAT(service.Cli({"run", "--yes"}).err, HasSubstr("breaker"));
  EXPECT_THAT(Schemas(), SizeIs(3));

  service.Ask({"run", "--yes", "--approve", "--max-tables", "1"}, 3);
  EXPECT_THAT(Schemas(), SizeIs(2));
}

TEST_F(SchemaTest, WhateverNeedsItFromOutsideKeepsAllOfItAndIsNamed) {
  MakeSchema("job_1");
  Make(R"(CREATE TYPE job_1.mood AS ENUM ('ok');
    CREATE FUNCTION job_1.audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
    CREATE TABLE public.people (a int, b int, mood job_1.mood);
    CREATE TRIGGER audit AFTER INSERT ON public.people EXECUTE FUNCTION job_1.audit();
    CREATE VIEW public.report AS TABLE job_1.t_2;
    CREATE TABLE public.events (a int) PARTITION BY LIST (a);
    CREATE TABLE job_1.piece PARTITION OF public.events FOR VALUES IN (1);
    CREATE TABLE public.heir () INHERITS (job_1.t_1);
    CREATE STATISTICS job_1.theirs ON a, b FROM public.people;
    CREATE TABLE job_1.pairs (a int, b int); CREATE STATISTICS public.ours ON a, b FROM job_1.pairs)");
  admin_("CREATE FUNCTION job_1.strange() RETURNS int LANGUAGE sql AS 'SELECT 1'");
  const std::string before = Dump();
  Serve(kDropJobs);

  EXPECT_EQ(CountOf(Collect(3), "runs.0.other_remaining", "SCHEMA"), 1);

  EXPECT_EQ(Dump(), before);
  const std::string why = Explanation("job_1");
  for (const char* link :
       {"column mood of table public.people needs job_1.mood: drop or change that",
        "trigger audit on table public.people needs job_1.audit",
        "view public.report needs job_1.t_2", "the rows of job_1.piece belong to public.events",
        "public.heir belongs to job_1.t_1: detach the child table",
        "job_1.theirs goes with table public.people", "public.ours goes with table job_1.pairs",
        "may not drop job_1.strange"}) {
    EXPECT_THAT(why, HasSubstr(link));
  }
}

TEST_F(SchemaTest, AnExtensionAPublicationOrARingThatOnlyCascadePartsKeepsIt) {
  for (const char* name : {"job_1", "job_2", "job_3"}) MakeSchema(name);
  admin_(R"(CREATE EXTENSION tcn SCHEMA job_1; CREATE PUBLICATION feed FOR TABLE job_2.t_2;
    CREATE FUNCTION job_3.i(cstring) RETURNS job_3.base LANGUAGE internal STRICT AS 'textin';
    CREATE FUNCTION job_3.o(job_3.base) RETURNS cstring LANGUAGE internal STRICT AS 'textout';
    CREATE TYPE job_3.base (INPUT = job_3.i, OUTPUT = job_3.o, LIKE = text))");
  const std::string before = Dump();
  Serve(kQuarantineJobs);

  Collect(3);

  EXPECT_EQ(Dump(), before);
  EXPECT_THAT(Explanation("job_1"), HasSubstr("contains extension tcn: drop the extension"));
  EXPECT_THAT(Explanation("job_2"), HasSubstr("publication feed publishes it"));
  EXPECT_THAT(Explanation("job_3"), HasSubstr("only CASCADE can part"));
}

TEST_F(SchemaTest, ThoseThatNeedOnlyEachOtherGoTogetherOrNotAtAll) {
  MakeSchema("job_1");
  MakeSchema("job_2");
  Make("CREATE VIEW job_1.across AS TABLE job_2.t_2; CREATE VIEW job_2.across AS TABLE job_1.t_2");
  Service& service = Serve(kDropJobs);
  service.Ask({"hold", "--whole-schema", "job_2"});
  Collect(3);
  EXPECT_THAT(Schemas(), SizeIs(2));

  service.Ask({"unhold", "--whole-schema", "job_2"});
  Collect();
  EXPECT_THAT(Schemas(), IsEmpty());
}

TEST_F(SchemaTest, RoutinesThatDifferOnlyInTheModesOfTheirArgumentsAreDropped) {
  const std::string before = Dump();
  Make(R"(CREATE SCHEMA job_1; CREATE TYPE job_1."Odd type" AS ENUM ();
    CREATE FUNCTION job_1.f(a int, b int) RETURNS int LANGUAGE sql AS 'SELECT 1';
    CREATE FUNCTION job_1.f(OUT a int, b int) LANGUAGE sql AS 'SELECT 1';
    CREATE FUNCTION job_1.f(OUT a int) LANGUAGE sql AS 'SELECT 1';
    CREATE PROCEDURE job_1."V v"(a int, VARIADIC b job_1."Odd type"[]) LANGUAGE sql AS 'SELECT 1';
    CREATE FUNCTION job_1."V v"(OUT a int, VARIADIC b job_1."Odd type"[]) LANGUAGE sql AS 'SELECT 1';
    CREATE FUNCTION job_1.total(a int) RETURNS TABLE (b int) LANGUAGE sql AS 'SELECT 1';
    CREATE FUNCTION job_1.step(int, int, int) RETURNS int LANGUAGE sql AS 'SELECT 1';
    CREATE AGGREGATE job_1.total(int, int) (SFUNC = job_1.step, STYPE = int);
    CREATE AGGREGATE job_1.total(*) (SFUNC = int8inc, STYPE = bigint, INITCOND = 0);
    CREATE AGGREGATE job_1.ranked(int ORDER BY int) (SFUNC = int4pl, STYPE = int);
    CREATE FUNCTION job_1.ranked(a int, OUT b int) LANGUAGE sql AS 'SELECT 1')");
  if (admin_.Int("SHOW server_version_num") >= 140000) {
    Make(R"(CREATE PROCEDURE job_1.p(a int, b int) LANGUAGE sql AS 'SELECT 1';
      CREATE PROCEDURE job_1.p(OUT a int, b int) LANGUAGE sql AS 'SELECT 1')");
  }
  Serve(kDropJobs);

  EXPECT_EQ(CountOf(Collect(), "runs.0.other_dropped", "SCHEMA"), 1);

  EXPECT_EQ(Dump(), before);
}

// Casts whose functions are in job_code, and whose types are in other schemas.
class SchemaCastTest : public SchemaTest {
 protected:
  SchemaCastTest() {
    Make(R"(CREATE SCHEMA job_code; CREATE SCHEMA job_types; CREATE SCHEMA job_more;
      CREATE TYPE job_types.mood AS ENUM ('ok'); CREATE TYPE job_more.size AS ENUM ('big');
      CREATE TABLE job_types.rows (); CREATE TYPE public.colour AS ENUM ('red'))");
  }

  void MakeCast(const std::string& from, const std::string& to, const std::string& argument = "") {
    Make(fmt::format(
        "CREATE FUNCTION job_code.convert_{0}({3}) RETURNS {2} LANGUAGE sql AS 'SELECT NULL::{2}';"
        "CREATE CAST ({1} AS {2}) WITH FUNCTION job_code.convert_{0}",
        ++made_, from, to, argument.empty() ? from : argument));
  }

  void MakeCastsInEachDirection() {
    MakeCast("job_types.mood", "int");
    MakeCast("int", "job_types.mood");
    MakeCast("job_types.mood[]", "int");
    MakeCast("job_types.rows", "int");
    MakeCast("job_types.mood", "public.colour");
    MakeCast("public.colour", "job_types.mood");
    MakeCast("job_types.mood", "job_more.size");
    MakeCast("job_more.size", "bigint", "anyenum");
  }

  int64_t Casts() { return admin_.Int("SELECT count(*) FROM pg_cast WHERE oid >= 16384"); }

  int made_ = 0;
};

TEST_F(SchemaCastTest, TheSchemasOfItsTypeAndItsFunctionAreDroppedTogether) {
  MakeCastsInEachDirection();
  Serve(kDropJobs);

  EXPECT_EQ(CountOf(Collect(), "runs.0.other_dropped", "SCHEMA"), 3);

  EXPECT_THAT(Schemas(), IsEmpty());
  EXPECT_EQ(Casts(), 0);
}

TEST_F(SchemaCastTest, TheyPassThroughQuarantineAndAreDroppedInSeveralBatches) {
  MakeCastsInEachDirection();
  admin_("SET ROLE app");
  admin_.Repeat(1, 120, "CREATE TABLE job_types.t_# (id int)");
  admin_("RESET ROLE");
  Serve(JobRule("older_than: 0s, action: quarantine, keep_for: 1ms") + kFewLocks);
  EXPECT_EQ(CountOf(Collect(), "runs.0.other_quarantined", "SCHEMA"), 3);
  EXPECT_EQ(Casts(), made_);

  EXPECT_GT(Collect().Int("runs.0.batch_count"), 2);

  EXPECT_THAT(Schemas("tablegc_q%"), IsEmpty());
  EXPECT_EQ(Casts(), 0);
}

TEST_F(SchemaCastTest, AViewOutsideThatUsesItKeepsBothSchemas) {
  MakeCast("job_types.mood", "int");
  Make("CREATE VIEW public.report AS SELECT 'ok'::job_types.mood::int");
  Serve(kDropJobs);

  Collect(3);

  EXPECT_THAT(Schemas(), ElementsAre("job_code", "job_types"));
  EXPECT_EQ(Casts(), 1);
  EXPECT_THAT(Explanation("job_code"), HasSubstr("view public.report needs job_code.convert_1"));
}

TEST_F(SchemaCastTest, ItsFunctionStaysForAsLongAsItsTypesStay) {
  MakeCast("public.colour", "int");
  MakeCast("job_types.mood", "int");
  Service& service = Serve(kDropJobs);
  Collect(3);
  EXPECT_THAT(Explanation("job_code"), HasSubstr("cast from public.colour to integer"));
  EXPECT_EQ(Casts(), 2);

  Make("DROP CAST (public.colour AS int)");
  service.Ask({"hold", "--whole-schema", "job_types"});
  Collect(3);
  EXPECT_THAT(Schemas(), ElementsAre("job_code", "job_types"));
  EXPECT_EQ(Casts(), 1);

  service.Ask({"unhold", "--whole-schema", "job_types"});
  Collect();
  EXPECT_THAT(Schemas(), IsEmpty());
}

TEST_F(SchemaTest, PublicNeverGoesAndNoRuleForTablesTakesASchemaOrAView) {
  MakeSchema("job_1");
  Make("CREATE TABLE public.orders (id int); CREATE VIEW scratch.tmp_view AS SELECT 1");
  service_.emplace(
      fmt::format("postgres: {}\nmanaged_schemas: ['*']\nrules:\n"
                  "- {{name: all, whole_schemas: 'p*', older_than: 0s, action: drop}}\n"
                  "- {{name: tmp, tables: ['tmp_*', 'job_*'], older_than: 0s, action: drop}}",
                  server_.Conninfo()));
  const std::string before = Dump();

  Collect();

  EXPECT_EQ(Dump(), before);
  EXPECT_THAT(Explanation("public"), HasSubstr("never takes"));
  EXPECT_THAT(service_->Ask({"list"}).Each("tables", "kind"), Each("KIND_TABLE"));
  EXPECT_NE(service_->Cli({"register", "--whole-schema", "public", "--ttl", "1s"}).status, 0);
  EXPECT_FALSE(admin_.Try("SELECT tablegc.lease_schema('public', '1 s')").ok());
}

TEST_F(SchemaTest, AMarkOrAnExclusionOfAnyMemberKeepsAllOfIt) {
  for (const char* name : {"job_1", "job_2", "job_3", "job_4", "job_5"}) MakeSchema(name);
  Service& service = Serve(kDropJobs + "exclude: [job_3.t_2, job_4]");
  service.Ask({"hold", "job_1.t_2"});
  app_("SELECT tablegc.lease('job_2.v', '1 hour')");

  Collect(3);

  EXPECT_THAT(Schemas(), ElementsAre("job_1", "job_2", "job_3", "job_4"));
  EXPECT_EQ(
      admin_.Int("SELECT count(*) FROM pg_class WHERE relnamespace::regnamespace::text ~ '^job'"),
      4 * 3);
}

TEST_F(SchemaTest, AHoldOrALeaseOnItCoversAllThatIsInIt) {
  Make(
      "CREATE SCHEMA job_1 CREATE TABLE tmp_a (); CREATE SCHEMA job_2 CREATE TABLE tmp_a (); "
      "CREATE SCHEMA job_3");
  Service& service = Serve(kDropTmp);
  EXPECT_THAT(service.Cli({"hold", "--whole-schema", "job_1"}).out, HasSubstr("Held 1 schema"));
  service.Ask({"register", "--whole-schema", "job_2", "--whole-schema", "job_3", "--ttl", "1h",
               "--owner", "ci"});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  EXPECT_THAT(Why("job_1.tmp_a"), HasSubstr("put a hold on it"));

  service.Ask({"renew", "--owner", "ci"});
  service.Ask({"unregister", "--whole-schema", "job_3"});
  service.Ask({"release", "--owner", "ci"});
  Collect();
  EXPECT_THAT(Schemas(), ElementsAre("job_1", "job_3"));
}

TEST_F(SchemaTest, OnlyItsOwnerLeasesItInSqlAndAnOpenLeaseStopsTheBatch) {
  MakeSchema("job_1");
  admin_("CREATE ROLE stranger LOGIN");
  Serve(kDropJobs + "limits: {retry_for: 200ms}");
  EXPECT_TRUE(absl::IsPermissionDenied(
      server_.Connect("stranger").Try("SELECT tablegc.lease_schema('job_1', '1 s')")));

  Sql job = Holding("SELECT tablegc.lease_schema('job_1', '1 hour')");
  Collect(3);
  job("COMMIT");

  EXPECT_EQ(SchemaState("job_1"), "TABLE_STATE_LEASED");
  EXPECT_THAT(Tables("job_1"), SizeIs(2));
}

TEST_F(SchemaTest, ALeaseDoesNotPassToANewSchemaOfTheSameName) {
  MakeSchema("job_1");
  Serve("lease_grace: 1ms");
  app_("SELECT tablegc.lease_schema('job_1', '1 ms'); DROP SCHEMA job_1 CASCADE");
  MakeSchema("job_1");
  Collect();
  EXPECT_THAT(Tables("job_1"), SizeIs(2));
}

TEST_F(SchemaTest, ItsNameDatesItAndTheLastOfItsFamilyStay) {
  for (const char* name :
       {"job_20200101", "job_20200102", "job_20200103", "job_main", "job_29990101"})
    MakeSchema(name);
  Serve(JobRule("date_format: '%Y%m%d', older_than: 30d, keep_last: 2, action: drop"));
  Collect();
  EXPECT_THAT(Schemas(), ElementsAre("job_20200102", "job_20200103", "job_29990101", "job_main"));
}

TEST_F(SchemaTest, ItIsAsYoungAsItsYoungestMemberOfAnyKind) {
  for (const char* name : {"job_1", "job_2", "job_3", "job_4"}) MakeSchema(name);
  Serve(JobRule("older_than: 3s, action: drop") + "survey_interval: 1s");
  ASSERT_TRUE(Eventually([&] { return SchemaState("job_4") == "TABLE_STATE_DUE"; }));
  Make(
      "CREATE TABLE job_1.fresh (); CREATE OR REPLACE VIEW job_2.v AS TABLE job_2.t_2; CREATE TYPE "
      "job_3.fresh AS ENUM ()");
  Collect();
  EXPECT_THAT(Schemas(), ElementsAre("job_1", "job_2", "job_3"));
}

TEST_F(SchemaTest, WithoutATableNothingProvesItIdle) {
  Make("CREATE SCHEMA job_1 CREATE VIEW v AS SELECT 1; CREATE SCHEMA job_2");
  Serve(JobRule("idle_for: 1ms, action: drop"));
  ASSERT_TRUE(Eventually([&] { return SchemaState("job_2") == "TABLE_STATE_DUE"; }));
  Collect();
  EXPECT_THAT(Schemas(), ElementsAre("job_1"));
  EXPECT_THAT(Explanation("job_1"), HasSubstr("no table whose counters"));
}

TEST_F(SchemaTest, OnlyAnEarlierRuleTakesTablesOutOfOneThatStays) {
  Make("CREATE SCHEMA job_1 CREATE TABLE tmp_a () CREATE TABLE old_a ()");
  Serve(
      "rules:\n- {name: tmp, tables: 'tmp_*', older_than: 0s, action: drop}\n"
      "- {name: jobs, whole_schemas: 'job_*', older_than: 1h, action: drop}\n"
      "- {name: old, tables: 'old_*', older_than: 0s, action: drop}");
  Collect();
  EXPECT_THAT(Tables("job_1"), ElementsAre("old_a"));
}

TEST_F(SchemaTest, ASweepTakesWholeSchemas) {
  MakeSchema("job_1");
  MakeSchema("job_2");
  const Ended swept =
      Execute({{Tablegcd(), "sweep", "--postgres", server_.Conninfo(), "--whole-schema", "job_*",
                "--exclude", "job_2", "--older-than", "0s", "--yes"}});
  EXPECT_EQ(swept.status, 0) << swept.err;
  EXPECT_THAT(Schemas(), ElementsAre("job_2"));
}

TEST_F(SchemaTest, ThoseThatRealSoftwareMadeGoAndReturn) {
  const std::string before = Dump();
  Make("CREATE SCHEMA job_bench");
  MustExecute({{PostgresProgram("pgbench"), "-i", "--foreign-keys", "--partitions", "4",
                server_.Conninfo("app") + " options='-csearch_path=job_bench'"}});
  // Run the scripts of extensions directly, so that their objects belong to no extension. The
  // scripts create operator classes, casts and aggregates.
  const std::string share = admin_.Text("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'");
  for (const auto& [module, script] : {std::pair("pg_trgm", "1.3"),
                                       {"tablefunc", "1.0"},
                                       {"unaccent", "1.1"},
                                       {"lo", "1.1"},
                                       {"intagg", "1.1"},
                                       {"pgcrypto", "1.3"}}) {
    std::string sql = ReadFile(fmt::format("{}/extension/{}--{}.sql", share, module, script));
    RE2::GlobalReplace(&sql, R"((?m)^\\echo.*$)", "");
    RE2::GlobalReplace(&sql, "MODULE_PATHNAME", fmt::format("$libdir/{}", module));
    if (std::string_view(module) == "pg_trgm") sql += "; DROP TYPE gtrgm CASCADE";  // A base type.
    admin_(fmt::format("CREATE SCHEMA job_{0}; SET search_path = job_{0}; {1}", module, sql));
  }
  std::string standard = ReadFile(share + "/information_schema.sql");
  RE2::GlobalReplace(&standard, R"(\binformation_schema\b)", "job_standard");
  admin_(standard + "; RESET search_path; ALTER ROLE gc SUPERUSER");
  const std::string with_them = Dump();
  Service& service = Serve(kQuarantineJobs);

  EXPECT_EQ(CountOf(Collect(), "runs.0.other_quarantined", "SCHEMA"), 8);
  service.Ask({"restore", "--run", "1"});
  EXPECT_EQ(Dump(), with_them);

  for (const std::string& schema : Schemas()) service.Ask({"unhold", "--whole-schema", schema});
  service.Reload(Config(kDropJobs + "limits: {lock_share: 0.05}"));
  Collect();
  EXPECT_EQ(Dump(), before);
}

// Each block of the recipe is YAML, SQL or commands.
TEST_F(SchemaTest, TheManualsRecipeWorksAsWritten) {
  const std::string page = ReadFile(TABLEGC_SOURCE "/docs/schemas.md");
  std::string_view rest = page;
  rest = rest.substr(rest.find("## A schema for each pull request"));
  rest = rest.substr(0, rest.find("\n## "));
  re2::StringPiece recipe(rest.data(), rest.size());
  int blocks = 0;
  for (std::string language, text;
       RE2::FindAndConsume(&recipe, "(?s)```(\\w+)\n(.*?)```", &language, &text); ++blocks) {
    if (language == "yaml") {
      service_.emplace(fmt::format("postgres: {}\n{}", server_.Conninfo(), text));
      service_->Ask({"status"});
    } else if (language == "sql") {
      app_(text);
    } else {
      MustExecute({{"env", "TABLEGC_SERVER=" + service_->address(), "PATH=" + Programs(), "/bin/sh",
                    "-ec", text}});
    }
  }
  EXPECT_EQ(blocks, 4);
  EXPECT_EQ(Ledger("quarantined"), Ledger("restored"));
  EXPECT_EQ(Ledger("restored"), 3);
  EXPECT_EQ(Rows("pr_17.big_orders"), 1);
}

}  // namespace
}  // namespace tablegc::testing
