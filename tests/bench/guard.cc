// What the guard adds to tablegc's own batches.
//
//   bench_guard [--rounds 9]

#include <span>

#include "fmt/format.h"
#include "tests/bench/measure.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

double TimeRun(Workbench& bench, const Shape& shape, bool guarded) {
  testing::MustExecute({{testing::Tablegc(), "guard", guarded ? "on" : "off", "--postgres",
                         bench.server().Conninfo("postgres")}});
  bench.Fill(shape, shape.tables);
  return absl::ToDoubleSeconds(bench.Collect(Contender::kDefault, shape.tables).time);
}

// The two runs of a round swap places in the next round, since the server slows down as its
// catalogs fill.
void Compare(int rounds) {
  Workbench bench("10GB", {Contender::kDefault});
  for (const Shape& shape : std::span(Shapes()).first(2)) {
    std::vector<double> without;
    std::vector<double> with;
    for (int run = 0; run < 2 * rounds; ++run) {
      const bool guarded = run % 4 == 1 || run % 4 == 2;
      (guarded ? with : without).push_back(TimeRun(bench, shape, guarded));
    }
    fmt::print("{}: {} tables take {:.2f} s, and {:.2f} s with the guard, {:.2f} times that.\n",
               shape.name, shape.tables, Median(without), Median(with),
               Median(with) / Median(without));
  }
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] { Compare(std::stoi(Option(argc, argv, "rounds", "9"))); });
}
