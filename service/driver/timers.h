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

// The service's background threads. Two threads survey, calibrate and vacuum, so that one slow
// database does not delay the others. One thread finds databases, one starts the scheduled runs,
// one writes archives, one records overloads, and one restores the tables that their owners have
// asked for. The last thread only ticks every second, so that the process can tell afterwards that
// it was frozen. Thread-safe.
class Timers {
 public:
  struct Intervals {
    // If unset, the interval between surveys is derived from how long the surveys take.
    std::optional<absl::Duration> survey;
    std::optional<absl::Duration> run;
  };

  // Borrows all of these, and uses none before Set().
  Timers(Fleet& fleet, PlanCache& plans, const Clock& clock)
      : fleet_(fleet), plans_(plans), clock_(clock) {}

  // The first call starts the threads. Every call implies SurveyNow().
  void Set(const Intervals& intervals);
  std::optional<absl::Duration> run_interval() const;
  // Makes the threads look for databases and survey each database at once.
  void SurveyNow();

  // Schedules a survey of the database, and after a large run a vacuum of its catalogs. While the
  // runs of many databases follow each other, this upkeep waits for a lull, since it would compete
  // with those runs for connections and cores.
  void AfterRun(ManagedDatabase& database, const Run& run);

  // Does the upkeep that runs have asked for, on the calling thread. For use without Set().
  void CatchUp();

  // Stops the threads, and waits up to `patience` for the upkeep under way, so that a calibration
  // can drop its probe tables.
  void Stop(absl::Duration patience);
  void Join();

 private:
  struct Upkeep {
    std::weak_ptr<Member> member;
    absl::Time survey = absl::InfinitePast();
    bool vacuum = false;
    bool archive = false;
    bool under_way = false;
    bool leftover_probes_removed = false;
    absl::Duration took;  // How long the last successful survey took.
  };

  // The caller of these two functions must hold `mutex_`. Follow() adds new members to `upkeep_`,
  // and removes the members that no longer exist.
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
  void RecordOverloads();
  void AnswerOwners();
  void Tick();
  // Waits for a second. Returns false if the threads have to stop.
  bool RestASecond();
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
  } last_end_;  // Where and when the latest run ended.
  absl::Time lull_ = absl::InfinitePast();
  bool reloaded_ = false;
  bool stopped_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tablegc
