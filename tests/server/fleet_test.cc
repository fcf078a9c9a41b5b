// Many databases on one server, which come and go.

#include <csignal>
#include <list>

#include "re2/re2.h"
#include "tests/server/fixture.h"

namespace tablegc::testing {
namespace {

class FleetTest : public ServerTest {
 protected:
  void MakeDatabase(const std::string& name, int tables = 1) {
    server_.CreateDatabase(name);
    server_.Connect("app", name).Repeat(1, tables, "CREATE TABLE scratch.tmp_# ()");
  }

  int64_t TablesIn(const std::string& database) {
    return server_.Connect("app", database)
        .Int("SELECT count(*) FROM pg_tables WHERE schemaname = 'scratch'");
  }

  Service& Start(const std::string& config) { return service_.emplace(Config(config)); }

  bool Serves(const std::vector<std::string>& names) {
    return Eventually([&] {
      const Ended status = service_->Cli({"--json", "status"});
      return status.status == 0 && Json(status.out).Each("databases", "name") == names;
    });
  }

  // Counts how often the scheduler has read when its last run was, which it does each time that it
  // decides whether to start a run. The server must log every statement with its duration.
  int ScheduleChecks() {
    static const RE2 check(R"((?:execute [^:]*|statement): .*FROM tablegc\.runs WHERE caller = )");
    const std::string log = server_.log();
    int checks = 0;
    for (re2::StringPiece rest(log); RE2::FindAndConsume(&rest, check);) ++checks;
    return checks;
  }
};

TEST_F(FleetTest, ADatabaseCanBeCopiedAndDroppedJustAfterASurvey) {
  MakeDatabase("tenant_1");
  const Service& service = Start("databases: 'tenant_*'\n" + kDropTmp);
  ASSERT_TRUE(
      Eventually([&] { return service.log().find("tenant_1: calibrated") != std::string::npos; }));

  EXPECT_EQ(admin_.Try("CREATE DATABASE copy TEMPLATE tenant_1"), absl::OkStatus());
  service.Ask({"plan"});
  EXPECT_EQ(admin_.Try("DROP DATABASE tenant_1"), absl::OkStatus());
}

TEST_F(FleetTest, AGlobFindsAndForgetsDatabasesButNoTemplate) {
  MakeDatabase("tenant_1");
  MakeDatabase("tenant_base");
  admin_("ALTER DATABASE tenant_base IS_TEMPLATE true");
  const Service& service = Start("databases: ['tenant_*', app]\n" + kDropTmp);
  ASSERT_TRUE(Serves({"tenant_1", "app"}));

  MakeDatabase("tenant_2");
  admin_("DROP DATABASE tenant_1 WITH (FORCE)");
  ASSERT_TRUE(Serves({"tenant_2", "app"}));
  service.Ask({"run", "--yes"});

  EXPECT_EQ(TablesIn("tenant_2"), 0);
  EXPECT_EQ(TablesIn("tenant_base"), 1);
  EXPECT_TRUE(Eventually([&] { return service.Scrape().find("tenant_1") == std::string::npos; }));
}

TEST_F(FleetTest, ANamedDatabaseThatIsDroppedIsForgottenAndTakenUpAfresh) {
  MakeDatabase("other");
  Service& service = Start("databases: [app, other]\n" + kDropTmp);
  ASSERT_TRUE(Serves({"app", "other"}));

  admin_("DROP DATABASE other WITH (FORCE)");
  ASSERT_TRUE(Serves({"app"}));
  service.Ask({"run", "--yes"});
  MakeDatabase("other");
  MakeDatabase("third");
  ASSERT_TRUE(Serves({"app", "other"}));
  service.Reload(Config("databases: [other, third]\n" + kDropTmp));

  EXPECT_THAT(service.Ask({"run", "--yes"}).Each("runs", "dropped_count"), ElementsAre("1", "1"));
}

TEST_F(FleetTest, ARuleAndACallerCanBeLimitedToDatabases) {
  MakeDatabase("team_a");
  MakeDatabase("team_b");
  const TempDir files;
  const std::string token = files.Write("a", std::string(32, 'a'));
  const std::string admin = files.Write("admin", std::string(32, 'b'));
  const Service& service =
      Start(fmt::format("databases: [team_a, team_b]\nrules: [{{name: a, databases: '*_a', tables: "
                        "'tmp_*', older_than: 0s, action: drop}}]\n"
                        "callers: [{{name: a, role: operator, token_file: {}, databases: team_a}}, "
                        "{{name: admin, role: operator, token_file: {}}}]",
                        token, admin));

  EXPECT_THAT(service.Ask({"--token-file", token, "status"}).Each("databases", "name"),
              ElementsAre("team_a"));
  EXPECT_THAT(
      service.Cli({"--token-file", token, "--database", "team_b", "hold", "scratch.tmp_1"}).err,
      HasSubstr("has no database team_b; it has: team_a\n"));
  EXPECT_THAT(service.Ask({"--token-file", admin, "run", "--yes"}).Each("runs", "dropped_count"),
              ElementsAre("1", "0"));
}

TEST_F(FleetTest, TheIntervalCountsAcrossRestartsAndWaitsForAWindow) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  const std::string daily = "interval: 24h\n" + kDropTmp;
  Serve(daily);
  EXPECT_THAT(Tables(), SizeIs(1));
  admin_("UPDATE tablegc.migrations SET applied_at = now() - interval '25 h'");
  Serve(daily);
  ASSERT_TRUE(Eventually([&] {
    return admin_.Int("SELECT count(*) FROM tablegc.runs WHERE state = 'succeeded'") == 1;
  }));
  app_("CREATE TABLE scratch.tmp_2 ()");
  service_.reset();
  server_.Set("log_min_duration_statement", "0");

