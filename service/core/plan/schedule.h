#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "service/core/plan/groups.h"
#include "service/core/plan/sizer.h"

namespace tablegc {

// The groups that one transaction handles, in the order in which they are dropped.
struct Batch {
  std::vector<int> groups;
  Step step = Step::kDrop;
  int64_t counted = 0;  // The sum of Group::counted() over the groups.
  int64_t freed_pages = 0;
  Load load;
  int live_set = 0;
  // The batch's live tables, and the due tables outside the batch that it also locks.
  std::vector<Oid> touched;
  int64_t locks = 0;
  BatchLimit limit = BatchLimit::kTables;
  bool patient = false;  // The batch may wait for a lock until autovacuum is cancelled.
  Oid lock_first = 0;    // The live table to lock before the others, if the batch has it.
  // The batch leaves enough of the lock budget for another batch to get ready meanwhile.
  bool shares_budget = false;
  // If not 0, the batch's one group is a partition of this live table, and is to be detached
  // concurrently first.
  Oid detach_from = 0;
};

// How much more a run may collect before it reaches its limits.
struct Allowance {
  int64_t tables = std::numeric_limits<int64_t>::max();  // Never exceeded.
  // The bytes still to free. The last group of a batch may exceed this figure.
  int64_t bytes = std::numeric_limits<int64_t>::max();
};

// Forms each batch from the groups only when the caller asks for it, so that the batch is sized by
// the cost model and the lock budget of that moment. The planner simulates a schedule for its
// forecast.
// Two batches that share the lock budget may hold their locks at once: one that has the turn, and
// one that has only locked its tables. Batches that are under way together lock no table in common.
// A batch that locks a live table runs alone, since another batch's work after COMMIT would slow
// it. Borrows the groups; not thread-safe.
class Schedule {
 public:
  explicit Schedule(const Groups& groups);

  // Returns nullopt if no batch can start until a batch is returned or more time has passed.
  std::optional<Batch> Take(const Sizer& sizer, absl::Time now, Allowance allowance = {});

  // The caller must return every batch that it has taken. The batch's groups become pending again,
  // unless the caller then passes them to Finish().
  void Return(const Batch& batch);

  // Records that the group has been collected or set aside, so that no further batch takes it.
  void Finish(int group);
  // Delays `groups` until `until`. From now on they share a batch only with each other.
  void Isolate(std::span<const int> groups, absl::Time until, bool patient = false);
  // Prevents any batch from locking this live table before `until`.
  void Rest(Oid live_table, absl::Time until);
  // Sets whether the partitions of this live table are detached concurrently, one in each batch.
  void DetachConcurrently(Oid parent, bool concurrently);

  const absl::btree_set<int>& pending() const { return pending_; }
  int batches_out() const { return batches_out_; }
  // The number of connections that is worth using, judging by the latest batch.
  int connections() const { return connections_; }
  bool has_room() const { return batches_out_ < connections_; }
  bool done() const { return pending_.empty() && batches_out_ == 0; }

  // Returns the next time at which a delay from Isolate() or Rest() ends.
  absl::Time NextChange(absl::Time now);

 private:
  // Only groups of one cell share a batch. Every group starts in the first cell, and each call of
  // Isolate() adds a cell.
  struct Cell {
    absl::Time not_before = absl::InfinitePast();
    bool patient = false;
  };
  struct Progress {
    int cell = 0;      // Index into `cells_`.
    int taken_by = 0;  // The serial number of the last batch that took the group.
    bool finished = false;
  };

  bool IsReady(int index, absl::Time now) const;

  const Groups& groups_;
  std::vector<Progress> progress_;
  std::vector<Cell> cells_ = {Cell()};
  absl::btree_set<int> pending_;
  absl::flat_hash_set<Oid> locked_;
  absl::flat_hash_set<Oid> busy_parents_;  // Their partitions are detached concurrently.
  absl::flat_hash_map<Oid, absl::Time> resting_;
  absl::btree_set<absl::Time> wake_ups_;
  int connections_ = 1;
  int batches_out_ = 0;
  int serial_ = 0;
};

}  // namespace tablegc
