#include "tests/model/users.h"

#include <thread>
#include <vector>

#include "fmt/format.h"
#include "tests/model/dice.h"
#include "tests/model/violation.h"

namespace tablegc::testing::model {
namespace {

constexpr int kTables = 10;

struct User {
  std::string kind;
  std::string sql;  // With the table's number in the place of {0}.
};

const std::vector<User> kUsers = {
    {"a lookup by key", "SELECT FROM scratch.tmp_{0} WHERE id = 7"},
    {"a whole scan", "SELECT sum(n) FROM scratch.tmp_{0}"},
    {"a scan that stops early", "SELECT n FROM scratch.tmp_{0} LIMIT 1"},
    {"a read by ctid", "SELECT n FROM scratch.tmp_{0} WHERE ctid BETWEEN '(0,0)' AND '(99,0)'"},
    {"a sample", "SELECT n FROM scratch.tmp_{0} TABLESAMPLE BERNOULLI (90)"},
    {"a COPY", "COPY scratch.tmp_{0} TO STDOUT"},
    {"a write", "INSERT INTO scratch.tmp_{0} VALUES (0, 0)"},
    {"its sequence", "SELECT nextval('scratch.tmp_{0}_n_seq')"},
    {"a rename", "ALTER TABLE scratch.tmp_{0} RENAME TO tmp_{0}_bak"},
    {"a function",
     "CREATE FUNCTION live.f_{0}() RETURNS void LANGUAGE plpgsql AS 'BEGIN DELETE FROM tmp_{0}; "
     "END'"},
};

class UserPlay {
 public:
  UserPlay(Scene& scene, uint64_t seed, UserEvents& events)
      : scene_(scene), dice_(seed), events_(events), with_standby_(seed % 6 == 0) {}

  void Execute() {
    for (int i = 0; i < kTables; ++i) {
      scene_.Prepare(
          "app", fmt::format("CREATE TABLE scratch.tmp_{0} (id int PRIMARY KEY, n serial, c_{0} "
                             "int); INSERT INTO scratch.tmp_{0} SELECT generate_series(1, 1000);"
                             "ANALYZE scratch.tmp_{0}",
                             i));
    }
    std::optional<PostgresServer> standby;
    if (with_standby_) standby.emplace(scene_.server(), "replica", "");
    const bool named = standby && dice_.Percent(50);
    config_ = files_.Write(
        "tablegc.yaml",
        fmt::format("postgres: {}\nmanaged_schemas: [scratch]\nstandbys: [{}]\nrules: [{{name: "
                    "idle, tables: 'tmp_*', idle_for: 7d, action: drop}}]\n",
                    scene_.Conninfo("gc"), named ? standby->Conninfo("gc", "model") : ""));
    // Before version 15, a new database's counters only start with the first report from it.
    MustExecute({{PostgresProgram("psql"), "-X", scene_.Conninfo("app"), "-c", "TABLE pg_am"}});
    AwaitReports();
    Run();
    scene_.Do(scene_.unseen(),
              "UPDATE tablegc.sightings SET first_seen = first_seen - interval '30d', idle_since = "
              "idle_since - interval '30d'");

    // The last table gets no user. So the schema always has a table that only a full dump would
    // scan.
    std::vector<std::string> users(kTables);
    for (int i = 0; i < kTables - 1; ++i) {
      if (dice_.Percent(15)) Dump();
      const bool on_standby = standby && i == 0;
      if (dice_.Percent(40) && !on_standby) continue;
      const User user =
          on_standby ? User{"a read on a standby", kUsers.front().sql} : dice_.Pick(kUsers);
      users[i] = user.kind;
      const std::string sql = fmt::format(fmt::runtime(user.sql), i);
      scene_.Note(sql);
      MustExecute(
          {{PostgresProgram("psql"), "-X",
            on_standby ? standby->Conninfo("app", "model") : scene_.Conninfo("app"), "-c", sql}});
    }
    AwaitReports();
    Run();
    Check(users, /*all_provable=*/(!standby || named) && !(full_dumps_ && partial_dumps_));
  }

 private:
  void Run() { scene_.Daemonless({"do", "--config", config_, "run", "--yes"}); }

  void Dump() {
    const Words options =
        dice_.Pick<Words>({{}, {}, {"-N", "scratch"}, {"--exclude-table-data", "scratch.*"}});
    (options.empty() ? full_dumps_ : partial_dumps_) = true;
    Words arguments = {PostgresProgram("pg_dump"), "-d", scene_.Conninfo("postgres")};
    arguments.insert(arguments.end(), options.begin(), options.end());
    scene_.Note(options.empty() ? "a full dump" : "a dump with " + options.front());
    MustExecute({arguments});
  }

  void AwaitReports() {
    Eventually([&] {
      return scene_.unseen().Int(
                 "SELECT count(*) FROM pg_stat_activity WHERE application_name IN ('psql', "
                 "'pg_dump')") == 0;
    });
    // Before version 15, the counts arrive with a delay through the statistics collector. A
    // standby's sessions do not show in the query above. In both cases the test can only sleep.
    if (with_standby_ || scene_.unseen().Int("SHOW server_version_num") < 150000)
      std::this_thread::sleep_for(std::chrono::milliseconds(600));
  }

  void Check(const std::vector<std::string>& users, bool all_provable) {
    for (int i = 0; i < kTables; ++i) {
      const bool there = scene_.unseen().Int(fmt::format(
                             "SELECT count(*) FROM pg_attribute WHERE attname = 'c_{}'", i)) > 0;
      if (!there && !users[i].empty())
        throw Violation("tmp_{} was dropped in spite of {}", i, users[i]);
      if (there && users[i].empty() && all_provable)
        throw Violation("tmp_{} has no user, and did not go", i);
      if (!there || !users[i].empty())
        ++events_[there ? "a table stayed for " + users[i] : "an unused table went"];
    }
  }

  Scene& scene_;
  Dice dice_;
  UserEvents& events_;
  const bool with_standby_;
  TempDir files_;
  std::string config_;
  bool full_dumps_ = false;
  bool partial_dumps_ = false;
};

}  // namespace

std::optional<std::string> PlayUsers(const Stage& stage, uint64_t seed, UserEvents& events) {
  std::string transcript;
  Scene scene(stage, transcript);
  try {
    UserPlay(scene, seed, events).Execute();
  } catch (const std::exception& failure) {
    return scene.Report(seed, failure.what());
  }
  return std::nullopt;
}

}  // namespace tablegc::testing::model
