#include "service/driver/timers.h"

#include <algorithm>
#include <set>
#include <utility>

#include "common/log.h"
#include "service/core/collect/calibration.h"
#include "service/core/collect/upkeep.h"
#include "service/core/marks/archive.h"
#include "service/driver/memory.h"

namespace tablegc {
namespace {

constexpr absl::Duration kReconnectInterval = absl::Seconds(1);
// Also after a refusal: failed logins fill the server's log, and some servers lock the role out.
constexpr absl::Duration kRetryInterval = absl::Seconds(10);

constexpr absl::Duration kLate = absl::Seconds(5);

std::chrono::milliseconds Until(absl::Time time, const Clock& clock) {
  return absl::ToChronoMilliseconds(
      absl::Ceil(std::min(time - clock.Now(), absl::Minutes(1)), absl::Milliseconds(1)));
}

}  // namespace

void Timers::Set(const Intervals& intervals) {
  const std::lock_guard lock(mutex_);
  intervals_ = intervals;
  for (const auto& database : databases_) due_[database.get()].survey = absl::InfinitePast();
  if (threads_.empty()) {
    keeping_up_ = true;
    threads_.emplace_back([this] { KeepUp(); });
    threads_.emplace_back([this] { RunOnSchedule(); });
    threads_.emplace_back([this] { Tick(); });
    threads_.emplace_back([this] { ArchiveAfterSurveys(); });
  }
  changed_.notify_all();
}

void Timers::AfterRun(ManagedDatabase& database, const Run& run) {
  const std::lock_guard lock(mutex_);
  Due& due = due_[&database];
  due.survey = absl::InfinitePast();
  const auto others = run.others.find(Figure::kDropped);
  const int64_t dropped = run.dropped + (others == run.others.end() ? 0 : Sum(others->second));
  due.vacuum |= dropped > 0 && dropped >= database.policy()->limits.vacuum_after_tables;
  changed_.notify_all();
}

void Timers::CatchUp() { SurveyAndVacuum(); }

std::vector<ManagedDatabase*> Timers::SurveyAndVacuum() {
  std::vector<ManagedDatabase*> surveyed;
  for (const auto& database : databases_) {
    std::unique_lock lock(mutex_);
    Due& due = due_[database.get()];
    if (stopped_ || clock_.Now() < due.survey) continue;
    const bool vacuum = std::exchange(due, {}).vacuum;
    if (database->retired()) continue;
    lock.unlock();

    const absl::Time started = clock_.Now();
    const bool ok = Refresh(*database).ok();
    const absl::Duration took = clock_.Now() - started;
    if (ok) surveyed.push_back(database.get());
    if (vacuum) {
      const absl::Status status = database->VacuumCatalogs();
      Log(LogLevel::kInfo, "{}: {}", database->name(),
          status.ok() ? "vacuumed the catalogs"
                      : "left the catalogs to autovacuum: " + Message(status));
    }
    const Availability availability = database->condition().Get().availability;
    const bool away =
        availability == Availability::kUnavailable || availability == Availability::kStandby;

    lock.lock();
    if (ok) {
      survey_times_[database.get()] = took;
      to_archive_.insert(database.get());
      changed_.notify_all();
    }
    absl::Duration pause = SurveyInterval();
    if (!ok) pause = std::min(pause, away ? kReconnectInterval : kRetryInterval);
    due.survey = std::min(due.survey, clock_.Now() + pause);
  }
  return surveyed;
}

absl::Duration Timers::SurveyInterval() const {
  constexpr int kRestPerWork =
      125;  // So that a service at rest costs the server under 1% of a core.
  absl::Duration work;
  for (const auto& [database, time] : survey_times_) work += time;
  return intervals_.survey.value_or(
      std::clamp(work * kRestPerWork, absl::Minutes(1), absl::Minutes(10)));
}

void Timers::KeepUp() {
  const auto should_yield = [this] { return stopped() || runner_.busy(); };
  std::set<const ManagedDatabase*> without_probes;
  std::unique_lock lock(mutex_);
  while (!stopped_) {
    lock.unlock();
    plans_.Expire();
    ReturnFreeMemory();
    for (ManagedDatabase* database : SurveyAndVacuum()) {
      // Another instance may have stored a model since this one's predecessor died calibrating.
      if (!without_probes.contains(database) && RemoveProbes(*database).ok()) {
        without_probes.insert(database);
      }
      if (database->model().Get().calibrated() || should_yield()) continue;
      const absl::Status status = Calibrate(*database, should_yield);
      Log(absl::IsCancelled(status) ? LogLevel::kDebug : LogLevel::kInfo, "{}: {}",
          database->name(),
          status.ok() ? "calibrated the cost model" : "calibration is put off: " + Message(status));
    }
    lock.lock();
    absl::Time next = absl::InfiniteFuture();
    for (const auto& [database, due] : due_) next = std::min(next, due.survey);
    if (!stopped_ && next > clock_.Now()) changed_.wait_for(lock, Until(next, clock_));
  }
  keeping_up_ = false;
  changed_.notify_all();
}

void Timers::ArchiveAfterSurveys() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopped_ || !to_archive_.empty(); });
    if (stopped_) return;
    const std::set<ManagedDatabase*> databases = std::exchange(to_archive_, {});
    lock.unlock();
    for (ManagedDatabase* database : databases) {
      const absl::Status status =
          ArchiveQuarantine(*database, [&] { return stopped() || database->retired(); });
      if (!status.ok())
        Log(LogLevel::kWarning, "{}: archiving is put off: {}", database->name(), Message(status));
    }
    lock.lock();
  }
}

void Timers::Tick() {
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, std::chrono::seconds(1), [this] { return stopped_; })) {
    for (const auto& database : databases_) database->ExpectTickBy(clock_.Now() + kLate);
  }
}

void Timers::RunOnSchedule() {
  absl::Time last = clock_.Now();
  std::unique_lock lock(mutex_);
  while (!stopped_) {
    const absl::Time next = last + intervals_.run.value_or(absl::InfiniteDuration());
    if (clock_.Now() < next) {
      changed_.wait_for(lock, Until(next, clock_));
      continue;
    }
    last = clock_.Now();
    lock.unlock();
    for (const auto& database : databases_) RunOnce(*database);
    lock.lock();
  }
}

void Timers::RunOnce(ManagedDatabase& database) {
  while (!stopped() && !database.retired()) {
    const absl::Status status =
        runner_.Start(database, std::shared_ptr<const Plan>(), {.caller = "interval"}).status();
    while (!stopped() && !runner_.AwaitIdle(absl::Seconds(1))) {
    }
    if (absl::IsAborted(status)) continue;
    // The other failures are in the log already, as the database's state or the run's end.
    if (!status.ok())
      Log(LogLevel::kDebug, "{}: no scheduled run: {}", database.name(), Message(status));
    return;
  }
}

bool Timers::stopped() const {
  const std::lock_guard lock(mutex_);
  return stopped_;
}

void Timers::Stop(absl::Duration patience) {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, absl::ToChronoMilliseconds(patience), [this] { return !keeping_up_; });
}

void Timers::Join() {
  Stop(absl::ZeroDuration());
  threads_.clear();
}

}  // namespace tablegc
