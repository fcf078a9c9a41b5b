// `archive_to`, with the real pg_dump, pg_restore and rclone.

#include "tests/server/archive_fixture.h"

namespace tablegc::testing {
namespace {

using ::testing::EndsWith;
namespace fs = std::filesystem;

TEST_F(ArchiveTest, ATableIsDroppedOnlyOnceArchivedAndComesBackAsItWas) {
  admin_("CREATE ROLE reader");
  Make(R"(CREATE TABLE public.users (id int PRIMARY KEY); INSERT INTO public.users VALUES (1);
          CREATE TABLE tmp_a (id serial PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY, who int REFERENCES public.users, note text);
          CREATE INDEX ON tmp_a (note); COMMENT ON TABLE tmp_a IS 'hi'; GRANT SELECT ON tmp_a TO reader;
          INSERT INTO tmp_a (who, note) VALUES (1, 'é');
          CREATE TABLE "tmp_../$(x) *""
'" AS SELECT 7 AS id)");
  const std::string before = Dump();
  // A survey between the run's two batches would give each table a file of its own.
  const Service& service = ServeArchiving(ArchiveRule(), {}, /*survey_interval=*/"1h");

  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 2);
  ASSERT_TRUE(CollectUntilDropped(2)) << service.log();

  ASSERT_THAT(Files(), ElementsAre(EndsWith(".dump")));
  const std::string file = Files().front();
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(admin_.Text("SELECT DISTINCT concat_ws(' ', archive_sha256, archive, archive_bytes) "
                        "FROM tablegc.ledger WHERE event = 'archived'"),
            fmt::format("{} {} {}", MustExecute({{"sha256sum", file}}).substr(0, 64), file,
                        fs::file_size(file)));
  EXPECT_THAT(service.Cli({"history"}).out, HasSubstr(file));
  EXPECT_EQ(service.Metric("tablegc_archives_total"), 1);

  service.Ask({"restore", "scratch.tmp_a"});
  EXPECT_THAT(Tables(), ElementsAre("tmp_a"));
  service.Ask({"restore", "--run", "1"});
  EXPECT_EQ(Dump(), before);
  EXPECT_EQ(StateOf("scratch.tmp_a"), "TABLE_STATE_HELD");
}

TEST_F(ArchiveTest, PartitionsLeaveALiveParentAndReturnToIt) {
  CreateTree(3, "events", "tmp_");
  const std::string before = Dump();
  const Service& service = ServeArchiving(ArchiveRule("exclude: tmp_3"));

  ASSERT_TRUE(CollectUntilDropped(2)) << service.log();
  EXPECT_EQ(Rows("events"), 10);
  service.Ask({"restore", "scratch.tmp_1"});
  service.Ask({"restore", "scratch.tmp_2"});

  EXPECT_EQ(Dump(), before);
}

TEST_F(ArchiveTest, ATreeAndAWholeSchemaReturnWhole) {
  CreateTree(3);
  Make("CREATE INDEX ON tmp_p (id)");
  MakeSchema("job_1");
  Make(
      "CREATE TYPE job_1.mood AS ENUM ('a'); ALTER TABLE job_1.t_2 ADD m job_1.mood, ADD PRIMARY "
      "KEY (id),"
      " ADD up int REFERENCES job_1.t_2; CREATE FUNCTION job_1.f() RETURNS int LANGUAGE sql AS "
      "'SELECT 1'");
  const std::string before = Dump();
  const Service& service = ServeArchiving(fmt::format(
      "rules: [{{name: t, tables: 'tmp_*', older_than: 0s, action: drop, archive_to: '{0}'}},"
      " {{name: s, whole_schemas: 'job_*', older_than: 0s, action: drop, archive_to: '{0}'}}]\n",
      destination_));

  ASSERT_TRUE(CollectUntilDropped(10)) << service.log();
  service.Ask({"restore", "scratch.tmp_p_2"});
  service.Ask({"restore", "--whole-schema", "job_1"});

  EXPECT_EQ(Dump(), before);
}

TEST_F(ArchiveTest, PgRestoreAloneReadsIt) {
  Make("CREATE TABLE tmp_a AS SELECT 7 AS id; CREATE TABLE tmp_b ()");
  ServeArchiving(ArchiveRule());
  ASSERT_TRUE(CollectUntilDropped(2));
  server_.CreateDatabase("elsewhere");

  MustExecute({{PostgresProgram("pg_restore"), "--no-owner", "--no-privileges", "--dbname",
                server_.Conninfo("postgres", "elsewhere"), Files().at(0)}});

  const std::string table = admin_.Text(
      "SELECT format('%I.%I', moved_to, moved_as) FROM tablegc.archived WHERE table_name = "
      "'tmp_a'");
  EXPECT_EQ(server_.Connect("postgres", "elsewhere").Int("TABLE " + table), 7);
}

TEST_F(ArchiveTest, WhatHasChangedSinceItsArchiveIsNotDropped) {
  app_.Repeat(1, 3, "CREATE TABLE scratch.tmp_# (id int)");
  const Service& service = ServeArchiving(ArchiveRule());
  Collect();
  ASSERT_TRUE(Eventually([&] { return Ledger("archived") == 3; }));
  StandIn("pg_dump", "exit 1");
  // The server's statistics do not count these changes.
  admin_(fmt::format("INSERT INTO {} VALUES (1); ALTER TABLE {} ADD c int DEFAULT 5",
                     PresentName("scratch.tmp_1"), PresentName("scratch.tmp_2")));

  service.Cli({"run", "--yes"});

  EXPECT_THAT(admin_.Column("SELECT table_name FROM tablegc.ledger WHERE event = 'dropped'"),
              ElementsAre("tmp_3"));
}

TEST_F(ArchiveTest, ARowThatComesAfterAReleaseIsArchivedToo) {
  Make("CREATE TABLE tmp_a AS SELECT 1 AS id");
  const Service& service = ServeArchiving(ArchiveRule());
  Collect();
  ASSERT_TRUE(Eventually([&] { return Ledger("archived") == 1; }));
  service.Ask({"release", PresentName("scratch.tmp_a")});
  admin_(fmt::format("INSERT INTO {} VALUES (2)", PresentName("scratch.tmp_a")));

  ASSERT_TRUE(CollectUntilDropped(1)) << Why("scratch.tmp_a");

  service.Ask({"restore", "scratch.tmp_a"});
  EXPECT_EQ(Rows("tmp_a"), 2);
}

TEST_F(ArchiveTest, AFileThatHasVanishedIsWrittenAgainBeforeTheDrop) {
  Make("CREATE TABLE tmp_a AS SELECT 1 AS id");
  const Service& service = ServeArchiving(ArchiveRule());
  Collect();
  ASSERT_TRUE(Eventually([&] { return Ledger("archived") == 1; }));
  fs::remove_all(destination_);

  ASSERT_TRUE(CollectUntilDropped(1)) << Why("scratch.tmp_a");

  service.Ask({"restore", "scratch.tmp_a"});
  EXPECT_EQ(Rows("tmp_a"), 1);
}

TEST_F(ArchiveTest, ALeaseCannotSkipItAndTheLongestTermInATreeCounts) {
  CreateTree(1, "brief", "tmp_");
  Make("CREATE TABLE tmp_leased ()");
  const Service& service = ServeArchiving(fmt::format(
      "rules: [{{name: brief, tables: brief, older_than: 0s, action: drop, archive_to: '{0}', "
      "keep_archives_for: 1s}},"
      " {{name: lasting, tables: 'tmp_*', older_than: 0s, action: drop, archive_to: '{0}'}}]\n",
      destination_));
  service.Ask({"register", "scratch.tmp_leased", "--ttl", "1h", "--action", "drop"});
  service.Ask({"release", "scratch.tmp_leased"});

  ASSERT_TRUE(CollectUntilDropped(3));

  EXPECT_EQ(Ledger("archived"), 3);
  EXPECT_THAT(admin_.Column("SELECT rule FROM tablegc.archives"), Each("lasting"));
}

TEST_F(ArchiveTest, WhatCannotBeMadeAgainCostsNoOtherRows) {
  Make(
      "CREATE TABLE source (id serial); CREATE TABLE tmp_copy (LIKE source INCLUDING ALL); CREATE "
      "TABLE tmp_plain ();"
      "CREATE FUNCTION f(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 1';"
      "CREATE TABLE tmp_indexed AS SELECT 1 AS id; CREATE INDEX ON tmp_indexed (f(id))");
  const Service& service = ServeArchiving(ArchiveRule());
  ASSERT_TRUE(CollectUntilDropped(3));
  Make("DROP TABLE source; DROP FUNCTION f");

  const Ended restore = service.Cli({"restore", "--run", "1"});

  EXPECT_EQ(restore.status, 3);
  EXPECT_THAT(Unwrapped(restore.out), AllOf(HasSubstr("scratch.tmp_copy cannot return"),
                                            HasSubstr("CREATE INDEX tmp_indexed_f_idx")));
  EXPECT_THAT(Tables(), ElementsAre("tmp_indexed", "tmp_plain"));
  Make("CREATE SEQUENCE source_id_seq");
  service.Ask({"restore", "scratch.tmp_copy"});
}

TEST_F(ArchiveTest, AFaultLeavesTheTableInQuarantineAndHoldsUpNothingElse) {
  Make("CREATE TABLE tmp_a AS SELECT 1 AS id");
  const std::string real = PostgresProgram("pg_dump");
  StandIn("pg_dump", "exit 127");
  const Service& service = ServeArchiving(ArchiveRule());
  Collect();
  for (const auto& [script, cause] : std::vector<std::pair<std::string, std::string>>{
           {"exit 127", "pg_dump is not installed"},
           {real + " \"$@\" >/dev/full", "Is the disk full?"},
           {real + " \"$@\" | head -c -20", "end of file"},
           {real + " \"$@\" --exclude-table='*.*'", "the dump lacks"},
       }) {
    StandIn("pg_dump", "[ $1 = --version ] && exit; " + script);
    ASSERT_TRUE(ArchiveFailsWith("scratch.tmp_a", cause)) << Why("scratch.tmp_a");
    EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
    EXPECT_THAT(Files(), Not(Contains(EndsWith(".dump"))));
  }
  EXPECT_TRUE(Eventually([&] {
    return Unwrapped(service.Cli({"doctor"}).out).find("the dump lacks") != std::string::npos;
  }));
  StandIn("pg_dump", "exec sleep 600");
  Make("CREATE TABLE other ()");
  service.Ask({"register", "scratch.other", "--ttl", "1h"});
  service.Ask({"release", "scratch.other"});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(ArchiveTest, OneTableThatCannotBeDumpedKeepsOnlyItself) {
  for (int i = 1; i <= 4; ++i) Make(fmt::format("CREATE TABLE tmp_{} AS SELECT 1 AS id", i));
  Make("ALTER TABLE tmp_3 ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
  const Service& service = ServeArchiving(ArchiveRule());

  ASSERT_TRUE(CollectUntilDropped(3)) << service.log();

  EXPECT_TRUE(ArchiveFailsWith("scratch.tmp_3", "row-level security")) << Why("scratch.tmp_3");
}

TEST_F(ArchiveTest, AnObjectStoreThatIsAwayOnlyDelaysIt) {
  Make("CREATE TABLE tmp_a AS SELECT 7 AS id");
  const std::string address = fmt::format("127.0.0.1:{}", FreePort());
  destination_ = "store:bucket/gc";
  const Service& service =
      ServeArchiving(ArchiveRule(), {"RCLONE_CONFIG=/dev/null", "RCLONE_CONFIG_STORE_TYPE=webdav",
                                     "RCLONE_CONFIG_STORE_URL=http://" + address});
  Collect();
  ASSERT_TRUE(ArchiveFailsWith("scratch.tmp_a", "connection refused")) << Why("scratch.tmp_a");

  const Process store(
      {{"rclone", "--config=/dev/null", "serve", "webdav", "--addr", address, shelf_.path()}});
  ASSERT_TRUE(CollectUntilDropped(1)) << service.log();

  EXPECT_THAT(Files(), ElementsAre(EndsWith(".dump")));
  EXPECT_EQ(service.Metric("tablegc_archive_failing"), 0);
  EXPECT_THAT(service.Cli({"doctor"}).out, HasSubstr("takes archives"));
  service.Ask({"restore", "scratch.tmp_a"});
  EXPECT_EQ(admin_.Int("TABLE tmp_a"), 7);
}

TEST_F(ArchiveTest, ThePasswordReachesNoCommandLine) {
  Make("CREATE TABLE tmp_a ()");
  StandIn("pg_dump", fmt::format("echo \"$* / $PGPASSWORD\" >{}; exec {} \"$@\"",
                                 programs_ / "seen", PostgresProgram("pg_dump")));
  service_.emplace(
      fmt::format("postgres: {} password=sesame\nmanaged_schemas: scratch\n{}", server_.Conninfo(),
                  ArchiveRule()),
      Service::Arguments(),
      Service::Arguments{"env", fmt::format("PATH={}:{}", programs_.path(), ServersPrograms())});

  ASSERT_TRUE(CollectUntilDropped(1));

  const std::string seen = ReadFile(programs_ / "seen");
  EXPECT_EQ(seen.find("sesame"), seen.size() - 7) << seen;
}

TEST_F(ArchiveTest, ARestoreRefusesATakenNameAndADamagedFile) {
  Make("CREATE TABLE tmp_a AS SELECT 7 AS id");
  const Service& service = ServeArchiving(ArchiveRule());
  ASSERT_TRUE(CollectUntilDropped(1));
  Make("CREATE VIEW tmp_a AS SELECT 8");
  EXPECT_THAT(service.Cli({"restore", "scratch.tmp_a"}).err, HasSubstr("is taken"));

  const std::string file = Files().at(0);
  fs::resize_file(file, fs::file_size(file) + 1);
  EXPECT_THAT(service.Cli({"restore", "scratch.tmp_a", "--as", "scratch.old"}).err,
              HasSubstr("checksum differs"));
  fs::resize_file(file, fs::file_size(file) - 1);

  service.Ask({"restore", "scratch.tmp_a", "--as", "scratch.old"});
  EXPECT_EQ(admin_.Int("TABLE old"), 7);
}

TEST_F(ArchiveTest, ItExpiresOnlyAfterItsTablesAreGone) {
  Make("CREATE TABLE tmp_a ()");
  const Service& service = ServeArchiving(ArchiveRule("keep_archives_for: 1s"));
  Collect();
  ASSERT_TRUE(Eventually([&] { return Ledger("archived") == 1; }));
  const double surveyed = service.Metric("tablegc_last_survey_timestamp_seconds");
  ASSERT_TRUE(Eventually(
      [&] { return service.Metric("tablegc_last_survey_timestamp_seconds") > surveyed + 2; }));
  EXPECT_THAT(Files(), SizeIs(1));

  ASSERT_TRUE(CollectUntilDropped(1));

  EXPECT_TRUE(Eventually([&] { return Files().empty(); }));
}

TEST_F(ArchiveTest, ARestoreOfAPartlyDroppedTreeLeadsToTheRowsInItsArchive) {
  Make("CREATE TABLE tmp_p (id int) PARTITION BY LIST (id)");
  app_.Repeat(1, 40, "CREATE TABLE scratch.tmp_p_# PARTITION OF scratch.tmp_p FOR VALUES IN (#)");
  Make("INSERT INTO tmp_p SELECT generate_series(1, 40)");
  const Service& service = ServeArchiving(ArchiveRule() + "limits: {lock_share: 0.01}\n");
  Collect();
  ASSERT_TRUE(Eventually([&] { return Ledger("archived") == 41; }, absl::Seconds(30)));
  service.Cli({"run", "--yes", "--max-tables", "30"});
  ASSERT_EQ(Ledger(), 30);
  const std::string dropped =
      admin_.Text("SELECT table_name FROM tablegc.ledger WHERE event = 'dropped'");

  EXPECT_THAT(Unwrapped(service.Cli({"restore", "scratch." + dropped}).err),
              HasSubstr("the rest of scratch.tmp_p is still in quarantine"));
  const Ended rest = service.Cli({"restore", "scratch.tmp_p"});
  EXPECT_EQ(rest.status, 3);
  EXPECT_THAT(Unwrapped(rest.out), AllOf(HasSubstr("The archive of scratch.tmp_p has all of it"),
                                         HasSubstr("scratch.tmp_p --as NEW_NAME")));
  const Ended whole = service.Cli({"restore", "scratch.tmp_p", "--as", "whole"});
  EXPECT_EQ(whole.status, 0) << whole.out;
  EXPECT_EQ(app_.Int("SELECT count(*) FROM scratch.tmp_p"), 10);
  EXPECT_EQ(app_.Int("SELECT count(*) FROM scratch.whole"), 40);
}

TEST_F(ArchiveTest, NoFileOfAUnitExpiresWhileAnyOfItsTablesIsLeft) {
  Make("CREATE TABLE tmp_p (id int PRIMARY KEY) PARTITION BY LIST (id)");
  app_.Repeat(1, 90, "CREATE TABLE scratch.tmp_p_# PARTITION OF scratch.tmp_p FOR VALUES IN (#)");
  const Service& service =
      ServeArchiving(ArchiveRule("keep_archives_for: 1s") + "limits: {lock_share: 0.01}\n");
  Collect();
  ASSERT_TRUE(Eventually([&] { return Ledger("archived") == 91; }, absl::Seconds(30)));
  const size_t files = Files().size();
  ASSERT_GT(files, 1);
  const Ended run = service.Cli({"run", "--yes", "--max-tables", "90"});
  ASSERT_EQ(Ledger(), 90) << run.out << run.err << service.log();
  const double surveyed = service.Metric("tablegc_last_survey_timestamp_seconds");
  ASSERT_TRUE(Eventually(
      [&] { return service.Metric("tablegc_last_survey_timestamp_seconds") > surveyed + 3; }));
  EXPECT_THAT(Files(), SizeIs(files));

  ASSERT_TRUE(CollectUntilDropped(91));
  EXPECT_TRUE(Eventually([&] { return Files().empty(); }));
}

TEST_F(ArchiveTest, ASurveyDoesNotDropTheEmptySchemaThatARestoreLoadsInto) {
  Make("CREATE TABLE tmp_a AS SELECT 1");
  const Service& service = ServeArchiving(ArchiveRule());
  ASSERT_TRUE(CollectUntilDropped(1));
  const std::string gone = "SELECT to_regnamespace('tablegc_quarantine_1') IS NULL";
  ASSERT_TRUE(Eventually([&] { return admin_.Text(gone) == "t"; }));
  // The survey chooses the schema before the restore begins. It would drop the schema after the
  // restore has found it, and before the restore has created the table.
  admin_(R"(
    CREATE SCHEMA tablegc_quarantine_1 AUTHORIZATION gc;
    CREATE FUNCTION public.delay() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
      PERFORM pg_sleep(CASE tg_tag WHEN 'DROP SCHEMA' THEN 2 WHEN 'CREATE TABLE' THEN 3 ELSE 0 END);
    END $$;
    CREATE EVENT TRIGGER delay ON ddl_command_start EXECUTE FUNCTION public.delay())");
  ASSERT_TRUE(SomeSession("wait_event = 'PgSleep'"));

  service.Ask({"restore", "scratch.tmp_a"});

  EXPECT_EQ(Rows("scratch.tmp_a"), 1);
  EXPECT_TRUE(Eventually([&] { return admin_.Text(gone) == "t"; }));
}

}  // namespace
}  // namespace tablegc::testing
