#include "service/driver/timers.h"

#include <algorithm>
#include <utility>

#include "common/log.h"
#include "service/core/collect/calibration.h"
#include "service/core/collect/upkeep.h"
#include "service/core/marks/archive.h"
#include "service/core/marks/owner_restores.h"
#include "service/driver/memory.h"
#include "service/driver/timetable.h"

namespace tablegc {
namespace {

constexpr absl::Duration kReconnectInterval = absl::Seconds(1);
// The pause after any other failed survey, including a refused login. It is longer because failed
// logins fill the server's log, and some servers lock the role out.
constexpr absl::Duration kRetryInterval = absl::Seconds(10);
// This is long enough for the pool to close the idle connection between two listings.
constexpr std::chrono::seconds kDiscoveryInterval(5);

constexpr absl::Duration kLate = absl::Seconds(5);

// Upkeep is postponed while the runs of different databases end within this time of each other.
constexpr absl::Duration kLull = absl::Seconds(1);
constexpr absl::Duration kMaxWaitForLull = absl::Minutes(1);

std::chrono::milliseconds Until(absl::Time time, const Clock& clock) {
  return absl::ToChronoMilliseconds(
      absl::Ceil(std::min(time - clock.Now(), absl::Minutes(1)), absl::Milliseconds(1)));
}

}  // namespace

void Timers::Set(const Intervals& intervals) {
  std::unique_lock lock(mutex_);
  intervals_ = intervals;
  lock.unlock();
  SurveyNow();
  lock.lock();
  if (threads_.empty()) {
    for (auto job : {&Timers::KeepUp, &Timers::KeepUp, &Timers::Discover, &Timers::RunOnSchedule,
                     &Timers::ArchiveAfterSurveys, &Timers::RecordOverloads, &Timers::AnswerOwners,
                     &Timers::Tick}) {
      threads_.emplace_back([this, job] { (this->*job)(); });
    }
  }
}

std::optional<absl::Duration> Timers::run_interval() const {
  const std::lock_guard lock(mutex_);
  return intervals_.run;
}

void Timers::SurveyNow() {
  const Members members = fleet_.members();
  const std::lock_guard lock(mutex_);
  reloaded_ = true;
  Follow(members);
  for (auto& [database, upkeep] : upkeep_) upkeep.survey = absl::InfinitePast();
  changed_.notify_all();
}

void Timers::Follow(const Members& members) {
  std::erase_if(upkeep_, [](const auto& entry) { return entry.second.member.expired(); });
  for (const auto& member : members) upkeep_[&member->database].member = member;
}

void Timers::AfterRun(ManagedDatabase& database, const Run& run) {
  const std::lock_guard lock(mutex_);
  const absl::Time now = clock_.Now();
  if (last_end_.database != &database && now - last_end_.at < kLull) lull_ = now + kLull;
  last_end_ = {&database, now};
  Upkeep& upkeep = upkeep_[&database];
  upkeep.survey = std::min(upkeep.survey, now);
  const auto others = run.others.find(Figure::kDropped);
  const int64_t dropped = run.dropped + (others == run.others.end() ? 0 : Sum(others->second));
  upkeep.vacuum |= dropped > 0 && dropped >= database.policy()->limits.vacuum_after_tables;
  changed_.notify_all();
}

void Timers::CatchUp() {
  for (const auto& member : fleet_.members()) {
    std::unique_lock lock(mutex_);
    if (!upkeep_.contains(&member->database)) continue;
    lock.unlock();
    if (SurveyAndVacuum(member->database)) Archive(member->database);
  }
}

bool Timers::SurveyAndVacuum(ManagedDatabase& database) {
  std::unique_lock lock(mutex_);
  Upkeep& upkeep = upkeep_.at(&database);
  upkeep.survey = absl::InfiniteFuture();
  const bool vacuum = std::exchange(upkeep.vacuum, false);
  lock.unlock();

  const absl::Time started = clock_.Now();
  const bool ok = Refresh(database, [this] { return stopped(); }).ok();
  const absl::Duration took = clock_.Now() - started;
  if (vacuum) {
    const absl::Status status = database.VacuumCatalogs();
    Log(LogLevel::kInfo, {.database = database.name()}, "{}",
        status.ok() ? "vacuumed the catalogs"
                    : "left the catalogs to autovacuum: " + Message(status));
  }
  const Availability availability = database.condition().Get().availability;
  const bool away =
      availability == Availability::kUnavailable || availability == Availability::kStandby;

  lock.lock();
  if (ok) upkeep.took = took;
  upkeep.archive |= ok;
  absl::Duration pause = SurveyInterval();
  if (!ok) pause = std::min(pause, away ? kReconnectInterval : kRetryInterval);
  upkeep.survey = std::min(upkeep.survey, clock_.Now() + pause);
  changed_.notify_all();
  return ok;
}

absl::Duration Timers::SurveyInterval() const {
  // Pausing this many times as long as the surveys take keeps the cost of an idle service under 1%
  // of one of the server's cores.
  constexpr int kRestPerWork = 125;
  absl::Duration work;
  for (const auto& [database, upkeep] : upkeep_) work += upkeep.took;
  return intervals_.survey.value_or(
      std::clamp(work * kRestPerWork, absl::Minutes(1), absl::Minutes(10)));
}

// The cost model describes the server, so a database copies the model of another database that is
// already calibrated.
void Timers::EnsureModel(ManagedDatabase& database) {
  if (database.model().Get().calibrated()) return;
  const std::lock_guard one_at_a_time(calibrating_);
  const Members members = fleet_.members();
  const auto should_yield = [&] {
    return stopped() ||
           std::ranges::any_of(members, [](const auto& member) { return member->runner.busy(); });
  };
  const auto teacher = std::ranges::find_if(members, [](const auto& member) {
    return member->database.condition().ready() && member->database.model().Get().calibrated();
  });
  if (teacher == members.end() && should_yield()) return;
  const absl::Status status = teacher == members.end()
                                  ? Calibrate(database, should_yield)
                                  : AdoptModel(database, (*teacher)->database.model().Get());
  Log(absl::IsCancelled(status) ? LogLevel::kDebug : LogLevel::kInfo, {.database = database.name()},
      "{}",
      status.ok() ? "calibrated the cost model" : "calibration is put off: " + Message(status));
}

void Timers::KeepUp() {
  const auto when = [this](const auto& entry) {
    const absl::Time due = entry.second.survey;
    return entry.second.under_way ? absl::InfiniteFuture()
                                  : std::clamp(lull_, due, due + kMaxWaitForLull);
  };
  std::unique_lock lock(mutex_);
  while (!stopped_) {
    const auto first = std::ranges::min_element(upkeep_, {}, when);
    const absl::Time next = first == upkeep_.end() ? absl::InfiniteFuture() : when(*first);
    if (next > clock_.Now()) {
      changed_.wait_for(lock, Until(next, clock_));
      continue;
    }
    Upkeep& upkeep = first->second;
    std::shared_ptr<Member> member = upkeep.member.lock();
    const bool wanted = member && !member->database.retired();
    upkeep.survey = absl::InfiniteFuture();
    upkeep.under_way = wanted;
    lock.unlock();
    if (wanted) {
      plans_.Expire();
      ReturnFreeMemory();
      if (SurveyAndVacuum(member->database)) {
        // An earlier process may have died while calibrating, and left probe tables behind. Remove
        // them even if the model is calibrated, since another instance may have stored that model.
        if (!upkeep.leftover_probes_removed)
          upkeep.leftover_probes_removed = RemoveProbes(member->database).ok();
        EnsureModel(member->database);
      }
      const std::lock_guard done(mutex_);
      upkeep.under_way = false;
      changed_.notify_all();
    }
    // Release the member without holding `mutex_`. If this is the last reference, the destructor
    // joins a run's thread, which may be waiting for `mutex_`.
    member.reset();
    lock.lock();
  }
}

void Timers::Discover() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kDiscoveryInterval, [this] { return stopped_ || reloaded_; });
    if (stopped_) return;
    reloaded_ = false;
    lock.unlock();
    plans_.Expire();
    fleet_.Discover();
    const Members members = fleet_.members();
    const std::lock_guard following(mutex_);
    Follow(members);
    changed_.notify_all();
  }
}

