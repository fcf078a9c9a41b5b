// Measures how collection affects an application in three cases: beside a long report, on a parent
// that loses many partitions, and when the application uses the server's full capacity.
//
//   bench_live [--part report|parent|throughput] [--rounds 5]

#include <algorithm>
#include <map>
#include <sstream>
#include <thread>

#include "absl/time/clock.h"
#include "fmt/format.h"
#include "tests/bench/application.h"
#include "tests/bench/measure.h"
#include "tests/bench/partitions.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

using testing::Sql;

constexpr int kReferencing = 500;
constexpr int kUnrelated = 2000;
constexpr absl::Duration kReport = absl::Seconds(5);
constexpr const char* kGarbage =
    "SELECT oid::regclass FROM pg_class WHERE relname LIKE 't\\_%' AND relkind = 'r' ORDER BY oid";

constexpr int kRate = 200;
constexpr const char* kUpdate =
    "\\set id random(1, 1000)\nUPDATE accounts SET balance = balance + 1 WHERE id = :id;\n";
const std::string kInsertAndUpdate =
    std::string("INSERT INTO scratch.t VALUES (now(), 'x');\n") + kUpdate;

// The longest that a write waited for a table's lock, by the server's log.
double WorstLockWait(const std::string& log) {
  double worst_ms = 0;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const size_t at = line.find("acquired RowExclusiveLock on relation");
    if (at == std::string::npos) continue;
    worst_ms = std::max(worst_ms, std::stod(line.substr(line.find(" after ", at) + 7)));
  }
  return worst_ms;
}

void CreateGarbage(Workbench& bench) {
  Sql app = bench.server().Connect();
  for (const std::string& left : app.Column(kGarbage)) app("DROP TABLE " + left);
  CreatePartitionSet(bench, 1000);
  bench.Prepare([&] {
    app.Repeat(1, kReferencing, "CREATE TABLE scratch.t_ref_# (a int REFERENCES accounts)");
    app.Repeat(1, kUnrelated, "CREATE TABLE scratch.t_free_# (a int)");
  });
}

void Play(Workbench& bench, const std::string& name, const std::function<std::string()>& collect) {
  Sql watcher = bench.server().Connect();
  Sql report = bench.server().Connect();
  const size_t logged = bench.server().log().size();
  Application application(bench.server().Conninfo("app"), kInsertAndUpdate, kRate);
  absl::SleepFor(absl::Seconds(1));
  report("BEGIN; SELECT count(*) FROM accounts; LOCK ONLY scratch.t IN ACCESS SHARE MODE");
  const absl::Time started = absl::Now();
  int64_t unrelated_left = 0;
  std::jthread reporting([&] {
    absl::SleepFor(kReport);
    unrelated_left = watcher.Int("SELECT count(*) FROM pg_class WHERE relname LIKE 't\\_free%'");
    report("COMMIT");
  });
  const std::string failure = collect();
  const absl::Duration time = absl::Now() - started;
  reporting.join();
  const Application::Experience experience = application.Stop();
  fmt::print("| {} | {:.0f} ms | {:.0f} ms | {} | {} | {} | {:.1f} s{} |\n", name,
             experience.worst_ms, WorstLockWait(bench.server().log().substr(logged)),
             experience.errors, unrelated_left, watcher.Column(kGarbage).size(),
             absl::ToDoubleSeconds(time), failure.empty() ? "" : ", then " + failure);
}

std::string DropInGroups(Workbench& bench, size_t size) {
  Sql sql = bench.server().Connect();
  const std::vector<std::string> tables = sql.Column(kGarbage);
  std::string statements;
  for (size_t i = 1; i <= tables.size(); ++i) {
    statements += "DROP TABLE " + tables[i - 1] + ";";
    if (i % size != 0 && i != tables.size()) continue;
    if (!sql.Try(std::exchange(statements, "")).ok()) return "an error";
  }
  return "";
}

// pgbench inserts into a live partitioned table and updates a live foreign-key target, while a
// report holds both for five seconds and the garbage is dropped.
void BesideAReport(Workbench& bench) {
  fmt::print(
      "\n| collector | worst latency | worst wait for a lock | application errors | unrelated "
      "tables left when the report ends | tables left | time |\n|---|--:|--:|--:|--:|--:|--:|\n");
  const std::vector<std::pair<std::string, std::function<std::string()>>> collectors = {
      {"none", [] { return ""; }},
      {"tablegc",
       [&] {
         return bench.service(Contender::kDefault).Cli({"run", "--yes"}).status == 0 ? ""
                                                                                     : "an error";
       }},
      {"one at a time", [&] { return DropInGroups(bench, 1); }},
      {"groups of 100", [&] { return DropInGroups(bench, 100); }},
      {"pg_partman (partitions only)",
       [&] {
         return bench.server().Connect("postgres").Try(kPartmanRetention).ok() ? "" : "an error";
       }},
  };
  for (const auto& [name, collect] : collectors) {
    // The first contender leaves all the garbage in place for tablegc.
    if (name != "tablegc") CreateGarbage(bench);
    Play(bench, name, collect);
  }
  DropInGroups(bench, 100);
}

