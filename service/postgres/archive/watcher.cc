#include "service/postgres/archive/watcher.h"

#include <algorithm>
#include <map>

#include "service/postgres/session.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// A wait that is seen in this many consecutive checks has lasted between two and three pauses.
constexpr int kLooksBeforeGivingWay = 3;
constexpr double kPausesPerStall = 6;

}  // namespace

Watcher::Watcher(std::string conninfo, absl::Duration max_stall)
    : pause_(
          std::clamp(max_stall / kPausesPerStall, absl::Milliseconds(2), absl::Milliseconds(200))),
      connection_(std::move(conninfo), [this] {
        const std::lock_guard lock(mutex_);
        return stopped_ ? absl::CancelledError() : absl::OkStatus();
      }) {}

Watcher::~Watcher() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  lock.unlock();
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

absl::Status Watcher::Start() {
  if (thread_.joinable()) return status();
  RETURN_IF_ERROR(connection_.Connect());
  RETURN_IF_ERROR(
      connection_.Execute(fmt::format("PREPARE blockers AS {}", sql::kArchiveBlockers)));
  thread_ = std::thread([this] { Watch(); });
  return absl::OkStatus();
}

absl::Status Watcher::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

absl::Status Watcher::Explain(absl::Status error) {
  const std::lock_guard lock(mutex_);
  if (error.ok() || gave_way_to_ == 0) return error;
  return absl::AbortedError(
      fmt::format("it gave way to process {}, which was waiting for one of its locks",
                  std::exchange(gave_way_to_, 0)));
}

absl::StatusOr<bool> Watcher::TryLock(int slot) {
  const std::lock_guard lock(connection_mutex_);
  ASSIGN_OR_RETURN(const std::vector<std::string> taken,
                   connection_.Texts("SELECT pg_try_advisory_lock($1, $2)", {kAdvisoryKey, slot}));
  return taken.front() == "t";
}

void Watcher::Watch() {
  using Blocker = std::pair<int64_t, std::string>;  // A process, and when its transaction began.
  std::map<Blocker, int> seen;
  const std::string look = fmt::format("EXECUTE blockers('{}')", kArchiveApplication);
  std::unique_lock lock(mutex_);
  while (status_.ok() && !changed_.wait_for(lock, absl::ToChronoMicroseconds(pause_),
                                            [this] { return stopped_; })) {
    lock.unlock();
    std::map<Blocker, int> earlier = std::exchange(seen, {});
    std::vector<int64_t> to_end;
    std::unique_lock connection_lock(connection_mutex_);
    absl::Status status = connection_.Query(look, {}, [&](Row& row) {
      const Blocker blocker = {row.Int(), row.Text()};
      seen[blocker] = earlier[blocker] + 1;
      if (seen[blocker] < kLooksBeforeGivingWay) return;
      to_end.push_back(blocker.first);
      const std::lock_guard inner(mutex_);
      gave_way_to_ = row.Int();
    });
    if (status.ok() && !to_end.empty())
      status = connection_.Execute("SELECT pg_terminate_backend(unnest($1::int[]))", {to_end});
    connection_lock.unlock();
    lock.lock();
    if (!status.ok()) status_ = absl::UnavailableError(status.message());
  }
}

}  // namespace tablegc::postgres
