// How time and memory grow with tables, schemas and databases, and what the service costs at rest.
//
//   bench_scale [--part embedded|renewals|server|rest] [--rounds 3]

#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "absl/time/clock.h"
#include "client/client.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "tests/bench/measure.h"
#include "tests/bench/usage.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

using testing::PostgresServer;
using testing::Service;

std::string Rules(const std::string& older_than) {
  return "managed_schemas: ['job_*']\nlimits: {vacuum_after_tables: 9999999}\n"
         "rules: [{name: all, tables: 't_*', action: drop, older_than: " +
         older_than + "}]\n";
}

struct Layout {
  int tables;
  int schemas = 1;
  int databases = 1;
};

// A server of its own with bare tables, spread evenly.
class Estate {
 public:
  explicit Estate(const Layout& layout) {
    std::vector<std::string> names;
    for (int i = 0; i < layout.databases; ++i) {
      const std::string& name = names.emplace_back(fmt::format("db_{}", i));
      server_.CreateDatabase(name);
      server_.Connect("app", name).Repeat(0, layout.schemas - 1, "CREATE SCHEMA job_#");
      Fill(name, layout.tables / layout.databases, layout.schemas);
      server_.Connect("postgres",
                      name)("VACUUM ANALYZE pg_class, pg_depend, pg_type, pg_namespace");
    }
    server_.Connect("postgres")("CHECKPOINT");
    sync();
    server_.Set("fsync", "on");
    config_ =
        fmt::format("postgres: {}\ndatabases: [{}]\n", server_.Conninfo(), fmt::join(names, ", "));
    service_.emplace(config_ + Rules("7d"));
    last_ = names.back();
    const std::string ready = last_ + ": calibrated";
    if (!testing::Eventually([&] { return service_->log().find(ready) != std::string::npos; },
                             absl::Minutes(5))) {
      throw std::runtime_error("it has not calibrated:\n" + service_->log());
    }
  }

  Service& service() { return *service_; }
  PostgresServer& server() { return server_; }

  // Triggers a survey under rules that make every table due. Returns once the survey has ended in
  // the last database, so that the survey does not overlap the next measurement.
  void SurveyAllAsDue() {
    const std::string due = fmt::format(R"(tablegc_tables{{database="{}",state="due"}})", last_);
    const std::string ended =
        fmt::format(R"(tablegc_last_survey_timestamp_seconds{{database="{}"}})", last_);
    const double before = service_->Metric(ended);
    absl::SleepFor(absl::Seconds(1));  // The timestamp has whole seconds.
    service_->Reload(config_ + Rules("0s"));
    if (!testing::Eventually(
            [&] { return service_->Metric(due) > 0 && service_->Metric(ended) > before; })) {
      throw std::runtime_error("it has not surveyed:\n" + service_->log());
    }
  }

  // Returns the server's processor time, as a share of one core, from the end of one survey to the
  // end of the next.
  double IdleShare() {
    const auto await_survey = [&] {
      const auto last = [&] { return service_->Metric("tablegc_last_survey_timestamp_seconds"); };
      for (const double before = last(); last() == before;) absl::SleepFor(absl::Seconds(1));
    };
    const auto reload = [&] { service_->Reload(config_ + Rules("7d")); };
    const std::jthread first(reload);
    await_survey();
    const double before = FamilyProcessorSeconds(server_.pid());
    const double seconds = Seconds(await_survey);
    return (FamilyProcessorSeconds(server_.pid()) - before) / seconds;
  }

 private:
  void Fill(const std::string& database, int tables, int schemas) const {
    const auto create = [&](int half) {
      server_.Connect("app", database)(
          fmt::format("DO $$ BEGIN FOR i IN {}..{} BY 2 LOOP "
                      "EXECUTE format('CREATE TABLE job_%s.t_%s (a int)', i % {}, i); "
                      "IF i % 200 < 2 THEN COMMIT; END IF; END LOOP; END $$",
                      half, tables - 1, schemas));
    };
    const std::jthread odd(create, 1);
    create(0);
  }

  PostgresServer server_{"shared_buffers = 4GB\nmax_wal_size = 8GB\ncheckpoint_timeout = 1h"};
  std::string config_;
  std::string last_;  // The name of the last database.
  std::optional<Service> service_;
};

void MustDrop(const Service& service, int expected) {
  int dropped = 0;
  for (const std::string& count : service.Ask({"run", "--yes"}).Each("runs", "dropped_count")) {
    dropped += std::stoi(count);
  }
  if (dropped != expected) throw std::runtime_error("tables were left");
}

// One layout's figures, with an element for each round.
struct Row {
  Layout layout;
  std::vector<double> plan;
  std::vector<double> each;
  std::vector<double> ratio;  // `each` divided by the first row's `each` in the same round.
  std::vector<double> memory;
};

void MeasureRound(Row& row) {
  Estate estate(row.layout);
  Service& service = estate.service();
  estate.SurveyAllAsDue();
  row.plan.push_back(Seconds([&] { testing::MustExecute(service.CliCommand({"plan"})); }));
  // Survey while the service still remembers the plan, because that is when memory peaks.
  estate.SurveyAllAsDue();
  row.each.push_back(Seconds([&] { MustDrop(service, row.layout.tables); }) / row.layout.tables);
  row.memory.push_back(Mebibytes(service.process().pid(), "VmHWM"));
}

