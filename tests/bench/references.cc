// What the search of 5,000 function bodies adds to a plan of 100,000 tables.
//
//   bench_references [--tables 100000]

#include "absl/time/clock.h"
#include "fmt/format.h"
#include "tests/bench/measure.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

constexpr int kFunctions = 5000;
constexpr int kRounds = 5;

// Each function has about 1 kB of PL/pgSQL, and one function in fifty names a table that is due.
void CreateFunctions(Workbench& bench) {
  std::string statements;
  for (int line = 0; line < 10; ++line) {
    statements += fmt::format(
        "UPDATE live.orders_{0} SET total = total + 1, note = ''call #'' WHERE customer_id = #; -- "
        "Step {0}.\n",
        line);
  }
  bench.Prepare([&] {
    bench.server().Connect().Repeat(
        1, kFunctions,
        fmt::format("CREATE FUNCTION public.f_#() RETURNS void LANGUAGE plpgsql AS 'BEGIN {} "
                    "DELETE FROM t_#000; END'",
                    statements));
  });
}

// A sweep's preview is a new process each time, so it has to search every body.
double Preview(Workbench& bench, bool search) {
  testing::Command sweep = {{testing::Tablegcd(), "sweep", "--postgres", bench.server().Conninfo(),
                             "--schema", "scratch", "--match", "t_*", "--older-than", "0s"}};
  if (!search) sweep.arguments.emplace_back("--allow-references");
  return Seconds([&] { testing::MustExecute(sweep); });
}

void Compare(int tables) {
  Workbench bench("1GB", {});
  bench.Fill(Shapes().front(), tables);
  CreateFunctions(bench);
  std::vector<double> without;
  std::vector<double> with;
  for (int round = 0; round < kRounds; ++round) {
    without.push_back(Preview(bench, false));
    with.push_back(Preview(bench, true));
  }
  fmt::print(
      "{} tables: a plan takes {:.2f} s, and {:.2f} s with the search of {} functions, {:.2f} "
      "times that.\n",
      tables, Median(without), Median(with), kFunctions, Median(with) / Median(without));
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] { Compare(std::stoi(Option(argc, argv, "tables", "100000"))); });
}
