// How time and memory grow with the partitions of one tree, and what the readers of a live table
// notice when a large tree that refers to it goes into quarantine and returns.
//
//   bench_trees [--rounds 3] [--rows 10000000]

#include <stdexcept>
#include <thread>

#include "fmt/format.h"
#include "tests/bench/measure.h"
#include "tests/bench/usage.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

using testing::PostgresServer;
using testing::Service;
using testing::Sql;

// A server with stock lock settings, and the tree scratch.t with a key on each partition.
class Tree {
 public:
  Tree(int partitions, int rows_each) : tables_(partitions + 1) {
    Sql app = server_.Connect();
    app("CREATE TABLE scratch.t (id int PRIMARY KEY, account int) PARTITION BY RANGE (id)");
    app.Repeat(0, partitions - 1,
               fmt::format("CREATE TABLE scratch.part_# PARTITION OF scratch.t"
                           " FOR VALUES FROM (# * {0}) TO (# * {0} + {0});"
                           "INSERT INTO scratch.part_# SELECT i, i - i / 1000 * 1000"
                           " FROM generate_series(# * {0}, # * {0} + {0} - 1) i",
                           rows_each));
  }

  PostgresServer& server() { return server_; }
  double PeakMebibytes() { return Mebibytes(service_->process().pid(), "VmHWM"); }

  void Serve(const std::string& action) {
    Sql admin = server_.Connect("postgres");
    admin("VACUUM ANALYZE pg_class, pg_depend, pg_inherits");
    admin("CHECKPOINT");
    server_.Set("fsync", "on");
    const bool first = !service_;
    service_.emplace(fmt::format(
        "postgres: {}\nmanaged_schemas: [scratch]\nsurvey_interval: 1h\n"
        "limits: {{vacuum_after_tables: 1000000}}\n"
        "rules: [{{name: t, tables: t, take_along: partitions, older_than: 0s, action: {}}}]",
        server_.Conninfo(), action));
    if (first) service_->AwaitCalibration();
    AwaitSurvey(0);
  }

  // Each of these steps returns the seconds that it took.
  double Run(const std::string& count) {
    const double surveyed = LastSurvey();
    const double seconds = Expect({"run", "--yes"}, "runs.0." + count);
    AwaitSurvey(surveyed);
    return seconds;
  }
  double Restore() {
    const double seconds = Expect({"restore", "scratch.t"}, "table_count");
    service_->Ask({"unhold", "scratch.t"});
    return seconds;
  }

 private:
  double LastSurvey() const { return service_->Metric("tablegc_last_survey_timestamp_seconds"); }
  void AwaitSurvey(double after) const {
    testing::Eventually([&] { return LastSurvey() > after; });
  }

  double Expect(const Service::Arguments& command, const std::string& count) {
    std::string out;
    testing::Command json = service_->CliCommand(command);
    json.arguments.emplace_back("--json");
    const double seconds = Seconds([&] { out = testing::Process(json).Wait(absl::Hours(1)).out; });
    if (testing::Json(out).Text(count) != std::to_string(tables_)) {
      throw std::runtime_error("tables were left: " + out.substr(0, 2000));
    }
    return seconds;
  }

  const int tables_;
  PostgresServer server_{"shared_buffers = 1GB\nmax_wal_size = 8GB\ncheckpoint_timeout = 1h"};
  std::optional<Service> service_;
};

void Growth(int rounds) {
  fmt::print(
      "\nMicroseconds a partition, as medians of {} rounds:\n\n"
      "| partitions | quarantine | restore | drop | service's peak, MiB |\n|--:|--:|--:|--:|--:|\n",
      rounds);
  for (const int partitions : {2'500, 5'000, 10'000}) {
    std::vector<double> quarantine;
    std::vector<double> restore;
    std::vector<double> drop;
    std::vector<double> memory;
    for (int round = 0; round < rounds; ++round) {
      Tree tree(partitions, 10);
      tree.Serve("quarantine");
      quarantine.push_back(tree.Run("quarantined_count"));
      restore.push_back(tree.Restore());
      memory.push_back(tree.PeakMebibytes());
      tree.Serve("drop");
      drop.push_back(tree.Run("dropped_count"));
      memory.back() = std::max(memory.back(), tree.PeakMebibytes());
    }
    const double scale = 1e6 / partitions;
    fmt::print("| {} | {:.0f} | {:.0f} | {:.0f} | {:.0f} |\n", partitions,
               Median(quarantine) * scale, Median(restore) * scale, Median(drop) * scale,
               Median(memory));
  }
}

// Returns the longest time, in milliseconds, that a read of `accounts` takes while `meanwhile`
// runs.
double WorstRead(const PostgresServer& server, const std::function<void()>& meanwhile) {
  double worst = 0;
  {
    const std::jthread reader([&](const std::stop_token& stop) {
      Sql sql = server.Connect();
      sql("TABLE accounts LIMIT 1");
      while (!stop.stop_requested()) {
        worst = std::max(worst, Seconds([&] { sql("TABLE accounts LIMIT 1"); }));
        absl::SleepFor(absl::Milliseconds(1));
      }
    });
    absl::SleepFor(absl::Milliseconds(200));
    meanwhile();
  }
  return worst * 1e3;
}

void ForeignKey(int rows) {
  constexpr int kPartitions = 10;
  Tree tree(kPartitions, rows / kPartitions);
  tree.server().Connect()(
      "CREATE TABLE accounts (id int PRIMARY KEY);"
      "INSERT INTO accounts SELECT generate_series(0, 999);"
      "ALTER TABLE scratch.t ADD FOREIGN KEY (account) REFERENCES accounts");
  tree.Serve("quarantine");
  const double going = WorstRead(tree.server(), [&] { tree.Run("quarantined_count"); });
  const double returning = WorstRead(tree.server(), [&] { tree.Restore(); });
  fmt::print(
      "\nA tree of {} rows refers to a live table. Its slowest read takes {:.1f} ms during the "
      "quarantine, and {:.1f} ms during the restore.\n",
      rows, going, returning);
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] {
    Growth(std::stoi(Option(argc, argv, "rounds", "3")));
    ForeignKey(std::stoi(Option(argc, argv, "rows", "10000000")));
  });
}
