// How an archive is written, and who may delete it.

#include "service/postgres/archive/clients.h"
#include "tests/server/archive_fixture.h"
#include "tests/server/traffic.h"
#include "tests/server/undo_fixture.h"

namespace tablegc::testing {
namespace {

class ArchiveDumpTest : public UndoTest {
 protected:
  // Runs with a configuration "copy" that points at another database, and under which archives
  // expire at once.
  void RunInCopy(const std::string& conninfo) {
    files_.Write(
        "copy.yaml",
        fmt::format(
            "postgres: {}\nconfiguration_name: shared\nmanaged_schemas: [scratch, 'job_*']\n{}",
            conninfo, Rules("keep_archives_for: 1s")));
    RunOnce("copy");
    absl::SleepFor(absl::Milliseconds(1100));
    RunOnce("copy");
  }

  static void Promote(const PostgresServer& standby) {
    standby.Connect("postgres")("SELECT pg_promote()");
  }
};

TEST(ClientsTest, APgDumpIsChosenOnlyIfTheServerCanRestoreItsOutput) {
  const TempDir versions;
  const auto choose = [&](int server, const std::vector<int>& installed) {
    std::vector<std::string> folders;
    for (int major : installed) {
      std::filesystem::create_directory(folders.emplace_back(versions / std::to_string(major)));
      const std::string script = fmt::format("#!/bin/sh\necho 'pg_dump (PostgreSQL) {}.1'", major);
      std::filesystem::permissions(versions.Write(fmt::format("{}/pg_dump", major), script),
                                   std::filesystem::perms::owner_all);
    }
    const auto chosen = postgres::ChoosePgDump(server, folders, [] { return absl::OkStatus(); });
    return chosen.ok() ? chosen->substr(versions.path().size())
                       : std::string(chosen.status().message());
  };
  EXPECT_EQ(choose(15, {18, 16, 15}), "/15/pg_dump");
  EXPECT_EQ(choose(14, {18, 13, 16, 15}), "/15/pg_dump");
  EXPECT_EQ(choose(17, {15, 18}), "/18/pg_dump");
  EXPECT_THAT(choose(15, {14, 18}), HasSubstr("of version 14 or 18, which cannot"));
  EXPECT_THAT(choose(15, {}), HasSubstr("not installed"));
}

TEST_F(ArchiveTest, APgDumpThatDoesNotFitTheServerIsPassedOver) {
  Make("CREATE TABLE tmp_a AS SELECT 1 AS id");
  StandIn("pg_dump", "[ $1 = --version ] && echo 'pg_dump (PostgreSQL) 99.0'");
  ServeArchiving(ArchiveRule());
  ASSERT_TRUE(CollectUntilDropped(1)) << Why("scratch.tmp_a");
}

TEST_F(ArchiveTest, AnArchiveThatLacksRowsFailsTheProofAndFiresTheAlert) {
  Make("CREATE TABLE tmp_a AS SELECT generate_series(1, 1000) AS id");
  StandIn("pg_dump", fmt::format("exec {} \"$@\" $([ $1 = --version ] || echo --schema-only)",
                                 PostgresProgram("pg_dump")));
  ServeArchiving(ArchiveRule());
  Collect();
  ASSERT_TRUE(Eventually([&] { return service_->Metric("tablegc_archive_failing") == 1; }));
  EXPECT_THAT(service_->log(), HasSubstr("it has 1,000 rows, and the archive has 0"));
  service_->Cli({"run", "--yes"});
  EXPECT_EQ(Ledger(), 0);
}

TEST_F(ArchiveTest, AUnitThatChangesDuringItsDumpIsDumpedAgain) {
  Make("CREATE TABLE tmp_a ()");
  StandIn("pg_dump", fmt::format("{} \"$@\" && {{ [ $1 = --version ] || {} -Xq '{}' -c \"COMMENT "
                                 "ON TABLE tablegc_quarantine_1.tmp_a IS 'late'\"; }}",
                                 PostgresProgram("pg_dump"), PostgresProgram("psql"),
                                 server_.Conninfo("postgres")));
  const Service& service = ServeArchiving(ArchiveRule());
  ASSERT_TRUE(CollectUntilDropped(1)) << Why("scratch.tmp_a");
  service.Ask({"restore", "scratch.tmp_a"});
  EXPECT_EQ(admin_.Text("SELECT obj_description('tmp_a'::regclass)"), "late");
}

TEST_F(ArchiveTest, NoFolderForTemporaryFilesIsNeeded) {
  Make("CREATE TABLE tmp_a AS SELECT 1 AS id");
  const Service& service = ServeArchiving(ArchiveRule(), {"TMPDIR=/proc"});
  ASSERT_TRUE(CollectUntilDropped(1)) << Why("scratch.tmp_a");
  service.Ask({"restore", "scratch.tmp_a"});
}

TEST_F(ArchiveTest, ADumpGivesWayToWhoeverWaitsForALiveTable) {
  Make(
      "CREATE TABLE public.live (id int); CREATE SCHEMA job_1; CREATE VIEW job_1.v AS TABLE "
      "public.live;"
      "CREATE TABLE job_1.t AS SELECT md5(n::text) FROM generate_series(1, 50000) n; CREATE TABLE "
      "job_1.u AS TABLE job_1.t");
  // While this file exists, the dump stalls with its locks held.
  const std::string stall = programs_.Write("stall", "");
  StandIn("pg_dump", fmt::format("set -o pipefail; {} \"$@\" | (while [ $1 != --version -a -e {} "
                                 "]; do sleep 0.05; done; cat)",
                                 PostgresProgram("pg_dump"), stall));
  ServeArchiving(
      JobRule(fmt::format("older_than: 0s, action: drop, archive_to: '{}'", destination_)));
  Collect();
  ASSERT_TRUE(SomeSession("query ~ '^COPY'"));

  EXPECT_TRUE(app_.Try("SET lock_timeout = '10s'; TRUNCATE public.live").ok());

  std::filesystem::remove(stall);
  ASSERT_TRUE(CollectUntilDropped(4)) << Explanation("job_1");
  EXPECT_THAT(service_->log(), HasSubstr("gave way to process"));
}

TEST_F(ArchiveDumpTest, ADumpNeverGoesThroughATransactionPooler) {
  MakeTables({"tmp_a"});
  GiveToUnprivileged(files_.path());
  const int port = FreePort();
  const std::string ini = files_.Write(
      "pgbouncer.ini",
      fmt::format(
          "[databases]\napp = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
          "listen_port = {}\nunix_socket_dir =\nauth_type = trust\nauth_file = {}\npool_mode = "
          "transaction\n",
          server_.port(), port, files_.Write("users", R"("gc" "")")));
  const Process pgbouncer({{"/usr/sbin/pgbouncer", ini}, "", true});
  const std::string pooled = fmt::format("host=127.0.0.1 port={} user=gc dbname=app", port);
  ASSERT_TRUE(Eventually([&] { return postgres::Connection::Open(pooled).ok(); }));
  const std::string config =
      fmt::format("postgres: {}\nmanaged_schemas: [scratch, 'job_*']\n{}", pooled, Rules());
  files_.Write("main.yaml", config);

  EXPECT_THAT(WhyItStays("scratch.tmp_a"), HasSubstr("direct_postgres"));
  EXPECT_THAT(Unwrapped(Try({"doctor"}).out), HasSubstr("pooler in transaction mode"));
  EXPECT_EQ(Sql(pooled, /*quiet=*/false).Text("SHOW row_security"), "on");

  const PostgresServer other;
  files_.Write("main.yaml", config + "direct_postgres: " + other.Conninfo());
  EXPECT_THAT(WhyItStays("scratch.tmp_a"), HasSubstr("another server"));

  files_.Write("main.yaml", config + "direct_postgres: " + server_.Conninfo());
  RunOnce();
  RunOnce();
  EXPECT_EQ(Waiting(), 0);
  Restore({"scratch.tmp_a"});
}

TEST_F(ArchiveDumpTest, ACopyOfTheDatabaseDeletesNoneOfItsArchives) {
  MakeTables({"tmp_a"});
  Configure("configuration_name: shared\n" + Rules("keep_archives_for: 1d"));
  ArchiveAndDrop();

  admin_("CREATE DATABASE staging OWNER app");
  MustExecute({{"bash", "-o", "pipefail", "-c",
                fmt::format("{} '{}' | {} -Xq '{}'", PostgresProgram("pg_dump"),
                            server_.Conninfo("postgres"), PostgresProgram("psql"),
                            server_.Conninfo("postgres", "staging"))}});
  RunInCopy(server_.Conninfo("gc", "staging"));
  const PostgresServer clone(server_, "clone", "");
  Promote(clone);
  RunInCopy(clone.Conninfo());
  EXPECT_THAT(Archives(), SizeIs(1));

  RunInCopy(server_.Conninfo());
  EXPECT_THAT(Archives(), IsEmpty());
}

TEST_F(ArchiveDumpTest, AfterAFailoverArchivesExpireOnTime) {
  MakeTables({"tmp_a"});
  Configure("configuration_name: shared\n" + Rules("keep_archives_for: 1s"));
  ArchiveAndDrop();
  const PostgresServer standby(server_, "standby", "");
  server_.Stop();
  Promote(standby);
  ASSERT_THAT(Archives(), SizeIs(1));
  RunInCopy(standby.Conninfo());
  EXPECT_THAT(Archives(), IsEmpty());
}

TEST_F(ArchiveTest, AServiceThatHasFollowedARestartCanStillShortenTheTerm) {
  Make("CREATE TABLE tmp_a ()");
  Service& service = ServeArchiving(ArchiveRule());
  ASSERT_TRUE(CollectUntilDropped(1));
  server_.Stop();
  server_.Start();
  service.Reload(Config(ArchiveRule("keep_archives_for: 1s") + "survey_interval: 1s\n"));
  EXPECT_TRUE(Eventually([&] { return Files().empty(); }));
}

TEST_F(ArchiveDumpTest, AnyBytesInASqlAsciiDatabaseReturn) {
  admin_("CREATE DATABASE raw OWNER app ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0");
  server_.RunRoleSql("raw");
  admin_ = server_.Connect("postgres", "raw");
  Make(
      R"(CREATE SCHEMA scratch; CREATE TABLE scratch.tmp_a (note text DEFAULT E'caf\351'); INSERT INTO scratch.tmp_a DEFAULT VALUES)");
  files_.Write("main.yaml", fmt::format("postgres: {}\nmanaged_schemas: [scratch, 'job_*']\n{}",
                                        server_.Conninfo("gc", "raw"), Rules()));
  ArchiveAndDrop();
  Restore({"scratch.tmp_a"});
  EXPECT_EQ(admin_.Int("SELECT ascii(substr(note, 4)) FROM scratch.tmp_a"), 0351);
}

TEST_F(ArchiveDumpTest, OneSweepArchivesAndDropsAndNamesWhatItCouldNot) {
  MakeTables({"tmp_a"});
  const Arguments sweep = {"--schema",     "scratch",           "--match", "tmp_*",
                           "--archive-to", files_ / "archives", "--json"};
  const Ended first = Sweep(sweep);
  EXPECT_EQ(first.status, 0) << first.err;
  EXPECT_THAT(Json(first.out).Each("runs", "dropped_count"), ElementsAre("0", "1"));
  EXPECT_EQ(WithoutConfiguration({"restore", "scratch.tmp_a"}).status, 0);
  EXPECT_EQ(Rows("tmp_a"), 1);

  Make("CREATE TABLE tmp_b AS SELECT lo_create(0) AS picture");
  const Ended second = Sweep(sweep);
  EXPECT_EQ(second.status, 3);
  EXPECT_THAT(second.err,
              AllOf(HasSubstr("scratch.tmp_b is still in quarantine"), HasSubstr("large objects")));
}

}  // namespace
}  // namespace tablegc::testing
