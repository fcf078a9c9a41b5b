#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "service/core/collect/outcome.h"
#include "service/core/database/run.h"
#include "service/core/managed/observer.h"
#include "service/core/plan/plan.h"
#include "service/core/plan/schedule.h"

namespace tablegc {

// Tracks one run: which groups have been collected, which wait for another try, and which are set
// aside. It does not access the database. Borrows the plan and the observer; not thread-safe.
class Progress {
 public:
  Progress(const Plan& plan, Run run, Observer& observer);

  const Run& run() const { return run_; }
  Run& run() { return run_; }
  Schedule& schedule() { return schedule_; }
  Sizer::Caution caution() const { return caution_; }

  // The live table that most recently blocked a batch. The application may lock this table
  // before another live table. Batches therefore lock it first too, or they would be blocked
  // again and again.
  Oid last_busy() const { return last_busy_; }

  // The sum of Group::counted() over the groups that the run has collected.
  int64_t counted() const { return counted_; }

  // Takes the batch back, and decides what becomes of each of its groups.
  void Settle(const Batch& batch, const Outcome& outcome, const Limits& limits, absl::Time now);

  // What the latest retry is waiting for.
  const std::string& last_obstacle() const { return last_obstacle_; }

  // Why the run failed, if it collected nothing for want of privileges or because of errors.
  std::optional<std::string> Failure() const;

  // The schemas that the run has dropped tables from under a rule with `drop_empty_schemas`, each
  // with that rule.
  const std::map<std::string, const Rule*>& vacated() const { return vacated_; }

 private:
  // A series of failures, with ever longer pauses between them.
  class Backoff {
   public:
    // When to try again, or nothing once `patience` has run out.
    std::optional<absl::Time> Next(absl::Time now, absl::Duration patience);
    // How long ago the first failure was. Call Next() first.
    absl::Duration Lasted(absl::Time now) const { return now - since_; }
    // Makes the next pause short.
    void Hurry() { pause_ = absl::Milliseconds(10); }

   private:
    absl::Time since_ = absl::InfiniteFuture();
    absl::Duration pause_ = absl::Milliseconds(50);
  };

  void Collect(int index);
  void SetAsideGroup(int index, std::span<const Objection> objections);
  void GiveUp(int index, Reason reason);
  void CountAsLeft(Oid oid, Reason reason);
  void SetAsideGroup(int group, Reason reason, const std::string& obstacle);
  void List(const SetAside& table);
  void SettleObjections(const Batch& batch, const Outcome& outcome, const Limits& limits,
                        absl::Time now);
  void StepBackFrom(const Batch& batch, const Outcome& outcome, const Limits& limits,
                    absl::Time now);
  void Retry(std::span<const int> groups, Reason reason, const std::string& obstacle,
             const Limits& limits, absl::Time now);
  void RetryInHalves(std::span<const int> groups, Reason reason, const std::string& obstacle,
                     const Limits& limits, absl::Time now);
  void SuspectIfRepeated(std::span<const int> groups, const absl::Status& error, absl::Time now);
  void NarrowDown(std::span<const int> groups, const absl::Status& error, absl::Time now);

  const Plan& plan_;
  Observer& observer_;
  Run run_;
  Schedule schedule_;
  Sizer::Caution caution_;
  int64_t counted_ = 0;
  absl::flat_hash_map<int, Backoff> group_backoff_;
  absl::flat_hash_map<Oid, Backoff> live_backoff_;
  // For each live parent from which a concurrent detach has failed, the explanation.
  absl::flat_hash_map<Oid, std::string> failed_detaches_;
  // For each group, how many attempts have ended with the server unavailable.
  absl::flat_hash_map<int, int> outages_;
  std::string last_obstacle_;
  Oid last_busy_ = 0;
  std::optional<std::string> first_error_;
  std::map<std::string, const Rule*> vacated_;
};

}  // namespace tablegc
