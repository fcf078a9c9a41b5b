// tablegc against other ways of dropping tables, at 10 GB of shared buffers.
//
//   bench_drop [--shape NAME] [--rounds 5] [--chart FILE.svg]

#include <algorithm>
#include <fstream>
#include <map>

#include "absl/time/clock.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "tests/bench/measure.h"
#include "tests/bench/partitions.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

// Dropping tables one at a time is measured on a sample of this size.
constexpr int kSingles = 150;
constexpr int kPartitions = 1000;

using Samples = std::map<std::string, std::vector<double>>;
using Medians = std::map<std::string, double>;

double Micros(absl::Duration time, int tables) { return absl::ToDoubleMicroseconds(time) / tables; }

Medians Measure(Workbench& bench, const Shape& shape, int rounds) {
  const int n = shape.tables;
  Samples samples;
  std::vector<std::function<void()>> methods;
  const auto by_script = [&](const std::string& name, Workbench::Script script, int tables) {
    methods.emplace_back([&, name, script, tables] {
      bench.Fill(shape, tables);
      samples[name].push_back(Micros(bench.Drop(script, tables), tables));
    });
  };
  by_script("single", {1}, kSingles);
  by_script("hundred", {100}, n);
  by_script("floor 2", Floor(shape, 2), n);
  by_script("floor 3", Floor(shape, 3), n);
  by_script("floor 6", Floor(shape, 6), n);
  by_script("floor, all locks", Floor(shape, 3, 0.95), n);
  methods.emplace_back([&] {
    bench.Fill(shape, n);
    const Workbench::Collected collected = bench.Collect(Contender::kDefault, n);
    samples["default"].push_back(Micros(collected.time, n));
    samples["batches"].push_back(Micros(collected.batches, n));
    samples["default error"].push_back(collected.prediction_error);
  });
  for (int round = 0; round < rounds; ++round) {
    for (const std::function<void()>& method : methods) method();
    std::ranges::reverse(methods);
  }

  Medians result;
  for (const auto& [name, values] : samples) {
    fmt::print(stderr, "  {}: {:.3g}\n", name, fmt::join(values, " "));
    result[name] = Median(values);
  }
  result["floor"] = std::min(
      {result["floor 2"], result["floor 3"], result["floor 6"], result["floor, all locks"]});
  return result;
}

void PrintTables(std::vector<std::pair<Shape, Medians>>& results) {
  fmt::print(
      "\nMicroseconds a table:\n\n| shape | tables | one at a time | groups of 100 | floor, 2 | "
      "floor, 3 | floor, 6 | floor, all locks | tablegc | over the floor | without the plan | "
      "error of the plan |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  for (auto& [shape, m] : results) {
    fmt::print(
        "| {} | {} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {:.2f} | "
        "{:.2f} | "
        "{:.0f}% |\n",
        shape.name, shape.tables, m["single"], m["hundred"], m["floor 2"], m["floor 3"],
        m["floor 6"], m["floor, all locks"], m["default"], m["default"] / m["floor"],
        m["batches"] / m["floor"], m["default error"] * 100);
  }
}

// Draws a bar chart of the tables dropped per second.
std::string Chart(std::vector<std::pair<Shape, Medians>>& results) {
  const std::vector<std::pair<std::string, std::string>> bars = {
      {"single", "one at a time"},
      {"hundred", "groups of 100"},
      {"floor", "fastest unchecked script"},
      {"default", "tablegc"}};
  std::string body;
  int y = 10;
  for (auto& [shape, m] : results) {
    body += fmt::format(R"(<text x="10" y="{}" font-weight="bold">{}: tables a second</text>)"
                        "\n",
                        y += 20, shape.name);
    y += 6;
    const double fastest = std::min({m["hundred"], m["floor"], m["default"]});
    for (const auto& [key, label] : bars) {
      const double width = 380 * fastest / m[key];
      body += fmt::format(
          R"(<text x="20" y="{0}">{1}</text><rect x="180" y="{2}" width="{3:.0f}" height="14" fill="{4}"/>)"
          R"(<text x="{5:.0f}" y="{0}">{6:.0f}</text>)"
          "\n",
          y + 12, label, y, width, key == "default" ? "#2a6f97" : "#adb5bd", 186 + width,
          1e6 / m[key]);
      y += 18;
    }
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="620" height="{}" font-family="sans-serif" font-size="12">)"
      "\n"
      R"(<rect width="100%" height="100%" fill="white"/>)"
      "\n{}</svg>\n",
      y + 10, body);
}

void AgainstPartman(Workbench& bench, int rounds) {
  testing::Sql admin = bench.server().Connect("postgres");
  Samples samples;
  for (int round = 0; round < rounds; ++round) {
    CreatePartitionSet(bench, kPartitions);
    const absl::Time started = absl::Now();
    admin(kPartmanRetention);
    samples["partman"].push_back(Micros(absl::Now() - started, kPartitions));
    CreatePartitionSet(bench, kPartitions);
    samples["tablegc"].push_back(
        Micros(bench.Collect(Contender::kDefault, kPartitions).time, kPartitions));
  }
  fmt::print(
      "\n{} partitions of a live parent, in microseconds each: pg_partman's retention {:.0f}, "
      "tablegc "
      "{:.0f}.\n",
      kPartitions, Median(samples["partman"]), Median(samples["tablegc"]));
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] {
    const std::string only = Option(argc, argv, "shape", "");
    const int rounds = std::stoi(Option(argc, argv, "rounds", "5"));
    Workbench bench("10GB", {Contender::kDefault});
    std::vector<std::pair<Shape, Medians>> results;
    for (const Shape& shape : Shapes()) {
      if (!only.empty() && shape.name != only) continue;
      fmt::print(stderr, "Measuring: {}\n", shape.name);
      results.emplace_back(shape, Measure(bench, shape, rounds));
    }
    PrintTables(results);
    std::ofstream(Option(argc, argv, "chart", TABLEGC_CHART)) << Chart(results);
    if (only.empty() || only == "partitions") AgainstPartman(bench, rounds);
  });
}
