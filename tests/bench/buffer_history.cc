// Reruns results from PostgreSQL's history on the embedded buffer manager, and prints them as a
// Markdown table beside the published figures. Then measures the scan against a bare loop, and the
// cost model against the embedded back end. Needs 3 GB of memory.

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/stopwatch.h"
#include "service/core/collect/calibration.h"
#include "service/core/collect/collector.h"
#include "service/core/managed/planning.h"
#include "service/embedded/buffer/engine.h"
#include "service/embedded/buffer/invalidator.h"
#include "service/embedded/buffer/standby.h"
#include "service/embedded/buffer/workload.h"
#include "service/embedded/cluster.h"
#include "tests/bench/measure.h"

namespace tablegc::buffer {
namespace {

// The time measured for `sample` tables, from which the time for `tables` is extrapolated.
struct Timing {
  absl::Duration measured;
  int64_t sample;
  int64_t tables;

  double seconds() const { return absl::ToDoubleSeconds(measured * tables / sample); }
};

// The standby replays with look-ups, because its scans would take time and are not being measured.
Timing TimeDrops(Workload workload, InvalidationStrategy strategy, int64_t sample) {
  const int64_t tables = std::exchange(workload.tables, sample);
  workload.invalidation = strategy;
  workload.replay = ReplayStrategy::kLookup;
  return {Must(RunWorkload(workload)).drop_time, sample, tables};
}

Timing TimeReplay(Workload workload, ReplayStrategy strategy, int64_t sample) {
  const int64_t tables = std::exchange(workload.tables, sample);
  workload.replay = strategy;
  return {Must(RunWorkload(workload)).replay_time, sample, tables};
}

// Only the standby has the large pool.
Timing TimeTruncationReplay(int64_t pool_bytes, int64_t tables, ReplayStrategy strategy,
                            int64_t sample) {
  const auto primary = Must(Engine::Create({}));
  const auto standby = Must(Standby::Create(primary->log(), pool_bytes, strategy));
  std::vector<FileId> files(sample);
  for (FileId& file : files) {
    file = primary->CreateFile(1);
    Must(primary->Write({.file = file}, 1));
  }
  Must(standby->CatchUp());
  for (const FileId file : files) Must(primary->Truncate(file, 0));
  const Stopwatch replaying;
  Must(standby->CatchUp());
  return {replaying.elapsed(), sample, tables};
}

struct Side {
  std::string_view label;
  Timing timing;
};

std::string Cell(const Side& side) {
  const auto& [label, timing] = side;
  const double seconds = timing.seconds();
  std::string cell = seconds < 1 ? fmt::format("{}: {:.3g} ms", label, seconds * 1000)
                                 : fmt::format("{}: {:.1f} s", label, seconds);
  if (timing.sample < timing.tables) cell += fmt::format(" (sampled: {} tables)", timing.sample);
  return cell;
}

void PrintRow(std::string_view workload, const Side& before, const Side& after,
              std::string_view published) {
  fmt::print("| {} | {} | {} | {:.1f}x | {} |\n", workload, Cell(before), Cell(after),
             before.timing.seconds() / after.timing.seconds(), published);
}

void HeaderLocking() {
  const Workload singly = {.pool_bytes = 10 * kGiB, .tables = 20'000};
  Workload grouped = singly;
  grouped.batch_size = 100;
  const Timing locked = TimeDrops(grouped, InvalidationStrategy::kPerFork, 100);
  PrintRow("10 GB, 20,000 empty tables, `per-fork`",
           {"singly", TimeDrops(singly, InvalidationStrategy::kPerFork, 100)},
           {"in groups of 100", locked}, "0.5 s a table, grouped or not");

  // With four files for each table, `per-relation` scans as often as `per-fork`, but without taking
  // the header locks.
  grouped.files_per_table = kForks.size();
  const Timing unlocked = TimeDrops(grouped, InvalidationStrategy::kPerRelation, 100);
  PrintRow(fmt::format("The same scans: header locks take {:.0f}%",
                       100 * (1 - unlocked.seconds() / locked.seconds())),
           {"locked", locked}, {"unlocked", unlocked}, "87% in the spinlock");
}

void CompareDrops(std::string_view name, const Workload& workload, int64_t sample,
                  std::string_view published) {
  PrintRow(name,
           {"`per-relation`", TimeDrops(workload, InvalidationStrategy::kPerRelation, sample)},
           {"`batched`", TimeDrops(workload, InvalidationStrategy::kBatched, workload.tables)},
           published);
}

void ReplayOfDrops() {
  const Workload workload = {.pool_bytes = 8 * kGiB, .tables = 10'000, .batch_size = 10'000};
  PrintRow("8 GB, replay of 10,000 drops in one transaction",
           {"`per-relation`", TimeReplay(workload, ReplayStrategy::kPerRelation, 500)},
           {"`batched`", TimeReplay(workload, ReplayStrategy::kBatched, workload.tables)},
           "50 s to 1 s (50x)");
}

void ReplayOfTruncations() {
  constexpr int64_t kPool = 300 * kGiB;
  constexpr int64_t kTables = 100;
  PrintRow("300 GB, replay of 100 truncations",
           {"`batched`", TimeTruncationReplay(kPool, kTables, ReplayStrategy::kBatched, 20)},
           {"`lookup`", TimeTruncationReplay(kPool, kTables, ReplayStrategy::kLookup, kTables)},
           "");
}

void PrintHistory() {
  fmt::print("| workload | before | after | gain | published |\n|---|---|---|---|---|\n");
  HeaderLocking();
  CompareDrops("1 GB, 1,000 tables with a key and 10 cached pages, in one transaction",
               {.pool_bytes = kGiB,
                .tables = 1000,
                .files_per_table = 2,
                .cached_pages_per_table = 10,
                .batch_size = 1000},
               1000, "1,220 ms to 432 ms (2.8x)");
  CompareDrops("10 GB, 100,000 tables in groups of 100",
               {.pool_bytes = 10 * kGiB, .tables = 100'000, .batch_size = 100}, 500,
               "an hour to 4 minutes (15x)");
  ReplayOfDrops();
  ReplayOfTruncations();
  fmt::print(
      "\nA sampled time is scaled up from that many tables. The model covers the buffer pool; the "
      "published figures include the server's catalog and file work.\n");
}

// The scan and the bare loop take turns at reading the same buffer descriptors.
void PrintScanAgainstBareLoop() {
  Store store = Must(Store::Create(10 * kGiB));
  const FileId absent{1};
  std::vector<absl::Duration> scans;
  std::vector<absl::Duration> loops;
  for (int round = 0; round < 101; ++round) {
    const Stopwatch scanning;
    InvalidatorFor(InvalidationStrategy::kBatched).Drop(store.pool(), {&absent, 1});
    scans.push_back(scanning.elapsed());

    const Stopwatch looping;
    uint64_t sum = 0;
    for (const Descriptor& descriptor : store.pool().descriptors()) {
      sum += static_cast<uint64_t>(descriptor.PeekFile());
    }
    loops.push_back(looping.elapsed());
    if (sum != 0) Must(absl::InternalError("the pool is not empty"));
  }
  fmt::print(
      "\nAt 10 GB the scan for one file takes {:.2f} ms, and a loop that reads a word of each "
      "descriptor {:.2f} ms: {:.2f}x (target: at most 1.3x).\n",
      absl::ToDoubleMilliseconds(Median(scans)), absl::ToDoubleMilliseconds(Median(loops)),
      absl::FDivDuration(Median(scans), Median(loops)));
}

// Each prediction was made before the model had learned from that batch.
struct CommitErrors final : Observer {
  void Committed(const Load& /*load*/, tablegc::Timing predicted, tablegc::Timing actual) override {
    errors.push_back(std::abs(absl::FDivDuration(predicted.commit, actual.commit) - 1));
  }

  std::vector<double> errors;
};

void CreateMixedTables(embedded::Sandbox& sandbox, int tables) {
  // Tables are created in groups of this many alike. A group is larger than a batch, so that
  // batches differ from each other.
  constexpr int kAlike = 2500;
  for (int first = 0; first < tables; first += kAlike) {
    std::vector<TableName> names;
    for (int i = first; i < first + kAlike; ++i)
      names.push_back({"scratch", fmt::format("t{}", i)});
    const bool typical = first / kAlike % 2 == 1;
    Must(sandbox.CreateTables(names, {typical ? 1 : 0, typical, typical}));
  }
}

std::vector<double> CollectAfterCalibration(int64_t pool_bytes, int tables) {
  const SteadyClock clock;
  const auto cluster = Must(embedded::Cluster::Create({pool_bytes}, clock));
  CreateMixedTables(cluster->sandbox("app"), tables);
  const std::vector<Pattern> all = {Must(Pattern::Glob("*"))};
  const CurrentPolicy policy(
      {.managed_schemas = all, .rules = {{.name = "all", .tables = all, .action = Action::kDrop}}});
  const Context context = {clock, policy};
  CommitErrors observer;
  ManagedDatabase database("app", cluster->Open("app"), context, observer);

  Must(Calibrate(database, [] { return false; }));
  const auto plan = std::make_shared<const Plan>(Must(MakePlan(database)));
  const auto collector = Must(Collector::Start(database, plan, {}));
  while (collector->Step(0)) {
  }
  Must(collector->Finish());
  if (collector->Snapshot().dropped != tables) Must(absl::InternalError("some tables remain"));
  return observer.errors;
}

void PrintCostModelErrors() {
  constexpr int kTables = 50'000;
  fmt::print(
      "\nThe cost model's error in commit time over {} mixed tables (target: a median of at most "
      "20%):\n\n| pool | batches | median | worst |\n|---|---|---|---|\n",
      kTables);
  for (const int64_t gib : {1, 10, 100}) {
    const std::vector<double> errors = CollectAfterCalibration(gib * kGiB, kTables);
    fmt::print("| {} GB | {} | {:.0f}% | {:.0f}% |\n", gib, errors.size(), 100 * Median(errors),
               100 * std::ranges::max(errors));
  }
}

}  // namespace
}  // namespace tablegc::buffer

int main() {
  tablegc::buffer::PrintHistory();
  tablegc::buffer::PrintScanAgainstBareLoop();
  tablegc::buffer::PrintCostModelErrors();
}
