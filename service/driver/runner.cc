#include "service/driver/runner.h"

#include <vector>

#include "common/log.h"
#include "service/core/collect/detaching.h"
#include "service/core/managed/planning.h"

namespace tablegc {
namespace {

constexpr std::string_view kClosing = "the service is shutting down";

absl::StatusOr<std::optional<Run>> FindStored(ManagedDatabase& database, const RunQuery& query) {
  if (query.id == 0 && query.request_id.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const std::vector<Run> runs,
                   database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                     return transaction.store().Runs(query);
                   }));
  return runs.empty() ? std::nullopt : std::optional(runs.front());
}

}  // namespace

Runner::~Runner() {
  Close();
  if (thread_.joinable()) thread_.join();
}

absl::StatusOr<Run> Runner::Start(const absl::StatusOr<std::shared_ptr<const Plan>>& plan,
                                  const RunRequest& request) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !starting_; });
  starting_ = true;
  lock.unlock();

  absl::StatusOr<Run> run = [&]() -> absl::StatusOr<Run> {
    const RunQuery same_request = {.request_id = request.request_id};
    ASSIGN_OR_RETURN(std::optional<Run> earlier, FindStored(database_, same_request));
    if (earlier) return Get(earlier->id);
    if (const std::optional<Run> other = Active()) {
      return absl::AbortedError(
          fmt::format("run {} is active in database {}", other->id, database_.name()));
    }
    RETURN_IF_ERROR(plan.status());
    absl::StatusOr<Run> launched = Launch(*plan, request);
    if (database_.UseReserveIfFull(launched.status())) launched = Launch(*plan, request);
    if (absl::IsAborted(launched.status()))
      return absl::UnavailableError(launched.status().message());
    if (!absl::IsAlreadyExists(launched.status())) return launched;
    ASSIGN_OR_RETURN(earlier, FindStored(database_, same_request));  // Another instance was first.
    return earlier ? *earlier : launched;
  }();

  lock.lock();
  starting_ = false;
  changed_.notify_all();
  return run;
}

absl::StatusOr<Run> Runner::Launch(std::shared_ptr<const Plan> plan, const RunRequest& request) {
  RETURN_IF_ERROR(database_.Reattach());
  if (plan == nullptr) {
    ASSIGN_OR_RETURN(Plan fresh, PlanRun(database_, request.limited()));
    plan = std::make_shared<const Plan>(std::move(fresh));
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<Collector> collector,
                   Collector::Start(database_, std::move(plan), request));
  // Only the thread that has set `starting_` touches `thread_`, and the previous run has ended.
  if (thread_.joinable()) thread_.join();
  const std::lock_guard lock(mutex_);
  if (closed_) collector->Stop(RunState::kInterrupted, std::string(kClosing));
  active_ = collector;
  thread_ = std::thread([this, collector] { Drive(collector); });
  return collector->Snapshot();
}

void Runner::Drive(const std::shared_ptr<Collector>& collector) {
  // A killed run may have left a partition detached. Attach it now, so that its rows are not
  // missing during this run. The server would also refuse another detach from that parent.
  UndoDetaches(database_);
  {
    std::vector<std::jthread> others;
    for (int slot = 1; slot < collector->slots(); ++slot) {
      others.emplace_back([&, slot] { DriveSlot(*collector, slot); });
    }
    DriveSlot(*collector, 0);
  }

  if (const absl::Status saved = collector->Finish(); !saved.ok()) {
    Log(LogLevel::kWarning, {.database = database_.name()},
        "the end of the run could not be recorded, but its drops are in the ledger: {}",
        Message(saved));
  }
  const Run run = collector->Snapshot();
  on_end_(database_, run);
  const std::lock_guard lock(mutex_);
  last_ = run;
  active_.reset();
  changed_.notify_all();
}

void Runner::DriveSlot(Collector& collector, int slot) {
  const Clock& clock = database_.context().clock;
  while (true) {
    std::unique_lock lock(mutex_);
    const int64_t seen = wake_ups_;
    lock.unlock();
    const std::optional<absl::Time> next = collector.Step(slot, [this] { Wake(); });
    const absl::Duration pause = next.value_or(absl::InfinitePast()) - clock.Now();
    if (pause <= absl::ZeroDuration()) {
      Wake();  // Another slot may be waiting for something that this slot has just released.
      if (!next) return;
      continue;
    }
    lock.lock();
    changed_.wait_for(lock, absl::ToChronoMicroseconds(pause), [&] { return wake_ups_ != seen; });
  }
}

void Runner::Wake() {
  const std::lock_guard lock(mutex_);
  ++wake_ups_;
  changed_.notify_all();
}

std::optional<Run> Runner::Active() const {
  const std::lock_guard lock(mutex_);
  if (active_ == nullptr) return std::nullopt;
  Run run = active_->Snapshot();
  // Report the run as running until `active_` is cleared, so that a client that sees the run end
  // can start the next run at once.
  run.state = RunState::kRunning;
  return run;
}

bool Runner::busy() const {
  const std::lock_guard lock(mutex_);
  return starting_ || active_ != nullptr;
}

absl::StatusOr<Run> Runner::Get(RunId id) {
  if (const std::optional<Run> active = Active(); active && active->id == id) return *active;
  if (const std::lock_guard lock(mutex_); last_ && last_->id == id) return *last_;
  ASSIGN_OR_RETURN(const std::optional<Run> stored, FindStored(database_, {.id = id}));
  if (!stored) return NotFound("database {} has no run {}", database_.name(), id);
  return *stored;
}

absl::StatusOr<Run> Runner::Cancel(RunId id, const std::string& caller) {
  std::unique_lock lock(mutex_);
  const bool own = active_ && active_->Snapshot().id == id;
  if (own) active_->Stop(RunState::kCancelled, "it was cancelled by " + caller);
  lock.unlock();
  Wake();
  if (!own) {
    RETURN_IF_ERROR(database_.Transact(TransactionMode::kWrite, [id](Transaction& transaction) {
      return transaction.store().Write(record::RequestCancel{id});
    }));
  }
  return Get(id);
}

void Runner::AwaitEnd(RunId id, absl::Duration at_most) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, absl::ToChronoMilliseconds(at_most),
                    [&] { return last_ && last_->id == id; });
}

bool Runner::AwaitIdle(absl::Duration at_most) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, absl::ToChronoMilliseconds(at_most), [this] { return !active_; });
}

void Runner::Close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    if (active_) active_->Stop(RunState::kInterrupted, std::string(kClosing));
  }
  Wake();
}

}  // namespace tablegc
