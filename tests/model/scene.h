#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/postgres_server.h"
#include "tests/support/service.h"

namespace tablegc::testing::model {

using Words = std::vector<std::string>;

// Whether `tablegc run` gave up because of the short `max_wait` that the tests set. On a busy
// machine a batch can outlast `max_stall`, which ends the batch's session. The run would then have
// to wait longer than `max_wait`.
bool GaveUpWaiting(const Ended& run);

// A server that many seeds share. Each seed copies the database `app`, where tablegc is already
// installed and calibrated, so that no seed spends time on either. The service's role has the
// rights of the roles `app` and `guest`, but not of `outsider`.
class Stage {
 public:
  Stage();
  const PostgresServer& server() const { return server_; }

 private:
  PostgresServer server_;
};

// One seed's database and service. Every statement and command is added to `transcript`. The
// programs come from $TABLEGC_BIN if that is set, and otherwise from the build.
class Scene {
 public:
  Scene(const Stage& stage, std::string& transcript);

  // Returns a superuser's session whose reads and writes the server does not count. So tablegc does
  // not mistake the oracle's queries for use of a table in quarantine.
  Sql& unseen() { return *unseen_; }
  std::string UnseenConninfo() const;

  std::string Conninfo(const std::string& role) const { return server_.Conninfo(role, "model"); }
  const PostgresServer& server() const { return server_; }
  std::string data_folder() const { return server_.data(); }

  absl::Status Try(Sql& session, const std::string& sql);
  void Do(Sql& session, const std::string& sql);  // Throws on an error.

  // These run statements in one transaction of the unseen session, as `app` or as `role`. Prepare()
  // throws on an error.
  absl::Status AsOwner(const Words& statements);
  void Prepare(const std::string& role, const std::string& sql);

  // Starts the service, or reloads it. `config` is YAML with the rules and the limits. The managed
  // schemas are `scratch`, `work` and `backup_*`. The template database has no record of a survey
  // of `backup_*`.
  void Configure(const std::string& config);

  // Calls `tablegc --json`.
  Ended Cli(const Words& arguments);

  // Like Cli(), but kills the service inside its nth transaction that alters or drops a table, and
  // then returns nothing. The service stays down until Restart().
  std::optional<Ended> CliUntilKilled(const Words& arguments, int nth);
  void Kill();
  void Restart();

  // Replaces the database with a restored dump of itself, while the service is down.
  void DumpAndRestore();
  // Calls `tablegcd`.
  Ended Daemonless(Words arguments);

  void Note(const std::string& remark) { transcript_ += "-- " + remark + "\n"; }
  // The message for a seed that has failed, with all that was done and the service's log.
  std::string Report(uint64_t seed, const std::string& failure) const;

 private:
  Command Announce(const Words& arguments);
  Ended Record(Ended ended);
  void ConnectUnseen();

  const PostgresServer& server_;
  std::string& transcript_;
  std::optional<Sql> unseen_;
  std::optional<Service> service_;
};

}  // namespace tablegc::testing::model
