#include "tests/support/postgres_server.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "fmt/format.h"

namespace tablegc::testing {
namespace {

void Check(const absl::Status& status, const std::string& doing) {
  if (!status.ok()) throw std::runtime_error(doing.substr(0, 300) + ": " + status.ToString());
}

void AwaitState(pid_t pid, char state) {
  const auto reached = [&] {
    return ReadFile(fmt::format("/proc/{}/status", pid)).find(fmt::format("State:\t{}", state)) !=
           std::string::npos;
  };
  if (!Eventually(reached)) throw std::runtime_error("a server process ignores its signal");
}

void RunInitdb(const std::string& data) {
  MustExecute({{PostgresProgram("initdb"), "-D", data, "-U", "postgres", "-A", "trust", "-E",
                "UTF8", "--locale=C", "--no-sync"},
               "",
               true});
}

// Copying a data directory takes an eighth of the time that initdb does. So the first server of
// each PostgreSQL installation leaves a fresh data directory in the build directory, and later
// tests copy that.
void CopyOrRunInitdb(const std::string& data) {
  namespace fs = std::filesystem;
  const std::string initdb = PostgresProgram("initdb");
  const std::string pristine = fmt::format(
      "{}/{:x}-{:x}-{}", TABLEGC_PRISTINE, std::hash<std::string>()(initdb),
      static_cast<uint64_t>(fs::last_write_time(initdb).time_since_epoch().count()), getuid());
  if (fs::exists(pristine)) {
    MustExecute({{"cp", "-a", pristine, data}});
    return;
  }
  RunInitdb(data);
  const std::string draft = fmt::format("{}.{}", pristine, getpid());
  fs::create_directories(TABLEGC_PRISTINE);
  MustExecute({{"cp", "-a", data, draft}});
  std::error_code lost_the_race;
  fs::rename(draft, pristine, lost_the_race);
  fs::remove_all(draft);
}

// Before version 15 a process of its own keeps the counters, and libfaketime does not reach that
// process. So this moves the present times in its file, which say when the counters were reset.
void BackdateStatistics(const std::string& path, int days) {
  if (!std::filesystem::exists(path)) return;
  std::string bytes = ReadFile(path);
  const absl::Time epoch = absl::FromCivil(absl::CivilYear(2000), absl::UTCTimeZone());
  for (size_t at = 0; at + sizeof(int64_t) <= bytes.size(); ++at) {
    int64_t time = 0;
    std::memcpy(&time, &bytes[at], sizeof time);
    if (absl::AbsDuration(epoch + absl::Microseconds(time) - absl::Now()) > absl::Hours(1))
      continue;
    time -= absl::ToInt64Microseconds(absl::Hours(24) * days);
    std::memcpy(&bytes[at], &time, sizeof time);
  }
  std::ofstream(path, std::ios::binary) << bytes;
}

std::atomic<int> servers_alive = 0;

}  // namespace

Sql::Sql(const std::string& conninfo, bool quiet) {
  auto connection =
      postgres::Connection::Open(conninfo + (quiet ? " options=-cclient_min_messages=error" : ""));
  Check(connection.status(), conninfo);
  connection_ = *std::move(connection);
}

void Sql::operator()(const std::string& sql) { Check(Try(sql), sql); }

std::vector<std::string> Sql::Column(const std::string& sql) {
  std::vector<std::string> column;
  Check(connection_->Query(sql, {}, [&](postgres::Row& row) { column.push_back(row.Text()); }),
        sql);
  return column;
}

std::string Sql::Text(const std::string& sql) {
  const std::vector<std::string> column = Column(sql);
  return column.empty() ? "" : column.front();
}

void Sql::Repeat(int first, int last, const std::string& statements) {
  constexpr int kPerTransaction = 50;
  std::string script;
  for (int i = first; i <= last; ++i) {
    script += absl::StrReplaceAll(statements, {{"#", std::to_string(i)}}) + ";";
    if (i % kPerTransaction == 0 || i == last) (*this)(std::exchange(script, ""));
  }
  // The server could otherwise count this work ten seconds later, including the scan that builds an
  // index. If a table is in quarantine by then, tablegc takes that count for use and keeps it.
  (*this)(
      "DO $$ BEGIN IF to_regproc('pg_stat_force_next_flush') IS NOT NULL THEN"
      " PERFORM pg_stat_force_next_flush(); END IF; END $$");
}

std::string PostgresProgram(const std::string& name) {
  const char* chosen = std::getenv("TABLEGC_PG_BIN");
  return fmt::format("{}/{}", chosen ? chosen : "/usr/lib/postgresql/15/bin", name);
}

PostgresServer::PostgresServer(const std::string& settings) {
  GiveToUnprivileged(home_.path());
  // All copies have the same system identifier, so only one copied server may exist at a time.
  servers_alive == 0 ? CopyOrRunInitdb(data()) : RunInitdb(data());
  Configure("fsync = off\nautovacuum = off\n" + settings);
  Start();
  Connect("postgres", "postgres")("CREATE ROLE app LOGIN");
  CreateDatabase("app");
  ++servers_alive;
}

PostgresServer::PostgresServer(const PostgresServer& primary, const std::string& name,
                               const std::string& settings) {
  GiveToUnprivileged(home_.path());
  MustExecute({{PostgresProgram("pg_basebackup"), "-D", data(), "-R", "-c", "fast", "--no-sync",
                "-d", primary.Conninfo("postgres") + " application_name=" + name},
               "",
               true});
  Configure(settings);
  Start();
  ++servers_alive;
}

PostgresServer::~PostgresServer() {
  --servers_alive;
  try {
    Crash();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
}

void PostgresServer::Configure(const std::string& settings) const {
  std::ofstream(data() + "/postgresql.conf", std::ios::app) << fmt::format(
      "listen_addresses = '127.0.0.1'\nport = {}\nunix_socket_directories = ''\n{}\n", port_,
      settings);
}

std::string PostgresServer::Conninfo(const std::string& user, const std::string& database) const {
  return fmt::format("host=127.0.0.1 port={} user={} dbname={}", port_, user, database);
}

void PostgresServer::CreateDatabase(const std::string& name) const {
  Connect("postgres", "postgres")("CREATE DATABASE " + name + " OWNER app");
  Connect("app", name)("CREATE SCHEMA scratch");
  RunRoleSql(name);
}

void PostgresServer::RunRoleSql(const std::string& name) const {
  MustExecute({{PostgresProgram("psql"), "-Xd", Conninfo("postgres", name), "-v", "role=gc", "-v",
                "owner=app", "-f", TABLEGC_ROLE_SQL}});
}

void PostgresServer::Set(const std::string& name, const std::string& value) const {
  Sql admin = Connect("postgres");
  admin(fmt::format("ALTER SYSTEM SET {} = '{}'", name, value));
  admin("SELECT pg_reload_conf()");
  if (!Eventually([&] { return admin.Text("SHOW " + name) == value; })) {
    throw std::runtime_error(name + " has not changed");
  }
}

void PostgresServer::Start(int days_ago) {
  std::vector<std::string> command = {PostgresProgram("postgres"), "-D", data()};
  days_ago_ = days_ago;
  if (days_ago > 0) {
    command.insert(command.begin(), {"env", "LD_PRELOAD=/usr/$LIB/faketime/libfaketime.so.1",
                                     fmt::format("FAKETIME=-{}d", days_ago),
                                     "FAKETIME_DONT_FAKE_MONOTONIC=1", "NO_FAKE_STAT=1"});
  }
  process_.emplace(Command{command, "", true});
  const auto answers = [this] {
    return postgres::Connection::Open(Conninfo("postgres", "postgres")).ok();
  };
  if (!Eventually([&] { return !process_->Running() || answers(); }) || !process_->Running()) {
    throw std::runtime_error("PostgreSQL has not started:\n" + process_->err());
  }
}

void PostgresServer::Stop() {
  process_->Signal(SIGINT);
  process_->Wait();
  if (days_ago_ > 0) BackdateStatistics(data() + "/pg_stat/global.stat", days_ago_);
}

void PostgresServer::Crash() {
  process_->Signal(SIGQUIT);
  process_->Wait();
}

void PostgresServer::Kill() {
  // A stopped postmaster neither forks nor reaps, so the ids of its children cannot be reused while
  // this code kills them.
  process_->Signal(SIGSTOP);
  AwaitState(process_->pid(), 'T');
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", process_->pid()));
  for (pid_t child = 0; children >> child;) {
    kill(child, SIGKILL);
    AwaitState(child, 'Z');
  }
  process_->Signal(SIGKILL);
  process_->Wait();
}

}  // namespace tablegc::testing
