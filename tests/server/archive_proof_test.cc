// What has to be true of an archive before its tables are dropped.

#include <fstream>

#include "tests/server/traffic.h"
#include "tests/server/undo_fixture.h"

namespace tablegc::testing {
namespace {

using ::testing::ContainsRegex;

class ArchiveProofTest : public UndoTest {};

TEST_F(ArchiveProofTest, AMaterializedViewIsDroppedOnlyIfARefreshGivesItsRowsBack) {
  Make("CREATE TABLE public.live AS SELECT 1 AS id");
  for (const char* job : {"fresh", "stale", "outside", "timed"}) {
    const std::string query = job == std::string("outside") ? "TABLE public.live"
                              : job == std::string("timed")
                                  ? "SELECT current_date"
                                  : fmt::format("SELECT * FROM job_{}.t WHERE id < 3", job);
    Make(
        fmt::format("CREATE SCHEMA job_{0}; CREATE TABLE job_{0}.t (id int PRIMARY KEY);"
                    "INSERT INTO job_{0}.t SELECT generate_series(1, 5000); ANALYZE job_{0}.t;"
                    "CREATE MATERIALIZED VIEW job_{0}.m AS {1}",
                    job, query));
  }
  Make("DELETE FROM job_stale.t WHERE id = 1");

  EXPECT_THAT(WhyItStays("job_stale.m"),
              AllOf(HasSubstr("job_stale.m"), HasSubstr("gives other rows now")));
  EXPECT_THAT(Told("job_outside.m"), HasSubstr("reads public.live"));
  EXPECT_THAT(Told("job_timed.m"), HasSubstr("depends on when"));
  ASSERT_TRUE(Eventually([&] { return RunOnce(), Waiting() == 3; })) << Told("job_fresh.m");
  EXPECT_EQ(Told("job_stale.m", "reason"), "REASON_NOT_ARCHIVED");
  Restore({"--whole-schema", "job_fresh"});
  EXPECT_EQ(Rows("job_fresh.m"), 2);
}

TEST_F(ArchiveProofTest, ATableThatRefersToALargeObjectStays) {
  Make(
      "CREATE DOMAIN public.lo AS oid; CREATE TABLE tmp_a AS SELECT lo_from_bytea(0, "
      "'x')::public.lo AS picture;"
      "CREATE TABLE tmp_b AS SELECT ARRAY[lo_from_bytea(0, 'y')] AS pictures; CREATE TABLE tmp_c "
      "AS SELECT 1259::oid AS other");
  EXPECT_THAT(WhyItStays("scratch.tmp_a"), HasSubstr("column picture refers to large objects"));
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_a", "tmp_b"));
}

TEST_F(ArchiveProofTest, WhatARestoreCouldNotMakeStaysUntilTheCauseIsGone) {
  admin_("CREATE TABLE public.users (id int PRIMARY KEY); GRANT REFERENCES ON public.users TO app");
  Make(
      "CREATE TABLE tmp_key (who int REFERENCES public.users); CREATE TABLE tmp_plain ();"
      "CREATE FUNCTION public.allowed() RETURNS bool LANGUAGE sql AS 'SELECT true';"
      "CREATE TABLE tmp_check (id int CHECK (public.allowed())); INSERT INTO tmp_check VALUES (1);"
      "CREATE OR REPLACE FUNCTION public.allowed() RETURNS bool LANGUAGE sql AS 'SELECT false'");
  admin_("REVOKE REFERENCES ON public.users FROM app");

  EXPECT_THAT(WhyItStays("scratch.tmp_key"),
              AllOf(HasSubstr("tmp_key_who_fkey"), HasSubstr("lacks REFERENCES")));
  EXPECT_THAT(Told("scratch.tmp_check"), AllOf(HasSubstr("rows of scratch.tmp_check"),
                                               HasSubstr("violates check constraint")));
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_check", "tmp_key"));
  const std::vector<std::string> files = Archives();
  RunOnce();
  EXPECT_EQ(Archives(), files);
  EXPECT_THAT(Schemas("tablegc_rehearsal%"), IsEmpty());

  admin_("GRANT REFERENCES ON public.users TO app");
  EXPECT_TRUE(Eventually([&] { return RunOnce(), Waiting() == 1; }));
}

TEST_F(ArchiveProofTest, EveryRowIsCheckedForWhatARestoreWouldChangeOrRefuse) {
  Make(
      R"(CREATE SCHEMA job_1; CREATE FUNCTION job_1.h(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 + 1';
          CREATE TABLE job_1.t (id int, g int GENERATED ALWAYS AS (job_1.h(id)) STORED); INSERT INTO job_1.t VALUES (1);
          CREATE OR REPLACE FUNCTION job_1.h(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 + 2';
          CREATE SCHEMA job_2; CREATE FUNCTION job_2.h(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 + 1';
          CREATE TABLE job_2.t (id int, g int GENERATED ALWAYS AS (job_2.h(id)) STORED); INSERT INTO job_2.t VALUES (1);
          CREATE DOMAIN public.d AS int;
          CREATE TABLE tmp_domain AS SELECT generate_series(1, 99)::public.d AS id; ALTER DOMAIN public.d ADD CHECK (VALUE < 99) NOT VALID;
          CREATE TABLE tmp_same (id int CHECK (id > 0), g int GENERATED ALWAYS AS (abs(id)) STORED); INSERT INTO tmp_same VALUES (1);
          CREATE TABLE tmp_expired (until timestamptz CHECK (until > now()));
          INSERT INTO tmp_expired SELECT 'infinity' FROM generate_series(1, 99); INSERT INTO tmp_expired VALUES (now() + '1 ms'))");
  EXPECT_THAT(WhyItStays("job_1.t"), HasSubstr("generated column g would get other values"));
  EXPECT_THAT(Told("scratch.tmp_expired"), HasSubstr("tmp_expired_until_check"));
  EXPECT_THAT(
      admin_.Column("SELECT DISTINCT concat_ws('.', schema_name, nullif(table_name, '')) FROM "
                    "tablegc.archived WHERE NOT proven AND kind <> 'other'"),
      ::testing::UnorderedElementsAre("scratch.tmp_domain", "scratch.tmp_expired", "job_1",
                                      "job_1.t"));
}

TEST_F(ArchiveProofTest, ValuesThatAFunctionOutsideTheUnitHasGeneratedKeepTheUnit) {
  Make(R"(CREATE FUNCTION public.h(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 + 1';
          CREATE TABLE tmp_empty (id int, g int GENERATED ALWAYS AS (public.h(id)) STORED);
          CREATE TABLE tmp_rows (LIKE tmp_empty INCLUDING ALL); INSERT INTO tmp_rows VALUES (1))");
  EXPECT_THAT(WhyItStays("scratch.tmp_rows"), HasSubstr("public.h(integer)"));
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_rows"));
}

TEST_F(ArchiveProofTest, ACopyOfTheDatabaseDropsNothingOnTheStrengthOfTheOriginalsFile) {
  MakeTables({"tmp_a"});
  RunOnce();
  app_ = server_.Connect("postgres", "postgres");
  admin_ = server_.Connect("postgres", "postgres");
  admin_("CREATE DATABASE staging TEMPLATE app OWNER app");
  admin_ = server_.Connect("postgres", "staging");
  // Before version 15, a new database's first report of statistics looks like a reset of them.
  ASSERT_TRUE(Eventually([&] {
    return server_.Connect("gc", "staging")
               .Int(
                   "SELECT count(*) FROM pg_stat_database WHERE datname = 'staging' AND "
                   "(stats_reset IS NOT NULL OR current_setting('server_version_num') >= '15')") ==
           1;
  }));
  files_.Write("main.yaml", fmt::format("postgres: {}\nmanaged_schemas: [scratch, 'job_*']\n{}",
                                        server_.Conninfo("gc", "staging"), Rules()));
  RunOnce();
  RunOnce();
  EXPECT_EQ(Waiting(), 0);
  EXPECT_THAT(Archives(), ElementsAre(HasSubstr("/app-"), HasSubstr("/staging-")));
}

TEST_F(ArchiveProofTest, AnObjectThatWouldReturnDifferentKeepsItsUnit) {
  Make(
      "CREATE TABLE tmp_a (id int); CREATE TABLE tmp_b (state varchar(9) CHECK (state IN ('new', "
      "'done')))");
  admin_(R"(CREATE FUNCTION public.meddle() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
              EXECUTE (SELECT format('COMMENT ON TABLE %s IS %L', object_identity, 'new') FROM pg_event_trigger_ddl_commands()
                       WHERE object_identity ~ 'tmp_a$' UNION ALL SELECT 'SELECT 1' LIMIT 1);
            END $$;
            CREATE EVENT TRIGGER meddle ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION public.meddle())");
  EXPECT_THAT(WhyItStays("scratch.tmp_a"),
              AllOf(HasSubstr("table scratch.tmp_a has"), HasSubstr("comment 'new'")));
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_a"));
}

TEST_F(ArchiveProofTest, TablesOfOneShapeShareARehearsalButNoneHidesBehindAnother) {
  server_.Set("log_statement", "ddl");
  MakeEach(9,
           "CREATE TABLE scratch.tmp_# (id serial PRIMARY KEY CHECK (id > 0)); INSERT INTO "
           "scratch.tmp_# SELECT "
           "FROM generate_series(1, #)");
  Configure(TmpRule("action: quarantine"));
  RunOnce();
  // The dump of this table looks like those of the other tables, because the dump leaves out the
  // publication.
  admin_("CREATE PUBLICATION some_tables FOR TABLE " + InQuarantine("scratch.tmp_9"));
  Configure(Rules());
  RunOnce();
  EXPECT_THAT(admin_.Column("SELECT DISTINCT table_name FROM tablegc.archived WHERE NOT proven"),
              ElementsAre("tmp_9"));
  EXPECT_THAT(Unwrapped(Try({"doctor"}).out), HasSubstr("would lack publication"));
  EXPECT_THAT(server_.log(),
              AllOf(ContainsRegex("CREATE TABLE tablegc_rehearsal[_0-9]*.tmp_1"),
                    Not(ContainsRegex("CREATE TABLE tablegc_rehearsal[_0-9]*.tmp_2"))));
}

TEST_F(ArchiveProofTest, TablesWithSimpleUserTypesShareARehearsalAndEachRowIsStillChecked) {
  server_.Set("log_statement", "ddl");
  Make(
      R"(CREATE TYPE public.mood AS ENUM ('ok', 'sad'); CREATE DOMAIN public.future AS timestamptz CHECK (VALUE > now()))");
  MakeEach(
      4,
      R"(CREATE TABLE scratch.tmp_# (m public.mood DEFAULT 'ok', f public.future, until timestamptz,
                                             CHECK (m = 'ok' OR until > now()));
                 INSERT INTO scratch.tmp_# SELECT FROM generate_series(1, 99))");
  Make(
      "INSERT INTO tmp_3 (f) VALUES (now() + '1 ms'); INSERT INTO tmp_4 (m, until) VALUES ('sad', "
      "now() + '1 ms')");
  EXPECT_THAT(WhyItStays("scratch.tmp_3"), HasSubstr("future_check"));
  EXPECT_THAT(Told("scratch.tmp_4"), HasSubstr("tmp_4_check"));
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_3", "tmp_4"));
  EXPECT_THAT(server_.log(), Not(ContainsRegex("CREATE TABLE tablegc_rehearsal[_0-9]*.tmp_2")));
}

TEST_F(ArchiveProofTest, ANullThatItsDomainForbidsKeepsTheTable) {
  Make(
      "CREATE DOMAIN public.nn AS int NOT NULL; CREATE TABLE public.source AS SELECT "
      "generate_series(1, 50)::public.nn AS v");
  MakeEach(2,
           "CREATE TABLE scratch.tmp_# AS SELECT v FROM generate_series(1, 49 + #) n LEFT JOIN "
           "public.source ON v = n ORDER BY n");
  EXPECT_THAT(WhyItStays("scratch.tmp_2"), HasSubstr("does not allow null values"));
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_2"));
}

TEST_F(ArchiveProofTest, AFileThatIsDamagedBeforeTheDropIsWrittenAgain) {
  Make("CREATE TABLE tmp_a AS SELECT md5(n::text) FROM generate_series(1, 1000) n");
  RunOnce();
  std::fstream(Archives().at(0), std::ios::in | std::ios::out).seekp(8000) << "damage";
  RunOnce();
  EXPECT_EQ(Waiting(), 1);
  RunOnce();
  EXPECT_EQ(Waiting(), 0);
  Restore({"scratch.tmp_a"});
  EXPECT_EQ(Rows("tmp_a"), 1000);
}

TEST_F(ArchiveProofTest, WhatChangesAfterTheDumpIsInTheArchiveThatCounts) {
  Make(
      "CREATE TABLE tmp_a (id serial); CREATE TABLE tmp_b (); CREATE SCHEMA job_1; CREATE SEQUENCE "
      "job_1.s");
  RunOnce();
  const std::string schema = Do({"why", "--whole-schema", "job_1"}).Text("table.name");
  admin_(
      fmt::format("SELECT nextval('{}_id_seq'), nextval('{}.s') FROM generate_series(1, 9); CREATE "
                  "POLICY late ON {} USING (false)",
                  InQuarantine("scratch.tmp_a"), schema, InQuarantine("scratch.tmp_b")));
  for (int run = 0; run < 3; ++run) RunOnce();
  ASSERT_EQ(Waiting(), 0);

  Restore({"--run", "1"});
  EXPECT_EQ(admin_.Int("SELECT nextval('tmp_a_id_seq')"), 10);
  EXPECT_EQ(admin_.Int("SELECT nextval('job_1.s')"), 10);
  EXPECT_EQ(admin_.Int("SELECT count(*) FROM pg_policies WHERE tablename = 'tmp_b'"), 1);
}

TEST_F(ArchiveProofTest, ARehearsalTakesNoLockThatAWriterWouldWaitFor) {
  Make("CREATE TABLE users (id int PRIMARY KEY); CREATE TABLE tmp_a (who int REFERENCES users)");
  Configure(TmpRule("action: quarantine, keep_for: 1d"));
  RunOnce();
  const Sql writer = Holding("INSERT INTO scratch.users VALUES (1)");
  Configure(TmpRule(
      fmt::format("action: quarantine, keep_for: 1d, archive_to: '{}'", files_ / "archives")));
  RunOnce();
  EXPECT_EQ(Told("scratch.tmp_a", "quarantine.archived"), "true");
}

// Loads a state made by release 0.2.0, in which some tables were dropped although that release
// could not restore them, and others were archived. stored/make-archives-dump sets up the state.
class StoredArchiveTest : public UndoTest {
 protected:
  StoredArchiveTest() {
    const std::string stored = TABLEGC_SOURCE "/tests/product/stored/";
    app_("DROP SCHEMA scratch");
    MustExecute({{PostgresProgram("psql"), "-Xd", server_.Conninfo("postgres"), "-v",
                  "ON_ERROR_STOP=1", "-f", stored + "archives_2.sql"}});
    std::filesystem::copy(stored + "archives_2", files_ / "archives");
    admin_(
        fmt::format("UPDATE tablegc.archives SET place = replace(place, '/var/lib/tablegc', '{}')",
                    files_ / "archives"));
    Do({"migrate"});
  }
};

TEST_F(StoredArchiveTest, WhatAnEarlierReleaseArchivedReturnsAndNeverExpiresUnclaimed) {
  Configure(Rules("keep_archives_for: 1s"));
  RunOnce();
  absl::SleepFor(absl::Milliseconds(1100));
  RunOnce();
  EXPECT_THAT(Try({"doctor"}).out, HasSubstr("claim_archives"));

  Restore({"scratch.tmp_child"});
  Restore({"--whole-schema", "job_1"});
  EXPECT_EQ(admin_.Text("SELECT obj_description(oid) FROM pg_constraint WHERE conname = 'up'"),
            "the link");
  EXPECT_EQ(admin_.Text("SELECT note FROM tmp_parent"), "precious");
  EXPECT_EQ(Rows("job_1.t"), 1);

  EXPECT_EQ(admin_.Int("SELECT tablegc.claim_archives()"), std::ssize(Archives()));
  RunOnce();
  EXPECT_THAT(Archives(), IsEmpty());
}

TEST_F(ArchiveProofTest, AnArchiveThatHasNoProofYetGetsOneBeforeTheDrop) {
  MakeTables({"tmp_a", "tmp_short"});
  RunOnce();
  // Mark the archives as unproven, as the migration does with those of an earlier release. Then add
  // a row to one table, so that its archive is incomplete.
  admin_("UPDATE tablegc.archived SET proven = false, fingerprint = NULL");
  admin_("INSERT INTO " + InQuarantine("scratch.tmp_short") + " VALUES (2)");
  RunOnce();
  EXPECT_EQ(Waiting(), 2);
  EXPECT_THAT(
      admin_.Column(
          "SELECT table_name || ' ' || proven FROM tablegc.archived ORDER BY archive, table_name"),
      ElementsAre("tmp_a true", "tmp_short false", "tmp_short true"));
}

}  // namespace
}  // namespace tablegc::testing
