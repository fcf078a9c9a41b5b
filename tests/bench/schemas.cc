// Compares collecting many small schemas with DROP SCHEMA CASCADE, and collecting one large schema
// with collecting its tables separately.
//
//   bench_schemas [--rounds 5] [--tables 20000]

#include <map>

#include "absl/time/clock.h"
#include "fmt/format.h"
#include "tests/bench/application.h"
#include "tests/bench/measure.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

using testing::Sql;
using Samples = std::map<std::string, std::vector<double>>;

constexpr int kSchemas = 1000;
constexpr int kTablesEach = 10;
constexpr int kViewsEach = 5;

const Shape& Typical() { return Shapes().at(1); }

// tablegc reads the rows of a schema's small tables before it drops them.
Shape WithARow() {
  Shape shape = Typical();
  shape.name += " (with a row)";
  shape.variants.front() += "; INSERT INTO @ DEFAULT VALUES";
  return shape;
}

double Collect(Workbench& bench, int tables) {
  return absl::ToDoubleSeconds(bench.Collect(Contender::kDefault, tables).time);
}

void FillSmallSchemas(Workbench& bench) {
  std::string script = "CREATE SCHEMA whole_t_#";
  for (int i = 1; i <= kTablesEach; ++i) {
    script += fmt::format(
        " CREATE TABLE t{} (id bigserial PRIMARY KEY, note text, at timestamptz DEFAULT now())", i);
  }
  for (int i = 1; i <= kViewsEach; ++i) script += fmt::format(" CREATE VIEW v{0} AS TABLE t{0}", i);
  bench.Prepare([&] {
    Sql app = bench.server().Connect();
    for (int schema = 1; schema <= kSchemas; ++schema) app.Repeat(schema, schema, script);
  });
}

void ManySmall(Workbench& bench, int rounds) {
  Samples samples;
  for (int round = 0; round < rounds; ++round) {
    FillSmallSchemas(bench);
    Sql app = bench.server().Connect();
    samples["cascade"].push_back(Seconds([&] {
      for (int schema = 1; schema <= kSchemas; ++schema)
        app(fmt::format("DROP SCHEMA whole_t_{} CASCADE", schema));
    }));
    FillSmallSchemas(bench);
    samples["tablegc"].push_back(Collect(bench, kSchemas * kTablesEach));
  }
  const double cascade = Median(samples["cascade"]);
  const double own = Median(samples["tablegc"]);
  fmt::print(
      "{} schemas of {} typical tables and {} views: DROP SCHEMA CASCADE {:.1f} s, tablegc {:.1f} "
      "s, {:.2f}x.\n",
      kSchemas, kTablesEach, kViewsEach, cascade, own, cascade / own);
}

// Creates the tables in `scratch`, and then renames that schema to `name`.
void FillLargeSchema(Workbench& bench, const Shape& shape, int tables, const std::string& name) {
  bench.Fill(shape, tables);
  bench.server().Connect()(
      fmt::format("ALTER SCHEMA scratch RENAME TO {}; CREATE SCHEMA scratch", name));
}

// This application takes locks of its own, so it would get errors if the lock table were full.
Application Bystander(Workbench& bench) {
  return {bench.server().Conninfo("app"), "SELECT count(*) FROM public.busy;\n", 100};
}

void OneLarge(Workbench& bench, const Shape& shape, int rounds, int tables) {
  Samples samples;
  int errors = 0;
  const auto collect = [&](const std::string& name) {
    Application bystander = Bystander(bench);
    samples[name].push_back(Collect(bench, tables));
    errors += bystander.Stop().errors;
  };
  for (int round = 0; round < rounds; ++round) {
    bench.Fill(shape, tables);
    collect("loose");
    FillLargeSchema(bench, shape, tables, "whole_t_1");
    collect("whole");
  }
  const double loose = Median(samples["loose"]);
  const double whole = Median(samples["whole"]);
  fmt::print(
      "{} {} tables: loose {:.1f} s, as one schema {:.1f} s, {:.2f} times that. Errors for a "
      "bystander: {}.\n",
      tables, shape.name, loose, whole, whole / loose, errors);
}

void ThereAndBack(Workbench& bench, int tables) {
  FillLargeSchema(bench, Typical(), tables, "whole_q_1");
  Sql admin = bench.server().Connect("postgres");
  admin("ALTER TABLE whole_q_1.t_1 ADD FOREIGN KEY (id) REFERENCES public.busy_1");
  Application bystander = Bystander(bench);
  const absl::Time started = absl::Now();
  const double there = Collect(bench, tables);
  const double back = Seconds(
      [&] { bench.service(Contender::kDefault).Ask({"restore", "--whole-schema", "whole_q_1"}); });
  const Application::Experience seen = bystander.Stop(started, absl::Now());
  fmt::print(
      "Its quarantine takes {:.1f} s and its restore {:.1f} s. The worst transaction on a table "
      "that it "
      "refers to takes {:.0f} ms, with {} errors.\n",
      there, back, seen.worst_ms, seen.errors);
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] {
    const int rounds = std::stoi(Option(argc, argv, "rounds", "5"));
    const int tables = std::stoi(Option(argc, argv, "tables", "20000"));
    Workbench bench("10GB", {Contender::kDefault},
                    ", {name: t, whole_schemas: 'whole_t_*', older_than: 0s, action: drop}"
                    ", {name: q, whole_schemas: 'whole_q_*', older_than: 0s, action: quarantine}");
    tablegc::testing::Sql app = bench.server().Connect();
    app("CREATE TABLE public.busy (id bigint PRIMARY KEY) PARTITION BY LIST (id)");
    app.Repeat(1, 20, "CREATE TABLE public.busy_# PARTITION OF public.busy FOR VALUES IN (#)");
    ManySmall(bench, rounds);
    OneLarge(bench, Typical(), rounds, tables);
    OneLarge(bench, WithARow(), rounds, tables / 4);
    ThereAndBack(bench, tables);
  });
}
