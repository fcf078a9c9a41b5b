#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "fmt/format.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/calibration.h"
#include "tests/support/postgres_server.h"
#include "tests/support/service.h"

namespace tablegc::testing {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

inline const std::string kDropTmp =
    "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: drop}]\n";
inline const std::string kQuarantineTmp =
    "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: quarantine}]\n";
inline const std::string kTypical =
    "(id bigserial PRIMARY KEY, note text, at timestamptz DEFAULT now())";

// Undoes line wrapping, so that a test can match a sentence wherever its lines break.
inline std::string Unwrapped(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  absl::RemoveExtraAsciiWhitespace(&text);
  return text;
}

// A real server, and the real programs working on it as the unprivileged role `gc`.
class ServerTest : public ::testing::Test {
 protected:
  explicit ServerTest(const std::string& settings = "") : server_(settings) {}

  ~ServerTest() override {
    if (!has_drop_trigger_) return;
    EXPECT_NE(server_.log().find("LOG:  on_drop has fired"), std::string::npos)
        << "no DROP TABLE reached the trigger";
  }

  // The fixed `configuration_name` makes tablegc treat each later configuration of the test as a
  // new version of the same configuration.
  std::string Config(const std::string& rest) const {
    return fmt::format(
        "postgres: {}\nconfiguration_name: test\nmanaged_schemas: [scratch, 'job_*']\n{}",
        server_.Conninfo(), rest);
  }

  // Starts the service, and returns once it has finished a survey and is idle. `launcher` is put in
  // front of the service's command line.
  Service& Serve(const std::string& config = kDropTmp, const Service::Arguments& launcher = {}) {
    const bool is_new = admin_.Text("SELECT to_regclass('tablegc.model')").empty();
    const bool calibrated = is_new ? InstallWithCalibration(server_.Conninfo())
                                   : admin_.Int("SELECT count(*) FROM tablegc.model") > 0;
    service_.emplace(Config(config), Service::Arguments(), launcher);
    if (!calibrated) service_->AwaitCalibration();
    if (is_new &&
        !Eventually([&] { return admin_.Int("SELECT count(*) FROM tablegc.surveys") > 0; }))
      throw std::runtime_error("tablegcd has not surveyed:\n" + service_->log());
    service_->Ask({"status"});
    return *service_;
  }

  Json Collect(int status = 0) { return service_->Ask({"run", "--yes"}, status); }
  // Returns the command for a run, which a test can start in the background.
  Command CollectCommand() const { return service_->CliCommand({"--json", "run", "--yes"}); }
  std::string Why(const std::string& table) {
    return service_->Ask({"why", table}).Text("table.explanation");
  }
  std::string StateOf(const std::string& table) {
    return service_->Ask({"why", table}).Text("table.state");
  }

  std::string ReasonOf(const std::string& table) {
    return service_->Ask({"why", table}).Text("table.reason");
  }

  // Waits until a row of pg_stat_activity meets this condition. Returns false on a timeout.
  bool SomeSession(const std::string& condition) {
    return Eventually(
        [&] { return admin_.Int("SELECT count(*) FROM pg_stat_activity WHERE " + condition) > 0; });
  }

  // Returns a psql command for `sql`, which a test can start in the background.
  Command Psql(const std::string& sql, const std::string& role = "app") const {
    return {{PostgresProgram("psql"), "-X", server_.Conninfo(role), "-c", sql}};
  }

  // Waits until the message of the active run contains `words`. Returns false on a timeout.
  bool RunWaitsFor(const std::string& words) {
    return Eventually([&] {
      return service_->Ask({"status"}).Text("active_run.message").find(words) != std::string::npos;
    });
  }

  std::vector<std::string> Tables(const std::string& schema = "scratch") {
    return admin_.Column("SELECT tablename FROM pg_tables WHERE schemaname = '" + schema +
                         "' ORDER BY 1");
  }
  int64_t Ledger(const std::string& event = "dropped") {
    return admin_.Int("SELECT count(*) FROM tablegc.ledger WHERE event = '" + event + "'");
  }

  // Dumps the database, except for tablegc's own schemas. The dump's scans are not counted. Before
  // version 15 they could be reported after a later move into quarantine, and flag the table.
  std::string Dump() {
    return MustExecute(
        {{"bash", "-o", "pipefail", "-c",
          fmt::format("PGOPTIONS=-ctrack_counts=off {} -N 'tablegc*' '{}' | grep -v 'restrict '",
                      PostgresProgram("pg_dump"), server_.Conninfo("postgres"))}});
  }

  // Returns a session whose open transaction has run `sql`, and so still holds the locks that `sql`
  // took.
  Sql Holding(const std::string& sql) {
    Sql session = server_.Connect();
    session("BEGIN; " + sql);
    return session;
  }

  // Makes each DROP TABLE statement run this PL/pgSQL first. The test fails if the code never runs.
  void OnEachDrop(const std::string& body) {
    has_drop_trigger_ = true;
    admin_(
        "CREATE FUNCTION on_drop() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN "
        "RAISE LOG 'on_drop has fired'; " +
        body +
        " END $$; CREATE EVENT TRIGGER on_drop ON sql_drop WHEN TAG IN ('DROP TABLE') EXECUTE "
        "FUNCTION on_drop()");
  }

  PostgresServer server_;
  Sql admin_ = server_.Connect("postgres");
  Sql app_ = server_.Connect("app");
  std::optional<Service> service_;

 private:
  bool has_drop_trigger_ = false;
};

}  // namespace tablegc::testing
