// Compares many small databases, on stock max_connections, with one database that has the same
// total number of tables.
//
//   bench_fleet [--databases 500] [--tables 200] [--shape 0]

#include <unistd.h>

#include <algorithm>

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

// Returns the seconds of one `tablegc run --yes` over all databases that match.
double Round(Workbench& bench, const std::string& glob, int databases, int tables) {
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
  const int64_t series = Occurrences(service.Scrape(), "database=\"") / databases;
  fmt::print("| {} | {:.1f} | {:.2f} | {:.1f} | {:.0f} | {} |\n", databases, start, status, round,
             Mebibytes(service.process().pid(), "VmHWM"), series);
  return round;
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] {
    const int databases = std::stoi(Option(argc, argv, "databases", "500"));
    const int each = std::stoi(Option(argc, argv, "tables", "200"));
    const Shape& shape = Shapes().at(std::stoi(Option(argc, argv, "shape", "0")));
    Workbench bench("1GB", {});
    fmt::print(
        "| databases | first surveys, s | status, s | round, s | peak, MiB | series each "
        "|\n|--:|--:|--:|--:|--:|--:|\n");
    bench.Fill(shape, databases * each);
    const double alone = Round(bench, "app", 1, databases * each);

    bench.server().CreateDatabase("model");
    bench.Fill(shape, each, "model");
    bench.Prepare([&] {
      tablegc::testing::Sql admin = bench.server().Connect("postgres");
      for (int i = 0; i < databases; ++i) {
        admin(fmt::format("CREATE DATABASE tenant_{} TEMPLATE model OWNER app", i));
      }
    });
    fmt::print("\nThe fleet takes {:.2f} times as long.\n",
               Round(bench, "tenant_*", databases, databases * each) / alone);
  });
}
