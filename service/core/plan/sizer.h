#pragma once

#include <cstdint>
#include <optional>

#include "service/core/database/catalog.h"
#include "service/core/plan/cost_model.h"
#include "service/core/policy/policy.h"

namespace tablegc {

enum class BatchLimit : uint8_t { kTables, kScanShare, kLockBudget, kStall, kCommitTime, kReplay };
constexpr auto NamesOf(BatchLimit) {
  return Names("tables", "scan_share", "lock_budget", "stall", "commit_time", "replay");
}

// The pause between two batches that lock the same live table, in which the application can use the
// table undisturbed.
absl::Duration RestBetweenBatches(const Limits& limits);
// Returns the pause after this batch. Quarantining takes many more batches than dropping does, so
// the pause after a move is shortened to at most the time for which the batch held its locks. The
// next batch makes its checks during the pause, and will need about as long for them as this batch
// did. So that time is subtracted, and the result may be negative.
absl::Duration RestAfter(const Load& load, Timing timing, const Limits& limits);

// Decides how large a batch should be, and on how many connections such batches should run. The
// answers hold for the server's load at the time of construction. Borrows the model.
class Sizer {
 public:
  // The locks that a batch takes besides those on its tables: on the catalogs, on tablegc's own
  // tables and their indexes, and on its own transaction.
  static constexpr int64_t kBaseLocks = 32;

  // Factors that scale down the lock budget and `max_stall`. A run lowers them below 1 after a
  // batch has hit one of these limits sooner than predicted.
  struct Caution {
    double locks = 1;
    double stall = 1;
  };

  Sizer(const CostModel& model, const Limits& limits, const Server& server,
        const ServerLoad& server_load, Caution caution = {1, 1});

  // The entries of the lock table that all batches together may use.
  int64_t lock_budget() const { return lock_budget_; }
  // Whether a batch with this many locks leaves enough of the budget for the next batch to lock its
  // tables.
  bool SharesBudget(int64_t locks) const { return connections_ > 1 && locks <= shared_budget_; }
  // The largest number of connections that the limits and the server allow.
  int connections() const { return connections_; }
  // The number of connections that batches are sized for.
  int usual_connections() const;
  // How long a run rests after a batch that took this long, so that a busy server can do its other
  // work. This is zero if the server is not busy, or if `limits.connections` is set.
  absl::Duration RestForServer(absl::Duration batch) const;
  const CostModel& model() const { return model_; }

  // Whether a batch with this many `locks` breaks the limit. kScanShare is no hard limit: a batch
  // that has reached it would merely gain too little from growing.
  bool Breaks(BatchLimit limit, const Load& load, int64_t locks) const;
  std::optional<BatchLimit> FirstBroken(const Load& load, int64_t locks) const;

  // The time from the start of one such batch to the start of the next, on this many connections.
  absl::Duration Interval(Load load, int connections) const;
  // How many batches may be under way at once, including a batch with this load. The answer holds
  // until the next batch starts.
  int ConnectionsFor(const Load& load) const;

 private:
  const CostModel& model_;
  bool fixed_connections_;
  int connections_;
  int64_t lock_budget_;
  int64_t shared_budget_;
  double pressure_;
  absl::Duration max_stall_;
  absl::Duration max_commit_;
  absl::Duration max_replay_;
};

}  // namespace tablegc
