#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "service/postgres/connection.h"
#include "tests/support/process.h"

namespace tablegc::testing {

// A session on a server, for one thread.
class Sql {
 public:
  // If `quiet`, the server sends no notices.
  explicit Sql(const std::string& conninfo, bool quiet = true);

  // The next four methods throw on an error.
  void operator()(const std::string& sql);
  std::vector<std::string> Column(const std::string& sql);
  // Returns the value in the first row, or an empty string if there is no row.
  std::string Text(const std::string& sql);
  int64_t Int(const std::string& sql) { return std::stoll(Text(sql)); }

  absl::Status Try(const std::string& sql) { return connection_->Execute(sql); }

  // Runs `statements` with each number from `first` to `last` in the place of #, committing as it
  // goes.
  void Repeat(int first, int last, const std::string& statements);

 private:
  std::unique_ptr<postgres::Connection> connection_;
};

// The path of one of PostgreSQL's programs: in $TABLEGC_PG_BIN, or else Debian's.
std::string PostgresProgram(const std::string& name);

// A throwaway server on loopback. Database `app` and its schema `scratch` belong to role `app`.
// Role `gc` has what deploy/role.sql gives it.
class PostgresServer {
 public:
  // `settings` has extra lines for postgresql.conf. Otherwise the server has stock settings, except
  // that fsync and autovacuum are off.
  explicit PostgresServer(const std::string& settings = "");
  // A streaming standby of `primary`.
  PostgresServer(const PostgresServer& primary, const std::string& name,
                 const std::string& settings);
  ~PostgresServer();

  int port() const { return port_; }
  pid_t pid() const { return process_->pid(); }
  std::string log() const { return process_->err(); }
  std::string data() const { return home_ / "data"; }
  std::string Conninfo(const std::string& user = "gc", const std::string& database = "app") const;
  Sql Connect(const std::string& user = "app", const std::string& database = "app") const {
    return Sql(Conninfo(user, database));
  }

  // Creates a database with the same owner, schema and privileges as database `app`.
  void CreateDatabase(const std::string& name) const;
  void RunRoleSql(const std::string& name) const;
  // Changes a setting that needs no restart, and waits until new sessions have it.
  void Set(const std::string& name, const std::string& value) const;

  // With `days_ago`, the server's clock is that far in the past.
  void Start(int days_ago = 0);
  void Stop();
  void Crash();  // An immediate shutdown, after which Start() recovers.
  void Kill();   // Crashes the server by sending SIGKILL to each of its processes.
  bool Running() { return process_->Running(); }

 private:
  void Configure(const std::string& settings) const;

  TempDir home_;
  int port_ = FreePort();
  int days_ago_ = 0;
  std::optional<Process> process_;
};

}  // namespace tablegc::testing