void Timers::RunOnSchedule() {
  Timetable timetable(clock_);
  std::unique_lock lock(mutex_);
  while (!stopped_) {
    const absl::Duration interval = intervals_.run.value_or(absl::InfiniteDuration());
    lock.unlock();
    const absl::Time next =
        timetable.StartDue(fleet_.members(), interval, [this] { return stopped(); });
    lock.lock();
    changed_.wait_for(lock, Until(next, clock_), [this] { return stopped_; });
  }
}

void Timers::Archive(ManagedDatabase& database) const {
  const absl::Status status =
      ArchiveQuarantine(database, [&] { return stopped() || database.retired(); });
  if (!status.ok())
    Log(LogLevel::kWarning, {.database = database.name()}, "archiving is put off: {}",
        Message(status));
}

void Timers::ArchiveAfterSurveys() {
  const auto is_due = [](const auto& entry) { return entry.second.archive; };
  while (true) {
    Members members;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopped_ || std::ranges::any_of(upkeep_, is_due); });
    if (stopped_) return;
    for (auto& [database, upkeep] : upkeep_) {
      if (std::exchange(upkeep.archive, false)) members.push_back(upkeep.member.lock());
    }
    lock.unlock();
    std::erase(members, nullptr);
    for (const auto& member : members) Archive(member->database);
  }
}

bool Timers::RestASecond() {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, std::chrono::seconds(1), [this] { return stopped_; });
}

// Our own runs record an overload before their next batch. The runs of other instances see only the
// database, so the overload has to be recorded there even if this instance has nothing to do.
void Timers::RecordOverloads() {
  while (RestASecond()) {
    for (const auto& member : fleet_.members()) {
      ManagedDatabase& database = member->database;
      if (!stopped() && database.condition().ready() && database.reporter().OwesGrace())
        database.Reattach().IgnoreError();  // After a failure, the grace is still owed.
    }
  }
}

// Looks for owners' requests in the databases that have something in quarantine. Each look may need
// a new connection, so the thread looks at one database a second. After a round it rests long
// enough for the pool to close that connection, which would otherwise block DROP DATABASE.
void Timers::AnswerOwners() {
  constexpr int kSecondsBetweenRounds = 4;
  for (int rested = 0; RestASecond();) {
    if (++rested < kSecondsBetweenRounds) continue;
    rested = 0;
    for (const auto& member : fleet_.members()) {
      ManagedDatabase& database = member->database;
      const std::optional<Tally> tally = database.condition().Get().tally;
      if (!tally || !tally->has_quarantine || !database.condition().ready() || database.retired())
        continue;
      RestoreForOwners(database);
      if (!RestASecond()) return;
    }
  }
}

void Timers::Tick() {
  while (RestASecond()) {
    for (const auto& member : fleet_.members()) member->database.ExpectTickBy(clock_.Now() + kLate);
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
  changed_.wait_for(lock, absl::ToChronoMilliseconds(patience), [this] {
    return std::ranges::none_of(upkeep_, [](const auto& entry) { return entry.second.under_way; });
  });
}

void Timers::Join() {
  Stop(absl::ZeroDuration());
  threads_.clear();
}

}  // namespace tablegc
