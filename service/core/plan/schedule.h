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

// The groups of one transaction, in the order to drop them in.
struct Batch {
  std::vector<int> groups;
  Step step = Step::kDrop;
  int64_t counted = 0;  // This and the next add up its groups'.
  int64_t freed_pages = 0;
  Load load;
  int live_set = 0;
  std::vector<Oid> touched;  // Its live tables, and the due ones outside it that it locks.
  int64_t locks = 0;
  BatchLimit limit = BatchLimit::kTables;
  bool patient = false;  // It may wait for autovacuum to give way.
  Oid lock_first = 0;    // Among its live tables.
};

// What a run may still take on.
struct Allowance {
  int64_t tables = std::numeric_limits<int64_t>::max();  // Never exceeded.
  int64_t bytes = std::numeric_limits<int64_t>::max();   // To free. The last group may exceed it.
};

// Cuts groups into batches as they are asked for, so that each is sized by the model and the lock
// budget of its moment. The planner runs it dry for its forecast. Each batch may use the
// whole budget, so the caller takes the next only as the last nears its commit. Batches
// that are out at once lock no table in common, and one that locks a live table is out alone:
// another's tail would slow it. Borrows the groups; not thread-safe.
class Schedule {
 public:
  explicit Schedule(const Groups& groups);

  // Empty if nothing can start before a batch comes back or time passes.
  std::optional<Batch> Take(const Sizer& sizer, absl::Time now, Allowance allowance = {});

  // Every batch comes back. Its groups are pending again, unless the calls below say otherwise.
  void Return(const Batch& batch);

  // The group is collected or set aside.
  void Finish(int group);
  // They wait until then, and never again share a batch with other groups.
  void Isolate(std::span<const int> groups, absl::Time until, bool patient = false);
  // No batch locks this live table until then.
  void Rest(Oid live_table, absl::Time until);

  const absl::btree_set<int>& pending() const { return pending_; }
  int batches_out() const { return batches_out_; }
  // As many as the latest batch has use for.
  int connections() const { return connections_; }
  bool has_room() const { return batches_out_ < connections_; }
  bool done() const { return pending_.empty() && batches_out_ == 0; }

  // When the next wait or rest ends.
  absl::Time NextChange(absl::Time now);

 private:
  struct Progress {
    absl::Time not_before = absl::InfinitePast();
    int cell = 0;      // Only groups of one cell share a batch.
    int taken_by = 0;  // The serial number of the last batch that it was in.
    bool finished = false;
    bool patient = false;
  };

  bool IsReady(int index, absl::Time now) const;

  const Groups& groups_;
  std::vector<Progress> progress_;
  absl::btree_set<int> pending_;
  absl::flat_hash_set<Oid> locked_;
  absl::flat_hash_map<Oid, absl::Time> resting_;
  absl::btree_set<absl::Time> wake_ups_;
  int connections_ = 1;
  int batches_out_ = 0;
  int serial_ = 0;
  int cells_ = 0;
};

}  // namespace tablegc
