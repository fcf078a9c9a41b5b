#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "service/core/collect/pacer.h"
#include "service/core/collect/progress.h"
#include "service/core/collect/row_check.h"
#include "service/core/managed/managed_database.h"
#include "service/core/plan/plan.h"

namespace tablegc {

struct RunRequest {
  std::string request_id;
  std::string caller;
  bool approve = false;
  int64_t max_tables = std::numeric_limits<int64_t>::max();
  absl::Duration max_time = absl::InfiniteDuration();
  int64_t stop_after_bytes = std::numeric_limits<int64_t>::max();

  bool limited() const {
    return std::min(max_tables, stop_after_bytes) < std::numeric_limits<int64_t>::max() ||
           max_time < absl::InfiniteDuration();
  }
};

// Executes one plan, a step at a time. A Collector never sleeps and has no thread of its own. Its
// driver calls Step() for each slot, from one thread per slot or from a simulation, and then calls
// Finish(). Thread-safe.
//
// The slots run a relay. One slot at a time leads: it reads the server's condition, cuts a batch,
// and locks and checks the batch's tables. Once that batch has the turn, the next slot leads, and
// is ready to take the turn when the first batch commits.
class Collector {
 public:
  // Stores the run in the database. Returns FailedPrecondition if the breaker trips, and
  // AlreadyExists if the request id has been used. Borrows the database.
  static absl::StatusOr<std::unique_ptr<Collector>> Start(ManagedDatabase& database,
                                                          std::shared_ptr<const Plan> plan,
                                                          const RunRequest& request);

  int slots() const { return plan_->survey.policy->limits.connections; }

  // Attempts at most one batch. Returns when to call again, or nothing once the slot is done. An
  // earlier call does no harm, and is worth making when another slot's batch has ended or
  // has called `on_handover`.
  std::optional<absl::Time> Step(int slot, absl::FunctionRef<void()> on_handover = [] {});

  // Prevents any further batch from starting. If Stop() is called again, the first reason stands.
  void Stop(RunState state, const std::string& why);

  // Must be called once every slot is done. Does the chores, drops emptied schemas, and
  // stores the run's end and what the model has learned. The run has ended even if this fails.
  absl::Status Finish();

  Run Snapshot() const;
  ManagedDatabase& database() const { return database_; }

 private:
  struct Reading {
    ServerLoad server_load;
    ControlState control;
  };

  struct Doubt {
    Batch batch;
    absl::Status error;
  };

  Collector(ManagedDatabase& database, std::shared_ptr<const Plan> plan, const RunRequest& request,
            Run run);

  absl::StatusOr<Reading> Read();
  absl::Status SaveIfDue(Store& store);
  absl::Status ResolveDoubt(int slot);
  Outcome CheckOrAttempt(const Batch& batch, int64_t lock_budget,
                         absl::FunctionRef<void()> finishing);
  bool IsWanted();

  // The caller of these functions must hold `mutex_`.
  void StopLocked(RunState state, const std::string& why);
  bool IsOver(absl::Time now);
  Allowance Left(const Limits& limits) const;
  absl::Time Wait(const Pace& pace, const Limits& limits, absl::Time now);
  std::optional<absl::Time> RestForServer(const Sizer& sizer, Shortage shortage, absl::Time now);
  absl::Time Idle(const Limits& limits, int64_t allowance, absl::Time now);
  absl::Time Conclude(int slot, Batch batch, const Outcome& outcome, const CostModel& model);
  void TakeBack(const Batch& batch, const Outcome& outcome);
  void Report(const Batch& batch, const Outcome& outcome, const CostModel& model);

  ManagedDatabase& database_;
  const Clock& clock_;
  const std::shared_ptr<const Plan> plan_;
  const RunRequest request_;
  Run run_identity_;  // The run's id and caller. Constant once started.
  RowCheck row_check_;

  mutable std::mutex mutex_;  // Guards what follows. Never held across a call to the database.
  Progress progress_;
  Pacer pacer_;
  std::optional<std::pair<RunState, std::string>> ending_;
  std::optional<int> leader_;
  bool without_turn_ = false;  // True if the latest batch did not get the turn.
  absl::Time waiting_since_ = absl::InfiniteFuture();
  absl::Time saved_at_;
  // When the last batch was committed, and how long it took.
  absl::Time committed_at_ = absl::InfinitePast();
  absl::Duration last_took_;
  // True if the run was asked to free space, or has met a full disk. Such a run does not rest.
  bool must_free_space_ = request_.stop_after_bytes < std::numeric_limits<int64_t>::max();
  // The tables and the bytes in the batches that are under way.
  int64_t tables_out_ = 0;
  int64_t bytes_out_ = 0;
  // The batches whose commit may or may not have happened, keyed by slot. Each counts as under way
  // until the ledger shows its outcome.
  std::map<int, Doubt> in_doubt_;
};

}  // namespace tablegc