void OnABusyParent(Workbench& bench, int rounds) {
  constexpr int kPartitions = 1500;
  std::map<std::string, std::vector<double>> seconds;
  std::map<std::string, std::vector<double>> errors;
  std::map<std::string, double> worst_wait;
  for (int round = 0; round < rounds; ++round) {
    for (const std::string prefix : {"t_", "q_"}) {
      CreatePartitionSet(bench, kPartitions, prefix);
      const size_t logged = bench.server().log().size();
      Application application(bench.server().Conninfo("app"), kInsertAndUpdate, kRate);
      const Workbench::Collected run = bench.Collect(Contender::kDefault, kPartitions);
      if (application.Stop().errors > 0) throw std::runtime_error("the application has failed");
      seconds[prefix].push_back(absl::ToDoubleSeconds(run.time));
      errors[prefix].push_back(run.prediction_error);
      worst_wait[prefix] =
          std::max(worst_wait[prefix], WorstLockWait(bench.server().log().substr(logged)));
    }
  }
  fmt::print(
      "\n| {} partitions | time | error of the plan | worst wait for a lock |\n|---|--:|--:|--:|\n",
      kPartitions);
  for (const auto& [prefix, action] : {std::pair("t_", "drop"), std::pair("q_", "quarantine")}) {
    fmt::print("| {} | {:.1f} s | {:.0f}% | {:.0f} ms |\n", action, Median(seconds[prefix]),
               Median(errors[prefix]) * 100, worst_wait[prefix]);
  }
}

// pgbench runs as fast as it can while typical tables are dropped. Its rate drifts even when it has
// the server to itself, so the baseline is measured both before and after the run.
void AtFullThroughput(Workbench& bench, int rounds) {
  constexpr int kTables = 3000;
  constexpr absl::Duration kBaseline = absl::Seconds(5);
  const std::vector<std::pair<std::string, Contender>> contenders = {
      {"tablegc", Contender::kDefault}, {"tablegc, 3 connections", Contender::kThreeConnections}};
  std::map<std::string, std::vector<double>> seconds;
  std::map<std::string, std::vector<double>> lost;
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [name, contender] : contenders) {
      bench.Fill(Shapes().at(1), kTables);
      Application application(bench.server().Conninfo("app"), kUpdate);
      absl::SleepFor(kBaseline + absl::Seconds(1));
      const absl::Time started = absl::Now();
      const absl::Duration time = bench.Collect(contender, kTables).time;
      const absl::Time ended = absl::Now();
      absl::SleepFor(kBaseline);
      const auto rate = [&](absl::Time from, absl::Duration span) {
        return application.Stop(from, from + span).transactions / absl::ToDoubleSeconds(span);
      };
      seconds[name].push_back(absl::ToDoubleSeconds(time));
      const double baseline = (rate(started - kBaseline, kBaseline) + rate(ended, kBaseline)) / 2;
      lost[name].push_back(1 - rate(started, time) / baseline);
      fmt::print(stderr, "  {}: {:.1f} s, {:.0f}% of {:.0f} a second\n", name, seconds[name].back(),
                 lost[name].back() * 100, baseline);
    }
  }
  fmt::print(
      "\n| collector | time | throughput lost meanwhile | worst round |\n|---|--:|--:|--:|\n");
  for (const auto& [name, contender] : contenders) {
    fmt::print("| {} | {:.1f} s | {:.0f}% | {:.0f}% |\n", name, Median(seconds[name]),
               Median(lost[name]) * 100, std::ranges::max(lost[name]) * 100);
  }
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] {
    const std::string only = Option(argc, argv, "part", "");
    const int rounds = std::stoi(Option(argc, argv, "rounds", "5"));
    Workbench bench("10GB", {Contender::kDefault, Contender::kThreeConnections});
    bench.server().Connect("postgres")(
        "ALTER ROLE app SET log_lock_waits = on; ALTER ROLE app SET deadlock_timeout = '5ms'");
    bench.server().Connect()(
        "CREATE TABLE accounts (id int PRIMARY KEY, balance int);"
        "INSERT INTO accounts SELECT generate_series(1, 1000), 0");
    if (only.empty() || only == "throughput") AtFullThroughput(bench, rounds);
    if (only.empty() || only == "report") BesideAReport(bench);
    if (only.empty() || only == "parent") OnABusyParent(bench, rounds);
  });
}
