// Compares many small databases, on stock max_connections, with one database that has the same
// total number of tables. An unchecked script makes the same comparison.
//
//   bench_fleet [--databases 500] [--tables 200] [--shape 0] [--rounds 5]

#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "tests/bench/measure.h"
#include "tests/bench/usage.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

int64_t Occurrences(const std::string& text, const std::string& part) {
  int64_t count = 0;
  for (size_t at = 0; (at = text.find(part, at + 1)) != std::string::npos;) ++count;
  return count;
}

// The measurements for one row of the printed table. Each vector has one value for each time that
// the benchmark is repeated. `memory` is in MiB, and the others are in seconds.
struct Row {
  std::vector<double> start;
  std::vector<double> status;
  std::vector<double> run;
  std::vector<double> memory;
  std::vector<double> script;
};

// Measures one `tablegc run --yes` over all databases that match.
void Measure(Workbench& bench, const std::string& glob, int databases, int tables, Row& row) {
  testing::Service service(
      fmt::format("postgres: {}\ndatabases: '{}'\nmanaged_schemas: scratch\nsurvey_interval: 1h\n"
                  "rules: [{{name: t, tables: 't_*', older_than: 0s, action: drop}}]",
                  bench.server().Conninfo(), glob));
  const double start = Seconds([&] {
    if (!testing::Eventually(
            [&] { return Occurrences(service.log(), ": calibrated") == databases; },
            absl::Minutes(9))) {
      throw std::runtime_error(service.log());
    }
  });
  const double status = Seconds([&] { service.Ask({"status"}); });
  int dropped = 0;
  const double round = Seconds([&] {
    for (const std::string& count : service.Ask({"run", "--yes"}).Each("runs", "dropped_count"))
      dropped += std::stoi(count);
  });
  if (dropped != tables) throw std::runtime_error("tables were left");
  row.start.push_back(start);
  row.status.push_back(status);
  row.run.push_back(round);
  row.memory.push_back(Mebibytes(service.process().pid(), "VmHWM"));
  fmt::print(stderr, "  {} databases: {:.1f} s, {:.1f} MiB\n", databases, round, row.memory.back());
}

void MakeFleet(Workbench& bench, const Shape& shape, int databases, int each) {
  bench.server().CreateDatabase("model");
  bench.Fill(shape, each, "model");
  bench.Prepare([&] {
    testing::Sql admin = bench.server().Connect("postgres");
    for (int i = 0; i < databases; ++i)
      admin(fmt::format("CREATE DATABASE tenant_{} TEMPLATE model OWNER app", i));
  });
}

// Measures unchecked scripts on a server of their own. The fleet's script works in six databases at
// a time, and drops the tables of each in one transaction.
void MeasureScripts(const Shape& shape, int databases, int each, Row& alone, Row& fleet) {
  Workbench bench("1GB", {});
  bench.Fill(shape, databases * each);
  alone.script.push_back(absl::ToDoubleSeconds(bench.Drop(Floor(shape, 3), databases * each)));
  MakeFleet(bench, shape, databases, each);
  std::atomic<int> next = 0;
  fleet.script.push_back(Seconds([&] {
    InParallel(6, [&](int) {
      for (int i = 0; (i = next++) < databases;)
        bench.Drop(Floor(shape, 1), each, fmt::format("tenant_{}", i));
    });
  }));
  fmt::print(stderr, "  scripts: {:.1f} s, {:.1f} s\n", alone.script.back(), fleet.script.back());
}

void Compare(const Shape& shape, int databases, int each, int rounds) {
  Row alone;
  Row fleet;
  for (int round = 0; round < rounds; ++round) {
    MeasureScripts(shape, databases, each, alone, fleet);
    Workbench bench("1GB", {});
    bench.Fill(shape, databases * each);
    Measure(bench, "app", 1, databases * each, alone);
    MakeFleet(bench, shape, databases, each);
    Measure(bench, "tenant_*", databases, databases * each, fleet);
  }
  fmt::print(
      "| databases | first surveys, s | status, s | run, s | peak, MiB | script, s |\n"
      "|--:|--:|--:|--:|--:|--:|\n");
  for (const auto& [count, row] : {std::pair(1, alone), std::pair(databases, fleet)}) {
    fmt::print("| {} | {:.1f} | {:.2f} | {:.1f} | {:.0f} | {:.1f} |\n", count, Median(row.start),
               Median(row.status), Median(row.run), Median(row.memory), Median(row.script));
  }
  fmt::print("\nThe fleet takes {:.2f} times as long.\n", Median(fleet.run) / Median(alone.run));
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] {
    const int databases = std::stoi(Option(argc, argv, "databases", "500"));
    const int each = std::stoi(Option(argc, argv, "tables", "200"));
    const Shape& shape = Shapes().at(std::stoi(Option(argc, argv, "shape", "0")));
    Compare(shape, databases, each, std::stoi(Option(argc, argv, "rounds", "5")));
  });
}
