#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "service/core/managed/managed_database.h"
#include "service/driver/plan_cache.h"
#include "service/driver/runner.h"

namespace tablegc {

// What the service does unasked. One thread surveys, calibrates and vacuums; another starts the
// scheduled runs; a third writes archives; and a fourth only ticks, so that a frozen process knows
// afterwards. Thread-safe.
class Timers {
 public:
  struct Intervals {
    std::optional<absl::Duration> survey;  // If unset, it follows what surveys cost.
    std::optional<absl::Duration> run;
  };

  // Borrows all of these, and uses none before Set().
  Timers(const std::vector<std::unique_ptr<ManagedDatabase>>& databases, Runner& runner,
         PlanCache& plans, const Clock& clock)
      : databases_(databases), runner_(runner), plans_(plans), clock_(clock) {}

  // Starts the threads the first time. Each time, every database is surveyed at once.
  void Set(const Intervals& intervals);

  // Has the database surveyed soon, and after a large run its catalogs vacuumed.
  void AfterRun(ManagedDatabase& database, const Run& run);

  // Does the upkeep that is due now, on the calling thread. For use without Set().
  void CatchUp();

  // Waits this long for the upkeep under way, so that a calibration leaves no probe behind.
  void Stop(absl::Duration patience);
  void Join();

 private:
  struct Due {
    absl::Time survey = absl::InfiniteFuture();
    bool vacuum = false;
  };

  void KeepUp();
  // Returns the databases that it has surveyed.
  std::vector<ManagedDatabase*> SurveyAndVacuum();
  absl::Duration SurveyInterval() const;  // Needs `mutex_`.
  void Tick();
  void ArchiveAfterSurveys();
  void RunOnSchedule();
  void RunOnce(ManagedDatabase& database);
  bool stopped() const;

  const std::vector<std::unique_ptr<ManagedDatabase>>& databases_;
  Runner& runner_;
  PlanCache& plans_;
  const Clock& clock_;

  mutable std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  Intervals intervals_ = {absl::InfiniteDuration()};
  std::map<ManagedDatabase*, Due> due_;
  std::map<ManagedDatabase*, absl::Duration> survey_times_;
  std::set<ManagedDatabase*> to_archive_;
  bool stopped_ = false;
  bool keeping_up_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tablegc