  // The scheduler does not check a database while a run is under way there. So a second check shows
  // that any run which the first check started has ended. A new interval causes a check at once.
  Service& service = Serve(daily);
  ASSERT_TRUE(Eventually([&] { return ScheduleChecks() >= 1; }));
  service.Reload(Config("interval: 23h\n" + kDropTmp));
  ASSERT_TRUE(Eventually([&] { return ScheduleChecks() >= 2; }));
  EXPECT_THAT(Tables(), ElementsAre("tmp_2"));
  admin_("UPDATE tablegc.runs SET started_at = now() - interval '25 h'");
  const std::string far_day = admin_.Text("SELECT to_char(now() + interval '3 days', 'dy')");
  service.Reload(Config("interval: 2s\nwindows: {days: " + far_day + "}\n" + kDropTmp));
  const int checks = ScheduleChecks();
  ASSERT_TRUE(Eventually([&] { return ScheduleChecks() >= checks + 2; }));
  EXPECT_EQ(admin_.Int("SELECT count(*) FROM tablegc.runs"), 1);

  service.Reload(Config("interval: 2s\n" + kDropTmp));
  EXPECT_TRUE(Eventually([&] { return Tables().empty(); }));
}

TEST_F(FleetTest, ARunThatWaitsDelaysNoOtherDatabase) {
  MakeDatabase("other");
  app_("CREATE TABLE scratch.tmp_1 ()");
  const Service& service = Serve("databases: [app, other]\n" + kDropTmp);
  std::optional<Sql> dump(std::in_place,
                          server_.Conninfo("postgres") + " application_name=pg_dump");
  (*dump)("BEGIN; SELECT FROM scratch.tmp_1");
  Process waiting(service.CliCommand({"--database", "app", "run", "--yes"}));
  ASSERT_TRUE(RunWaitsFor("pg_dump"));

  EXPECT_EQ(service.Ask({"--database", "other", "run", "--yes"}).Int("runs.0.dropped_count"), 1);

  EXPECT_TRUE(waiting.Running());
  dump.reset();
  EXPECT_EQ(waiting.Wait().status, 0);
}

TEST_F(FleetTest, OneCommandForAllDatabasesDoesNotWaitForTheFirst) {
  MakeDatabase("other");
  app_("CREATE TABLE scratch.tmp_1 ()");
  const Service& service = Serve("databases: [app, other]\n" + kDropTmp);
  std::optional<Sql> dump(std::in_place,
                          server_.Conninfo("postgres") + " application_name=pg_dump");
  Process all(CollectCommand());
  EXPECT_TRUE(Eventually([&] { return TablesIn("other") == 0; }));
  EXPECT_THAT(Tables(), SizeIs(1));
  dump.reset();
  EXPECT_THAT(Json(all.Wait().out).Each("runs", "database"), ElementsAre("app", "other"));
  EXPECT_THAT(service.Ask({"runs", "--database", "app"}).Each("runs", "dropped_count"),
              ElementsAre("1"));
}

TEST_F(FleetTest, JsonLogsHaveFields) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  const Service& service = Serve("log_format: json\n" + kDropTmp);
  Collect();
  EXPECT_THAT(service.log(), ::testing::ContainsRegex(
                                 R"("database":"app","rule":"tmp","caller":"[^"]+","run":1\})"));
}

// Aurora is reported to answer these functions with an error. The test gets an error by revoking
// the right to execute them.
TEST_F(FleetTest, ItWorksOnAServerThatRefusesToTellOfItsLog) {
  for (const std::string function : {"pg_stat_get_wal_senders", "pg_current_wal_flush_lsn"}) {
    admin_("REVOKE EXECUTE ON FUNCTION " + function + " FROM PUBLIC");
    app_("CREATE TABLE scratch.tmp_1 ()");
    const Service& service = Serve();
    EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
    EXPECT_THAT(service.Ask({"doctor"}).Each("databases.0.findings", "message"),
                Contains(AllOf(HasSubstr("pace only by"), HasSubstr(function))));
  }
}

TEST_F(FleetTest, WithoutTheRightToSeeReplicasItPacesByTheStandbysThatItIsGiven) {
  admin_("REVOKE pg_read_all_stats FROM gc");
  const PostgresServer standby(server_, "slow", "");
  Serve(fmt::format("standbys: ['{}']\nlimits: {{max_replica_lag: 20ms, lock_share: 0.01}}\n{}",
                    standby.Conninfo(), kDropTmp));
  standby.Connect("postgres")("SELECT pg_wal_replay_pause()");
  app_.Repeat(1, 1000, "CREATE TABLE scratch.tmp_# ()");
  Process run(CollectCommand());
  ASSERT_TRUE(RunWaitsFor("behind")) << service_->log();
  EXPECT_THAT(Tables(), Not(IsEmpty()));
  standby.Connect("postgres")("SELECT pg_wal_replay_resume()");
  EXPECT_EQ(run.Wait().status, 0);
}

TEST_F(FleetTest, RunsSideBySideShareOneLockBudget) {
  const std::vector<std::string> names = {"a", "b", "c"};
  for (const std::string& name : names) {
    MakeDatabase(name, 400);
    server_.Connect("postgres", name)(
        "CREATE FUNCTION linger() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM "
        "pg_sleep(0.05); END';"
        "CREATE EVENT TRIGGER linger ON sql_drop EXECUTE FUNCTION linger()");
  }
  const Service& service =
      Start("databases: [a, b, c]\nlimits: {lock_share: 0.05, max_commit: 1m}\n" + kDropTmp);
  ASSERT_TRUE(Eventually([&] {
    return server_.Connect("postgres", "c").Try("SELECT 1 / count(*) FROM tablegc.model").ok();
  }));
  std::list<Process> runs;
  for (const std::string& name : names)
    runs.emplace_back(service.CliCommand({"--database", name, "run", "--yes"}));

  int64_t most = 0;
  while (std::ranges::any_of(runs, &Process::Running)) {
    most = std::max(most,
                    admin_.Int("SELECT count(*) FROM pg_locks WHERE mode = 'AccessExclusiveLock'"));
  }

  for (const std::string& name : names) EXPECT_EQ(TablesIn(name), 0);
  EXPECT_THAT(most, AllOf(::testing::Gt(200), ::testing::Lt(450)));  // The budget is about 390.
}

TEST_F(FleetTest, AFrozenServerShowsAsUnavailableForEachDatabase) {
  std::vector<std::string> names;
  for (int i = 10; i < 22; ++i)
    server_.CreateDatabase(names.emplace_back(fmt::format("tenant_{}", i)));
  const Service& service = Start("databases: 'tenant_*'");
  ASSERT_TRUE(Serves(names));

  // Only the postmaster freezes, so the backends that it has started already would still answer.
  // The pause lets them finish starting, so that the wait for their end sees them all.
  kill(server_.pid(), SIGSTOP);
  absl::SleepFor(absl::Seconds(1));
  EXPECT_TRUE(Eventually([&] {
    return admin_.Int("SELECT count(*) FROM pg_stat_activity WHERE datname LIKE 'tenant%'") == 0;
  }));
  const Ended status = service.Cli({"--json", "status"});
  kill(server_.pid(), SIGCONT);

  EXPECT_THAT(Json(status.out).Each("databases", "state"),
              AllOf(SizeIs(12), Each("DATABASE_STATE_UNAVAILABLE")));
}

TEST_F(FleetTest, ItKeepsNoConnectionToAStandbySinceItsAddressMayMoveOn) {
  const PostgresServer standby(server_, "demoted", "log_connections = on");
  const Service service("managed_schemas: scratch\npostgres: " + standby.Conninfo());
  const auto logins = [&] {
    const std::string log = standby.log();
    int count = 0;
    for (size_t at = 0; (at = log.find("authorized: user=gc", at + 1)) != std::string::npos;)
      ++count;
    return count;
  };

  EXPECT_TRUE(Eventually([&] { return logins() >= 3; }, absl::Seconds(20)));
}

TEST_F(FleetTest, AnAdministratorWhoIsNoSuperuserMakesARoleThatWorks) {
  admin_("CREATE ROLE boss LOGIN CREATEROLE CREATEDB");
  server_.Connect("boss", "postgres")("CREATE DATABASE hosted");
  Sql boss = server_.Connect("boss", "hosted");
  boss(
      "CREATE ROLE etl; GRANT etl TO boss; GRANT CREATE ON DATABASE hosted TO etl; SET ROLE etl; "
      "CREATE SCHEMA scratch CREATE TABLE tmp_1 ()");

  const Ended script = Execute({{PostgresProgram("psql"), "-X", server_.Conninfo("boss", "hosted"),
                                 "-v", "role=janitor", "-v", "owner=etl", "-v", "file_times=on",
                                 "-f", std::string(TABLEGC_SOURCE) + "/deploy/role.sql"}});

  EXPECT_EQ(script.status, 0) << script.err;
  EXPECT_THAT(script.err, HasSubstr("Ages will count from first sight"));
  service_.emplace(fmt::format("postgres: {}\nmanaged_schemas: scratch\n{}",
                               server_.Conninfo("janitor", "hosted"), kDropTmp));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_THAT(service_->Ask({"doctor"}).Each("databases.0.findings", "message"),
              AllOf(Contains(HasSubstr("first waits its whole time")),
                    Contains(HasSubstr("leaves that to autovacuum"))));
}

}  // namespace
}  // namespace tablegc::testing
