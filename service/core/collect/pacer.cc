#include "service/core/collect/pacer.h"

#include <algorithm>

#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc {
namespace {

constexpr absl::Duration kSynchronousPatience = absl::Seconds(1);

}  // namespace

absl::Duration Pacer::Lag(int64_t reached, absl::Time now) const {
  const auto ahead = std::partition_point(positions_.begin(), positions_.end(),
                                          [&](const Position& p) { return p.position <= reached; });
  return ahead == positions_.end() ? absl::ZeroDuration() : now - ahead->first_seen;
}

Pace Pacer::Decide(const ServerLoad& server_load, const ControlState& control, const Policy& policy,
                   absl::Time now) {
  const Limits& limits = policy.limits;
  if (positions_.empty() || server_load.log_position > positions_.back().position) {
    positions_.push_back({server_load.log_position, now});
  }

  Pace pace;
  const Replica* slowest = nullptr;
  bool confirming = !server_load.awaits_standby || !server_load.replicas_hidden.empty();
  int64_t needed = server_load.log_position;
  for (const Replica& replica : server_load.replicas) {
    // If our role may not see a standby's position, we assume that the standby is confirming
    // commits. `doctor` warns of the missing privilege.
    confirming |= !replica.slot &&
                  (!replica.flushed ||
                   (replica.synchronous && Lag(*replica.flushed, now) < kSynchronousPatience));
    if (!replica.applied) continue;
    needed = std::min(needed, *replica.applied);
    if (*replica.applied >= server_load.log_position) continue;
    if (AnyMatches(limits.ignore_replicas, replica.name)) continue;
    const absl::Duration lag = std::max(replica.reported_lag, Lag(*replica.applied, now));
    if (lag > pace.replica_lag) {
      pace.replica_lag = lag;
      slowest = &replica;
    }
  }
  while (positions_.size() > 1 && positions_.front().position <= needed) positions_.pop_front();

  const auto wait = [&pace](Throttle throttle, std::string why) {
    return Pace{throttle, std::move(why), pace.replica_lag};
  };
  if (server_load.standby) return wait(Throttle::kUnavailable, "the server is a standby");
  if (control.paused) {
    return wait(Throttle::kPaused, fmt::format("collection is paused ({})", control.pause_note));
  }
  if (!IsOpen(policy.windows, control.now)) {
    return wait(Throttle::kWindow, "no maintenance window is open");
  }
  if (server_load.dump_pid != 0) {
    return wait(Throttle::kDump, fmt::format("pg_dump is running, or pg_restore is (process {})",
                                             server_load.dump_pid));
  }
  if (!confirming) {
    return wait(Throttle::kSynchronousStandby, "no synchronous standby is confirming commits");
  }
  if (slowest != nullptr && pace.replica_lag > limits.max_replica_lag / 2) {
    return wait(Throttle::kReplicaLag,
                fmt::format("{} {} is {} behind, and max_replica_lag is {}",
                            slowest->slot ? "logical slot" : "standby", slowest->name,
                            text::FormatDuration(pace.replica_lag),
                            text::FormatDuration(limits.max_replica_lag)));
  }
  return pace;
}

}  // namespace tablegc
