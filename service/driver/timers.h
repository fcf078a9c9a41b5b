#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "service/driver/fleet.h"
#include "service/driver/plan_cache.h"

namespace tablegc {

// What the service does unasked. Two threads survey, calibrate and vacuum, so that one slow
// database holds up no other. One each finds databases, starts the scheduled runs and writes
// archives. The last only ticks, so that a frozen process knows afterwards. Thread-safe.
class Timers {
 public:
  struct Intervals {
    std::optional<absl::Duration> survey;  // If unset, it follows what surveys cost.
    std::optional<absl::Duration> run;
  };

  // Borrows all of these, and uses none before Set().
  Timers(Fleet& fleet, PlanCache& plans, const Clock& clock)
      : fleet_(fleet), plans_(plans), clock_(clock) {}

  // Starts the threads the first time. Each time, every database is looked for and surveyed at
  // once.
  void Set(const Intervals& intervals);

  // Has the database surveyed soon, and after a large run its catalogs vacuumed. During a round
  // over many databases that waits for a lull, since it would take their runs' connections and
  // cores.
  void AfterRun(ManagedDatabase& database, const Run& run);

  // Does the upkeep that runs have asked for, on the calling thread. For use without Set().
  void CatchUp();

  // Waits this long for the upkeep under way, so that a calibration leaves no probe behind.
  void Stop(absl::Duration patience);
  void Join();

 private:
  struct Upkeep {
    std::weak_ptr<Member> member;
    absl::Time survey = absl::InfinitePast();
    bool vacuum = false;
    bool archive = false;
    bool under_way = false;
    bool without_probes = false;
    absl::Duration took;  // By the last survey.
  };

  // These two need `mutex_`. The first forgets what has left the fleet.
  void Follow(const Members& members);
  absl::Duration SurveyInterval() const;

  void KeepUp();
  // Returns whether the survey succeeded.
  bool SurveyAndVacuum(ManagedDatabase& database);
  void EnsureModel(ManagedDatabase& database);
  void Discover();
  void RunOnSchedule();
  void Archive(ManagedDatabase& database) const;
  void ArchiveAfterSurveys();
  void Tick();
  bool stopped() const;

  Fleet& fleet_;
  PlanCache& plans_;
  const Clock& clock_;
  std::mutex calibrating_;

  mutable std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  Intervals intervals_ = {absl::InfiniteDuration()};
  std::map<const ManagedDatabase*, Upkeep> upkeep_;
  struct {
    const ManagedDatabase* database = nullptr;
    absl::Time at = absl::InfinitePast();
  } last_end_;  // Of a run.
  absl::Time lull_ = absl::InfinitePast();
  bool reloaded_ = false;
  bool stopped_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tablegc
