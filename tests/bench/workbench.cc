#include "tests/bench/workbench.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <stdexcept>
#include <thread>

#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "fmt/format.h"

namespace tablegc::bench {
namespace {

using testing::Sql;

constexpr int kStockLockTable = 7808;
constexpr int kObjectsPerStatement = 150;
constexpr const char* kLastSurvey = "tablegc_last_survey_timestamp_seconds";

}  // namespace

void InParallel(int threads, const std::function<void(int)>& body) {
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (int i = 0; i < threads; ++i) running.emplace_back(body, i);
}

const std::vector<Shape>& Shapes() {
  static const std::string kBare = "CREATE TABLE @ (a int)";
  static const std::string kTypical =
      "CREATE TABLE @ (id bigserial PRIMARY KEY, note text, at timestamptz DEFAULT now())";
  static const std::string kIndexed =
      "CREATE TABLE @ (a int, b int, c int, d int); CREATE INDEX ON @ (a); CREATE INDEX ON @ (b);"
      "CREATE INDEX ON @ (c); CREATE INDEX ON @ (d); CREATE INDEX ON @ (a, b);"
      "CREATE INDEX ON @ (b, c); CREATE INDEX ON @ (c, d); CREATE INDEX ON @ (d, a)";
  static const std::string kWithData =
      kTypical + "; INSERT INTO @ (note) SELECT repeat('x', 1900) FROM generate_series(1, 100)";
  static const std::vector<Shape> kShapes = {
      {"bare", 10'000, {kBare}, 3},
      {"typical", 10'000, {kTypical}, 10},
      {"many indexes", 1500, {kIndexed}, 11},
      {"with data", 1500, {kWithData}, 10},
      {"mix", 2500, {kBare, kTypical, kBare, kIndexed, kBare, kTypical, kBare, kWithData}, 6.625},
  };
  return kShapes;
}

Workbench::Workbench(const std::string& shared_buffers, const std::vector<Contender>& contenders,
                     std::string more_rules)
    : more_rules_(std::move(more_rules)),
      server_("fsync = on\nmax_wal_size = 8GB\ncheckpoint_timeout = 1h\nshared_buffers = " +
              shared_buffers) {
  for (const Contender contender : contenders) {
    services_.try_emplace(contender, Config(contender));
    // The other contenders reuse the cost model that the first contender has calibrated.
    if (contender == contenders.front()) service(contender).AwaitCalibration();
  }
}

std::string Workbench::Config(Contender contender) const {
  return fmt::format(
      "postgres: {}\nmanaged_schemas: [scratch, 'whole_*']\nsurvey_interval: 1h\n"
      "rules: [{{name: drop, tables: 't_*', older_than: 0s, action: drop}},\n"
      "        {{name: keep, tables: 'q_*', older_than: 0s, action: quarantine}}{}]\n{}",
      server_.Conninfo(), more_rules_,
      contender == Contender::kThreeConnections ? "limits: {connections: 3}" : "");
}

void Workbench::Survey(Contender contender) {
  const double surveyed = service(contender).Metric(kLastSurvey);
  absl::SleepFor(absl::Seconds(1));  // The timestamp has whole seconds.
  service(contender).Reload(Config(contender));
  if (!testing::Eventually([&] { return service(contender).Metric(kLastSurvey) > surveyed; })) {
    throw std::runtime_error("it has not surveyed:\n" + service(contender).log());
  }
}

void Workbench::Prepare(const std::function<void()>& create, const std::string& database) {
  Sql admin = server_.Connect("postgres", database);
  server_.Set("fsync", "off");
  admin("VACUUM");
  admin("CHECKPOINT");
  create();
  admin("ANALYZE pg_class, pg_depend");
  admin("CHECKPOINT");
  sync();
  server_.Set("fsync", "on");
}

void Workbench::Fill(const Shape& shape, int tables, const std::string& database,
                     const std::string& prefix) {
  const auto create = [&](int half) {
    Sql sql = server_.Connect("app", database);
    std::string script;
    for (int i = 1; i <= tables; ++i) {
      if (i / 50 % 2 != half) continue;
      const std::string& variant = shape.variants[i % shape.variants.size()];
      script += absl::StrReplaceAll(variant, {{"@", fmt::format("scratch.{}{}", prefix, i)}}) + ";";
      if (i % 50 == 49 || i == tables) sql(std::exchange(script, ""));
    }
  };
  Prepare([&] { InParallel(2, create); }, database);
}

Workbench::Collected Workbench::Collect(Contender contender, int expected) {
  testing::Service& collector = service(contender);
  const double surveyed = collector.Metric(kLastSurvey);
  const absl::Time started = absl::Now();
  const testing::Json result = collector.Ask({"run", "--yes"});
  const absl::Duration time = absl::Now() - started;

  if (result.Int("runs.0.dropped_count") + result.Int("runs.0.quarantined_count") != expected) {
    throw std::runtime_error("tables were left");
  }
  testing::Eventually([&] { return collector.Metric(kLastSurvey) > surveyed; });
  const double actual = result.Seconds("runs.0.actual_duration");
  return {time, absl::Seconds(actual),
          std::abs(result.Seconds("runs.0.predicted_duration") - actual) / actual};
}

absl::Duration Workbench::Drop(const Script& script, int tables, const std::string& database) {
  std::atomic<int> next = 1;
  const absl::Time started = absl::Now();
  InParallel(script.connections, [&](int) {
    Sql sql = server_.Connect("app", database);
    for (int from = 0; (from = next.fetch_add(script.per_transaction)) <= tables;) {
      std::string statements = "BEGIN";
      if (script.connections > 1) statements += "; SELECT pg_advisory_xact_lock(1)";
      for (int i = from; i <= std::min(tables, from + script.per_transaction - 1); ++i) {
        statements += (i - from) % script.per_statement == 0 ? "; DROP TABLE " : ", ";
        statements += fmt::format("scratch.t_{}", i);
      }
      sql(statements + "; COMMIT");
    }
  });
  return absl::Now() - started;
}

Workbench::Script Floor(const Shape& shape, int connections, double lock_share) {
  return {static_cast<int>(lock_share * kStockLockTable / shape.locks),
          static_cast<int>(kObjectsPerStatement / shape.locks), connections};
}

std::string Option(int argc, char** argv, const std::string& name, const std::string& otherwise) {
  for (int i = 1; i + 1 < argc; ++i) {
    if (argv[i] == "--" + name) return argv[i + 1];
  }
  return otherwise;
}

int Main(const std::function<void()>& body) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    body();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "The benchmark has failed: %s\n", error.what());
    return 1;
  }
}

}  // namespace tablegc::bench
