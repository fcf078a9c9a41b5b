#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "tests/server/people.h"

namespace tablegc::testing {

// Gives 2 MB of rows.
inline const std::string kManyRows =
    "SELECT generate_series(1, 2000) AS id, repeat('x', 1000) AS note";

// A server with a past. Its clock really is set back, so the counters and their times are the
// server's own.
class PastTest : public PeopleTest {
 protected:
  using PeopleTest::PeopleTest;

  // What the report says of one table or schema.
  struct Found {
    std::string look = "not listed";
    std::string confidence = "not listed";
    std::string words;  // The evidence and the doubts.
  };

  // A clean restart makes every session report its counts, on every version.
  void Restart(int days_ago = 0) {
    server_.Stop();
    server_.Start(days_ago);
    admin_ = server_.Connect("postgres");
    app_ = server_.Connect("app");
  }

  // Starts the counters that long ago, does the work then, and analyzes as autovacuum would have.
  void LongAgo(const std::function<void()>& work, int days = 200) {
    Restart(days);
    admin_("SELECT pg_stat_reset_shared('archiver'), pg_stat_reset()");
    Restart(days);
    work();
    Restart(days);
    for (const std::string& name :
         admin_.Column("SELECT datname FROM pg_database WHERE datname !~ '^(postgres|template.)$'"))
      server_.Connect("app", name)("ANALYZE");
    Restart();
  }

  // Creates the table `orders`, which has been read today, and whatever `sql` makes.
  void BesideOrders(const std::string& sql, int days = 200) {
    LongAgo(
        [&] {
          app_(
              "CREATE TABLE orders (id int PRIMARY KEY, customer text, total numeric);"
              "INSERT INTO orders SELECT n, 'c', n FROM generate_series(1, 500) n;" +
              sql);
        },
        days);
    Today("SELECT FROM orders WHERE id = 7");
  }

  void Today(const std::string& sql) {
    app_(sql);
    Restart();
  }

  void Backup(const std::string& options = "", const std::string& database = "app") const {
    MustExecute({{"sh", "-c",
                  fmt::format("{} {} '{}' >/dev/null", PostgresProgram("pg_dump"), options,
                              server_.Conninfo("postgres", database))}});
  }

  std::map<std::string, Found> Report(Arguments arguments = {}) const {
    arguments.emplace_back("--json");
    const Ended ended = Daemonless("report", arguments);
    EXPECT_EQ(ended.status, 0) << ended.err;
    const Json report(ended.out);
    std::map<std::string, Found> found;
    for (size_t i = 0; i < report.Each("families", "look").size(); ++i) {
      const std::string family = fmt::format("families.{}.", i);
      const auto word = [&](const std::string& key) {
        return absl::AsciiStrToLower(report.Text(family + key).substr(key.size() + 1));
      };
      for (size_t j = 0; const std::string& name : report.Each(family + "members", "name")) {
        const std::string member = fmt::format("{}members.{}.", family, j++);
        EXPECT_FALSE(found.contains(name)) << name << " is listed twice";
        found[name] = {word("look"), word("confidence"), report.Text(member + "evidence")};
        for (int k = 0; k < 6; ++k)
          found[name].words += " " + report.Text(fmt::format("{}doubts.{}", member, k));
      }
    }
    return found;
  }

  // Runs each sweep that the text suggests, with --yes.
  static void PasteSweeps(const std::string& text) {
    for (size_t at = text.find("  tablegc sweep "); at != std::string::npos;
         at = text.find("  tablegc sweep ", at + 1)) {
      const std::string command =
          text.substr(at, std::min(text.find("\n\n", at), text.size() - 1) - at);
      const Ended ended = PasteLast(command + " --yes", "tablegc sweep");
      EXPECT_EQ(ended.status, 0) << command << "\n" << ended.out << ended.err;
    }
  }

  std::vector<std::string> Quarantined(const std::string& database = "app") const {
    Sql admin = server_.Connect("postgres", database);
    if (admin.Text("SELECT to_regclass('tablegc.ledger')").empty()) return {};
    return admin.Column(
        "SELECT concat_ws('.', quote_ident(schema_name), quote_ident(nullif(table_name, ''))) FROM "
        "tablegc.ledger WHERE event IN ('quarantined', 'dropped') ORDER BY 1");
  }
};

}  // namespace tablegc::testing
