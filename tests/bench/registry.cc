// Measures a registry of a million rows with a growing number of tables, and compares archiving
// with a single pg_dump.
//
//   bench_registry [--tables 100000]

#include "absl/time/clock.h"
#include "fmt/format.h"
#include "tests/bench/measure.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

using testing::Sql;

constexpr int kArchived = 10'000;

double MicrosecondsEach(Workbench& bench, int tables, const std::string& prefix) {
  bench.Fill(Shapes().front(), tables, "app", prefix);
  return absl::ToDoubleMicroseconds(bench.Collect(Contender::kDefault, tables).time) / tables;
}

void Registry(Workbench& bench, int most) {
  bench.server().Connect()(
      "CREATE TABLE public.registry AS SELECT 'r_live_' || generate_series(1, 1000000) AS name;"
      R"(CREATE INDEX ON public.registry ((reverse(split_part(reverse(replace(lower(name COLLATE "C"), '"', '')), '.', 1))::name));)"
      "ANALYZE public.registry; CREATE TABLE "
      "scratch.r_live_1 ()");
  fmt::print("Without a registry, {} tables: {:.0f} us each.\n", most / 4,
             MicrosecondsEach(bench, most / 4, "t_"));
  for (const int tables : {most / 4, most}) {
    fmt::print("With one, {} tables: {:.0f} us each.\n", tables,
               MicrosecondsEach(bench, tables, "r_"));
  }
}

// Tables of the same shape share the rehearsal of their restore.
void Archives(Workbench& bench, const testing::TempDir& shelf, const std::string& more) {
  Sql admin = bench.server().Connect("postgres");
  const int64_t last = admin.Int("SELECT coalesce(max(id), 0) FROM tablegc.archives");
  const std::string create = fmt::format(
      "CREATE TABLE @ (id int PRIMARY KEY {}); INSERT INTO @ SELECT generate_series(1, 10)", more);
  bench.Fill({"small", kArchived, {create}, 5}, kArchived, "app", "a_");
  // One dump needs a lock on every table at once, for which stock settings happen to have room.
  const double plain = Seconds([&] {
    testing::MustExecute(
        {{testing::PostgresProgram("pg_dump"), "--format=custom", "--schema=scratch", "--file",
          shelf / "plain", bench.server().Conninfo()}});
  });
  bench.service(Contender::kDefault).Ask({"run", "--yes"});
  const std::string proven =
      fmt::format("SELECT count(*) FROM tablegc.archived WHERE proven AND archive > {}", last);
  const double own = Seconds([&] {
    while (admin.Int(proven) < kArchived) {
      if (bench.service(Contender::kDefault).Metric("tablegc_archive_failing") != 0)
        throw std::runtime_error(bench.service(Contender::kDefault).log());
      absl::SleepFor(absl::Milliseconds(200));
    }
  });
  fmt::print(
      "{} small tables {}: one pg_dump {:.1f} s; {} proven archives {:.1f} s, {:.2f} times that.\n",
      kArchived, more, plain, admin.Int("SELECT max(id) FROM tablegc.archives") - last, own,
      own / plain);
  bench.Collect(Contender::kDefault, kArchived);
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] {
    const tablegc::testing::TempDir shelf;
    Workbench bench(
        "4GB", {Contender::kDefault},
        fmt::format(
            ", {{name: r, tables: 'r_*', unless_in: SELECT name FROM registry, action: drop}}"
            ", {{name: a, tables: 'a_*', older_than: 0s, action: drop, archive_to: '{}'}}",
            shelf.path()));
    Registry(bench, std::stoi(Option(argc, argv, "tables", "100000")));
    bench.server().Connect()("CREATE TYPE public.mood AS ENUM ('ok')");
    for (const char* more : {"CHECK (id > 0)", ", mood public.mood"}) Archives(bench, shelf, more);
  });
}
