#include "service/embedded/buffer/workload.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "common/stopwatch.h"
#include "service/embedded/buffer/engine.h"
#include "service/embedded/buffer/standby.h"

namespace tablegc::buffer {
namespace {

// A generous allowance for a file or a page in the log, the storage and the maps of one server.
constexpr double kBookkeepingBytes = 200;

absl::Status CheckCount(std::string_view name, int64_t count, int64_t min) {
  constexpr int64_t kMax = std::numeric_limits<int32_t>::max();
  if (min <= count && count <= kMax) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("The {} must be between {} and {}, not {}.", name, min, kMax, count));
}

absl::Status Check(const Workload& workload) {
  absl::Status status = CheckCount("number of tables", workload.tables, 0);
  status.Update(CheckCount("number of files per table", workload.files_per_table, 1));
  status.Update(CheckCount("number of cached pages per table", workload.cached_pages_per_table, 0));
  status.Update(CheckCount("batch size", workload.batch_size, 1));
  if (!status.ok()) return status;

  const auto pool = static_cast<double>(workload.pool_bytes);
  const auto files = static_cast<double>(workload.tables * workload.files_per_table);
  const auto pages = static_cast<double>(workload.tables * workload.cached_pages_per_table);
  const double one_server = pool / kPageSize * sizeof(Descriptor) +
                            std::min(pool, pages * kPageSize) + (files + pages) * kBookkeepingBytes;
  return CheckMemoryFor("the pools and tables of a primary and a standby", 2 * one_server);
}

// Returns the files, table by table. The pages are brought into the pool by writing them, so that
// the standby caches them too. All of a table's pages are in its first file.
absl::StatusOr<std::vector<FileId>> CreateTables(const Workload& workload, Engine& primary) {
  const auto pages = static_cast<BlockNumber>(workload.cached_pages_per_table);
  std::vector<FileId> files;
  for (int64_t table = 0; table < workload.tables; ++table) {
    const FileId heap = files.emplace_back(primary.CreateFile(pages));
    for (BlockNumber block = 0; block < pages; ++block) {
      absl::Status status = primary.Write({.file = heap, .block = block}, 1);
      if (!status.ok()) return status;
    }
    for (int64_t i = 1; i < workload.files_per_table; ++i) files.push_back(primary.CreateFile(0));
  }
  return files;
}

absl::Status DropInBatches(std::span<const FileId> files, size_t files_per_batch, Engine& primary) {
  while (!files.empty()) {
    const std::span batch = files.first(std::min(files.size(), files_per_batch));
    if (absl::Status status = primary.CommitDrop(batch); !status.ok()) return status;
    files = files.subspan(batch.size());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<WorkloadResult> RunWorkload(const Workload& workload) {
  if (absl::Status status = Check(workload); !status.ok()) return status;

  // Checkpoints are turned off. The standby prevents them from freeing the log anyway, and a
  // checkpoint would add to the measured time of the drops.
  const absl::StatusOr<std::unique_ptr<Engine>> engine =
      Engine::Create({.pool_bytes = workload.pool_bytes,
                      .invalidation = workload.invalidation,
                      .max_log_bytes = std::numeric_limits<int64_t>::max()});
  if (!engine.ok()) return engine.status();
  Engine& primary = **engine;
  const absl::StatusOr<std::unique_ptr<Standby>> standby =
      Standby::Create(primary.log(), workload.pool_bytes, workload.replay);
  if (!standby.ok()) return standby.status();

  const absl::StatusOr<std::vector<FileId>> files = CreateTables(workload, primary);
  if (!files.ok()) return files.status();
  if (const absl::StatusOr<Work> work = (*standby)->CatchUp(); !work.ok()) return work.status();

  const Stopwatch dropping;
  absl::Status dropped =
      DropInBatches(*files, workload.batch_size * workload.files_per_table, primary);
  if (!dropped.ok()) return dropped;
  const absl::Duration drop_time = dropping.elapsed();

  const Stopwatch replaying;
  const absl::StatusOr<Work> replayed = (*standby)->CatchUp();
  if (!replayed.ok()) return replayed.status();
  return WorkloadResult{.drop_time = drop_time,
                        .replay_time = replaying.elapsed(),
                        .drop_work = primary.work(),
                        .replay_work = *replayed};
}

}  // namespace tablegc::buffer
