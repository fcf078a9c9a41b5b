// Jobs create, lease and release tables at a steady rate, and the service collects them on its
// timer. Once the retention has passed, neither its memory nor its tables should grow.
//
//   bench_churn [--minutes 60]

#include "absl/time/clock.h"
#include "client/lease.h"
#include "fmt/format.h"
#include "tests/bench/measure.h"
#include "tests/bench/usage.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

// Creates ten tables. Depending on `job`, they are leased to be dropped, leased to be quarantined,
// or left to the rule.
void RunJob(int job, testing::Sql& sql, const client::Client& client) {
  sql.Repeat(1, 10, fmt::format("CREATE TABLE scratch.t_{}_# (a int)", job));
  if (job % 3 == 0) return;
  client::Lease lease(client,
                      {.keep_for = job % 3 == 1 ? std::nullopt : std::optional(absl::Seconds(30))});
  std::vector<std::string> tables;
  for (int i = 1; i <= 10; ++i) tables.push_back(fmt::format("scratch.t_{}_{}", job, i));
  Must(lease.Add(tables));
  Must(lease.Release());
}

void Churn(int minutes) {
  const testing::PostgresServer server("autovacuum = on");
  testing::Service service(
      fmt::format("postgres: {}\nmanaged_schemas: [scratch]\ninterval: 10s\nledger_retention: 5m\n"
                  "rules: [{{name: all, tables: 't_*', older_than: 30s, action: drop}}]",
                  server.Conninfo()));
  service.AwaitCalibration();
  const client::Client client(service.address());
  testing::Sql app = server.Connect();
  testing::Sql admin = server.Connect("postgres");

  fmt::print(
      "\n| minute | tables dropped | service, MiB | rows in tablegc | kB in tablegc "
      "|\n|--:|--:|--:|--:|--:|\n");
  const absl::Time started = absl::Now();
  for (int second = 1; second <= minutes * 60; ++second) {
    RunJob(second, app, client);
    absl::SleepFor(started + absl::Seconds(second) - absl::Now());
    if (second % 300 != 0) continue;
    const std::string ours =
        " FROM pg_class WHERE relkind = 'r' AND relnamespace = 'tablegc'::regnamespace";
    int64_t rows = 0;
    for (const std::string& table :
         admin.Column("SELECT oid::regclass" + ours + " AND relname <> 'gate'")) {
      rows += admin.Int("SELECT count(*) FROM " + table);
    }
    fmt::print("| {} | {} | {:.1f} | {} | {} |\n", second / 60,
               service.Metric("tablegc_tables_dropped_total"),
               Mebibytes(service.process().pid(), "VmRSS"), rows,
               admin.Int("SELECT sum(pg_total_relation_size(oid))" + ours) / 1024);
  }
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] { Churn(std::stoi(Option(argc, argv, "minutes", "60"))); });
}
