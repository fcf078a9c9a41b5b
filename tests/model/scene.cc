#include "tests/model/scene.h"

#include <csignal>
#include <stdexcept>

#include "fmt/format.h"
#include "fmt/ranges.h"

namespace tablegc::testing::model {
namespace {

constexpr char kSchemas[] = R"(
  CREATE SCHEMA work;
  CREATE SCHEMA live;
  CREATE FUNCTION live.audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END')";

// This trigger counts down the service's transactions that alter or drop a table or rename a
// schema, and stalls the transaction that brings the count to zero. The count is a sequence, so
// that other sessions can read it before that transaction ends.
constexpr char kTrap[] = R"(
  CREATE SCHEMA trap;
  CREATE SEQUENCE trap.count MINVALUE -1000 START 1;
  CREATE FUNCTION trap.spring() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
  BEGIN
    IF session_user = 'gc' AND current_setting('trap.counted', true) IS DISTINCT FROM 'yes' THEN
      PERFORM set_config('trap.counted', 'yes', true);
      IF nextval('trap.count') = 0 THEN PERFORM pg_sleep(60); END IF;
    END IF;
  END $$;
  CREATE EVENT TRIGGER trap ON ddl_command_end WHEN TAG IN ('ALTER TABLE', 'DROP TABLE', 'ALTER SCHEMA')
    EXECUTE FUNCTION trap.spring())";

constexpr char kRoles[] = R"(
  CREATE ROLE guest LOGIN;
  CREATE ROLE outsider LOGIN;
  GRANT guest TO gc)";

std::string Preamble(const std::string& conninfo, const std::string& schemas) {
  return fmt::format("postgres: {}\nmanaged_schemas: [{}]\n", conninfo, schemas);
}

// Returns once the transactions of a service that has died are rolled back.
void EndSessionsOfService(Sql& admin) {
  const auto none_left = [&] {
    return admin
        .Column(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE usename = 'gc'")
        .empty();
  };
  if (!Eventually(none_left)) throw std::runtime_error("the service's sessions do not end");
}

}  // namespace

bool GaveUpWaiting(const Ended& run) {
  return run.status == 1 && run.out.find("(limits.max_wait)") != std::string::npos;
}

Stage::Stage() : server_("shared_buffers = 16MB\nfull_page_writes = off\njit = off") {
  server_.Connect()(kSchemas);
  Service(Preamble(server_.Conninfo(), "scratch, work")).AwaitCalibration();
  Sql admin = server_.Connect("postgres");
  EndSessionsOfService(admin);
  // Each seed stores its own configuration. The error is ignored because the test can also run
  // earlier releases, which do not store configurations.
  admin.Try("DELETE FROM tablegc.configurations").IgnoreError();
  admin(kTrap);
  admin(kRoles);
  admin("VACUUM FULL");
  admin("VACUUM ANALYZE");
}

Scene::Scene(const Stage& stage, std::string& transcript)
    : server_(stage.server()), transcript_(transcript) {
  Sql admin = server_.Connect("postgres", "postgres");
  admin("DROP DATABASE IF EXISTS model WITH (FORCE)");
  admin("CREATE DATABASE model TEMPLATE app OWNER app");
  ConnectUnseen();
}

void Scene::ConnectUnseen() {
  unseen_.emplace(UnseenConninfo(), false);
  unseen()("SET client_min_messages = error; SET search_path = ''");
}

// The application name is overridden because tablegc recognizes pg_dump by that name, and the next
// run would wait until the dump's session had ended.
std::string Scene::UnseenConninfo() const {
  return Conninfo("postgres") + " application_name=oracle options=-ctrack_counts=off";
}

absl::Status Scene::Try(Sql& session, const std::string& sql) {
  transcript_ += sql + ";\n";
  absl::Status status = session.Try(sql);
  if (!status.ok()) Note(status.ToString());
  return status;
}

void Scene::Do(Sql& session, const std::string& sql) {
  if (const absl::Status status = Try(session, sql); !status.ok()) {
    throw std::runtime_error("the generated SQL is wrong: " + status.ToString());
  }
}

absl::Status Scene::AsOwner(const Words& statements) {
  return Try(unseen(), fmt::format("SET LOCAL ROLE app;\n{}", fmt::join(statements, ";\n")));
}

void Scene::Prepare(const std::string& role, const std::string& sql) {
  Do(unseen(), fmt::format("SET LOCAL ROLE {}; {}", role, sql));
}

void Scene::Configure(const std::string& config) {
  transcript_ += fmt::format("/* The configuration:\n{}*/\n", config);
  const std::string whole = Preamble(Conninfo("gc"), "scratch, work, 'backup_*'") + config;
  if (service_) {
    service_->Reload(whole);
  } else {
    service_.emplace(whole);
  }
  // Once the service has answered this request, it has stored the configuration in the database.
  service_->Ask({"runs"});
}

Command Scene::Announce(const Words& arguments) {
  transcript_ += fmt::format("\\! tablegc {}\n", fmt::join(arguments, " "));
  Command command = service_->CliCommand(arguments);
  command.arguments.emplace_back("--json");
  return command;
}

Ended Scene::Record(Ended ended) {
  if (ended.status != 0) Note(fmt::format("exit status {}", ended.status));
  return ended;
}

Ended Scene::Cli(const Words& arguments) {
  return Record(Process(Announce(arguments)).Wait(absl::Minutes(1)));
}

std::optional<Ended> Scene::CliUntilKilled(const Words& arguments, int nth) {
  unseen()(fmt::format("SELECT setval('trap.count', {})", -nth));
  const auto sprung = [this] { return unseen().Int("SELECT last_value FROM trap.count") >= 0; };
  Process cli(Announce(arguments));
  if (!Eventually([&] { return sprung() || !cli.Running(); })) {
    throw std::runtime_error("tablegc has not ended in time:\n" + cli.err());
  }
  if (!sprung()) {
    unseen()("SELECT setval('trap.count', 1)");
    return Record(cli.Wait());
  }
  Note(fmt::format("tablegcd is in transaction {} of those that alter or drop tables", nth));
  Kill();
  return std::nullopt;
}

void Scene::Kill() {
  Note("tablegcd is killed");
  service_->process().Signal(SIGKILL);
  service_->process().Wait();
  EndSessionsOfService(unseen());
}

void Scene::DumpAndRestore() {
  Kill();
  Note("the database is dumped and restored");
  const std::string dump = MustExecute({{PostgresProgram("pg_dump"), UnseenConninfo()}});
  unseen_.reset();
  Sql admin = server_.Connect("postgres", "postgres");
  admin("DROP DATABASE model WITH (FORCE)");
  admin("CREATE DATABASE model OWNER app");
  MustExecute(
      {{PostgresProgram("psql"), "-X1", "-v", "ON_ERROR_STOP=1", "-f", "-", UnseenConninfo()},
       dump});
  ConnectUnseen();
  Restart();
}

Ended Scene::Daemonless(Words arguments) {
  transcript_ += fmt::format("\\! tablegcd {}\n", fmt::join(arguments, " "));
  arguments.insert(arguments.begin(), Tablegcd());
  return Record(Process({arguments}).Wait(absl::Minutes(1)));
}

std::string Scene::Report(uint64_t seed, const std::string& failure) const {
  return fmt::format("Seed {}: {}\n\nWhat was done:\n{}\nThe service's log since its start:\n{}",
                     seed, failure, transcript_, service_ ? service_->log() : "");
}

void Scene::Restart() {
  Note("tablegcd starts again");
  service_->Start();
}

}  // namespace tablegc::testing::model