void OnServer(int rounds) {
  std::vector<Row> rows = {{{10'000}}, {{100'000}}, {{100'000, 10'000}}, {{100'000, 1, 50}}};
  for (int round = 0; round < rounds; ++round) {
    for (Row& row : rows) {
      MeasureRound(row);
      row.ratio.push_back(row.each.back() / rows.front().each.back());
    }
  }
  fmt::print(
      "\nMedians of {} rounds, with the worst in brackets:\n\n"
      "| tables | schemas | databases | plan, s | run, us a table | over the first row | peak MiB "
      "|\n"
      "|--:|--:|--:|--:|--:|--:|--:|\n",
      rounds);
  const auto cell = [](const std::vector<double>& values, int digits) {
    return fmt::format("{0:.{2}f} ({1:.{2}f})", Median(values), std::ranges::max(values), digits);
  };
  for (const Row& row : rows) {
    fmt::print("| {} | {} | {} | {} | {:.0f} | {} | {} |\n", row.layout.tables, row.layout.schemas,
               row.layout.databases, cell(row.plan, 1), Median(row.each) * 1e6, cell(row.ratio, 2),
               cell(row.memory, 0));
  }
}

void AtRest() {
  fmt::print("\nAt rest with 100,000 tracked tables, the server uses {:.2f}% of a core.\n",
             Estate({100'000}).IdleShare() * 100);
}

void RenewalsDuringARun() {
  constexpr int kClients = 64;
  constexpr int kTables = 40'000;
  constexpr absl::Duration kPeriod = absl::Milliseconds(500);
  Estate estate({kTables});
  Service& service = estate.service();
  estate.server()
      .Connect("app", "db_0")
      .Repeat(
          0, kClients - 1,
          "CREATE TABLE job_0.work_# (); SELECT tablegc.lease('job_0.work_#', '1 hour', 'job #')");
  estate.SurveyAllAsDue();

  std::mutex mutex;
  std::vector<double> renewals;
  std::vector<double> scrapes;
  std::atomic<int> errors = 0;
  std::vector<std::jthread> threads;
  const auto repeat = [&](absl::Duration delay, std::vector<double>& times, const auto& body) {
    threads.emplace_back([&, delay, body](const std::stop_token& stop) {
      for (absl::SleepFor(delay); !stop.stop_requested(); absl::SleepFor(kPeriod)) {
        const double seconds = Seconds(body);
        const std::lock_guard lock(mutex);
        times.push_back(seconds * 1e3);
      }
    });
  };
  for (int i = 0; i < kClients; ++i) {
    v1::RenewLeasesRequest request;
    request.set_owner(fmt::format("job {}", i));
    const client::Client client(service.address(), {.patience = absl::ZeroDuration()});
    Must(client.RenewLeases(request));
    repeat(kPeriod * i / kClients, renewals,
           [&errors, client, request] { errors += client.RenewLeases(request).ok() ? 0 : 1; });
  }
  repeat(absl::ZeroDuration(), scrapes, [&] { service.Scrape(); });
  MustDrop(service, kTables);
  for (std::jthread& thread : threads) thread.request_stop();
  threads.clear();

  std::ranges::sort(renewals);
  fmt::print(
      "\nWhile a run drops {} tables, {} clients renew twice a second: {} calls, {} errors, median "
      "{:.1f} ms, "
      "p99 {:.1f} ms, worst {:.1f} ms. The slowest of {} scrapes takes {:.1f} ms.\n",
      kTables, kClients, renewals.size(), errors.load(), Median(renewals),
      renewals[renewals.size() * 99 / 100], renewals.back(), scrapes.size(),
      std::ranges::max(scrapes));
}

void Embedded() {
  fmt::print(
      "\n| embedded tables | plan, us a table | run, us a table | peak bytes a table "
      "|\n|--:|--:|--:|--:|\n");
  for (const int tables : {100'000, 1'000'000}) {
    Service service(Rules("0s"), {"--embedded"});
    service.AwaitCalibration();
    const double empty = Mebibytes(service.process().pid(), "VmHWM");
    service.Ask({"sandbox", "create", "job_0.t_", "--count", std::to_string(tables)});
    const double plan = Seconds([&] { testing::MustExecute(service.CliCommand({"plan"})); });
    const double run = Seconds([&] { MustDrop(service, tables); });
    fmt::print("| {} | {:.1f} | {:.1f} | {:.0f} |\n", tables, plan / tables * 1e6,
               run / tables * 1e6,
               (Mebibytes(service.process().pid(), "VmHWM") - empty) * (1 << 20) / tables);
  }
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] {
    const std::string only = Option(argc, argv, "part", "");
    if (only.empty() || only == "embedded") Embedded();
    if (only.empty() || only == "renewals") RenewalsDuringARun();
    if (only.empty() || only == "server") OnServer(std::stoi(Option(argc, argv, "rounds", "3")));
    if (only.empty() || only == "rest") AtRest();
  });
}
