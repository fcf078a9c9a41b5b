// Measures the embedded `batched` scan beside a real server's, and prints a Markdown table. On both
// sides, a scan's time is the time of a commit with a large pool minus the time of the same commit
// with a tiny pool. The four measurements take turns, so that changes in the machine's load affect
// them equally.

#include <fmt/format.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "common/stopwatch.h"
#include "service/embedded/buffer/engine.h"
#include "tests/bench/measure.h"
#include "tests/support/postgres_server.h"

namespace tablegc::buffer {
namespace {

constexpr std::array kFileCounts = {1, 20, 21, 500};
constexpr int kRounds = 31;

// A real server and an engine, with empty pools of one size.
class Rivals {
 public:
  explicit Rivals(int64_t pool_bytes)
      : server_(fmt::format("shared_buffers = {}MB", pool_bytes / kMiB)),
        engine_(Must(Engine::Create({.pool_bytes = pool_bytes}))) {}

  absl::Duration TimeServerCommit(int files) {
    sql_.Repeat(1, files, "CREATE TABLE scratch.t# (a int)");
    std::string drops = "BEGIN";
    for (int i = 1; i <= files; ++i) drops += fmt::format("; DROP TABLE scratch.t{}", i);
    sql_(drops);
    const Stopwatch committing;
    sql_("COMMIT");
    return committing.elapsed();
  }

  absl::Duration TimeEngineCommit(int files) {
    std::vector<FileId> doomed(files);
    for (FileId& file : doomed) file = engine_->CreateFile(0);
    const Stopwatch committing;
    Must(engine_->CommitDrop(doomed));
    return committing.elapsed();
  }

 private:
  const testing::PostgresServer server_;
  testing::Sql sql_ = server_.Connect();
  const std::unique_ptr<Engine> engine_;
};

void PrintScans() {
  Rivals large(10 * kGiB);
  Rivals tiny(16 * kMiB);
  fmt::print("| files | server | embedded | ratio (target: 0.5 to 1.0) |\n|---|---|---|---|\n");
  for (const int files : kFileCounts) {
    std::vector<absl::Duration> server;
    std::vector<absl::Duration> engine;
    for (int round = 0; round < kRounds; ++round) {
      server.push_back(large.TimeServerCommit(files) - tiny.TimeServerCommit(files));
      engine.push_back(large.TimeEngineCommit(files) - tiny.TimeEngineCommit(files));
    }
    fmt::print("| {} | {:.1f} ms | {:.1f} ms | {:.2f} |\n", files,
               absl::ToDoubleMilliseconds(Median(server)),
               absl::ToDoubleMilliseconds(Median(engine)),
               absl::FDivDuration(Median(engine), Median(server)));
  }
}

}  // namespace
}  // namespace tablegc::buffer

int main() { tablegc::buffer::PrintScans(); }
