#include "service/core/plan/sizer.h"

#include <algorithm>

namespace tablegc {
namespace {

constexpr double kSmallShare = 0.02;

// The share of `max_stall` for which a batch may plan to hold a live table's lock. The remainder is
// for waiting for the lock, for the commit, and for the model's error.
constexpr double kHoldShare = 0.35;

// The share of `max_replica_lag` that replaying the batches under way may take. The pacer stops new
// batches at half of that limit, and the batches under way add to the lag after that.
constexpr double kReplayShare = 0.25;

// A batch that waits for its turn has one lock for each table, and its drop takes at least three
// for each table. So if every batch keeps to this share of the budget, the waiting batch fits into
// the remainder.
constexpr double kShareOfBudget = 0.75;
constexpr int kUsualConnections = 3;

// A run rests for this many times its last batch's time if other sessions wait for the server all
// the time, and in proportion if they wait less.
constexpr double kRestUnderFullPressure = 16;
constexpr absl::Duration kLongestRest = absl::Seconds(10);

// An additional connection is used only if it speeds the run up by this factor.
constexpr double kWorthAConnection = 1.05;

int AllowedConnections(const Limits& limits, const Headroom& headroom) {
  if (!limits.fixed_connections && headroom.shortage != Shortage::kNone) return 1;
  return static_cast<int>(std::clamp<int64_t>(headroom.connections, 1, limits.connections));
}

}  // namespace

absl::Duration RestBetweenBatches(const Limits& limits) {
  return std::min(limits.max_stall, absl::Seconds(1));
}

absl::Duration RestAfter(const Load& load, Timing timing, const Limits& limits) {
  const absl::Duration full = RestBetweenBatches(limits);
  return (Quarantines(load.action) ? std::min(full, timing.work) : full) - timing.checks;
}

Sizer::Sizer(const CostModel& model, const Limits& limits, const Server& server,
             const ServerLoad& server_load, Caution caution)
    : model_(model),
      fixed_connections_(limits.fixed_connections),
      connections_(AllowedConnections(limits, server_load.headroom)),
      lock_budget_(static_cast<int64_t>(
          limits.lock_share * caution.locks *
          std::max<int64_t>(0, server.lock_capacity - server_load.locks_in_use))),
      shared_budget_(static_cast<int64_t>((lock_budget_ - kBaseLocks) * kShareOfBudget)),
      pressure_(limits.fixed_connections ? 0 : server_load.headroom.pressure),
      max_stall_(limits.max_stall * caution.stall),
      max_commit_(limits.max_commit),
      max_replay_(server_load.replicas.empty()
                      ? absl::InfiniteDuration()
                      : limits.max_replica_lag * kReplayShare / connections_) {}

int Sizer::usual_connections() const {
  return fixed_connections_ ? connections_ : std::min(connections_, kUsualConnections);
}

absl::Duration Sizer::RestForServer(absl::Duration batch) const {
  return std::min(batch * pressure_ * kRestUnderFullPressure, kLongestRest);
}

bool Sizer::Breaks(BatchLimit limit, const Load& load, int64_t locks) const {
  // With a huge shared_buffers, the buffer scan alone may exceed the limit. Smaller batches would
  // only scan more often, so the rest of the commit may always take as long as the scan does.
  const auto exceeds = [&](absl::Duration time, absl::Duration most, const Load& as) {
    return time > most && time > 2 * model_.Overhead(as);
  };
  switch (limit) {
    case BatchLimit::kTables:
      break;
    case BatchLimit::kScanShare:
      return model_.Overhead(load) < model_.Predict(load).total() * kSmallShare;
    case BatchLimit::kLockBudget:
      // If the budget is tiny, sharing it would leave no room for tables.
      return locks > (!load.live && SharesBudget(2 * kBaseLocks) ? shared_budget_ : lock_budget_);
    case BatchLimit::kStall:
      return load.live && model_.Predict(load).work > max_stall_ * kHoldShare;
    case BatchLimit::kCommitTime:
      return exceeds(model_.Predict(load).commit, max_commit_, load);
    case BatchLimit::kReplay:
      return max_replay_ != absl::InfiniteDuration() &&
             exceeds(model_.Replay(load), max_replay_, {load.footprint, load.action});
  }
  return false;
}

std::optional<BatchLimit> Sizer::FirstBroken(const Load& load, int64_t locks) const {
  for (BatchLimit limit : {BatchLimit::kLockBudget, BatchLimit::kStall, BatchLimit::kCommitTime,
                           BatchLimit::kReplay}) {
    if (Breaks(limit, load, locks)) return limit;
  }
  return std::nullopt;
}

absl::Duration Sizer::Interval(Load load, int connections) const {
  load.parallel = connections;
  const Timing timing = model_.Predict(load);
  // Two batches never run their checks at the same time, and never their DROP statements either. So
  // more connections cannot make the interval shorter than the longer of those two parts.
  return std::max({timing.checks, timing.work, timing.total() / connections});
}

int Sizer::ConnectionsFor(const Load& load) const {
  if (load.live) return 1;
  if (fixed_connections_) return connections_;
  int chosen = 1;
  while (chosen < connections_ &&
         Interval(load, chosen + 1) * kWorthAConnection < Interval(load, chosen)) {
    ++chosen;
  }
  return chosen;
}

}  // namespace tablegc
