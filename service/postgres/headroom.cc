#include "service/postgres/headroom.h"

#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

constexpr absl::Duration kCoresFresh = absl::Seconds(1);
// A single measurement can miss a shortage, so a shortage is reported for this long after it was
// last seen.
constexpr absl::Duration kShortageLasts = absl::Seconds(5);

// Batches leave this many connections free for this service's other work and for other clients.
constexpr int kConnectionsLeftFree = 5;
constexpr double kMostTimeWithoutCore = 0.3;

// The pressure is a moving average, in which the latest measurement has this weight. It counts only
// above kLeastPressure, because even a quiet application queues for a moment behind our own commit.
constexpr double kWeightOfLatest = 0.25;
constexpr double kLeastPressure = 0.3;

}  // namespace

absl::StatusOr<double> HeadroomGauge::TimeWithoutCore(Session& session, absl::Time now) {
  if (const std::lock_guard lock(mutex_); now - cores_tested_at_ < kCoresFresh)
    return time_without_core_;
  ASSIGN_OR_RETURN(const double lost, session.One(sql::kTimeWithoutCore, {}, &Row::Real));
  const std::lock_guard lock(mutex_);
  cores_tested_at_ = now;
  return time_without_core_ = lost;
}

absl::StatusOr<Headroom> HeadroomGauge::Measure(Session& session, absl::Time now) {
  struct Others {
    int64_t spare_connections;
    int64_t working;
    int64_t waiting_for_disk;
  };
  ASSIGN_OR_RETURN(const Others others,
                   session.One(sql::kOtherSessions, {kConnectionsLeftFree},
                               [](Row& row) { return Others{row.Int(), row.Int(), row.Int()}; }));
  Headroom found;
  found.connections = others.spare_connections;
  if (others.waiting_for_disk > 1 && 2 * others.waiting_for_disk >= others.working) {
    found.shortage = Shortage::kDisk;
    found.pressure = static_cast<double>(others.waiting_for_disk) / others.working;
  } else if (others.working > 0) {
    ASSIGN_OR_RETURN(const double lost, TimeWithoutCore(session, now));
    if (lost <= kMostTimeWithoutCore) return found;
    found.shortage = Shortage::kProcessor;
    found.pressure = lost;
  }
  return found;
}

absl::StatusOr<Headroom> HeadroomGauge::Read(Session& session) {
  const absl::Time now = clock_.Now();
  ASSIGN_OR_RETURN(Headroom headroom, Measure(session, now));

  const std::lock_guard lock(mutex_);
  const double weight = now - read_at_ < kShortageLasts ? kWeightOfLatest : 1;
  pressure_ += weight * (headroom.pressure - pressure_);
  read_at_ = now;
  if (headroom.shortage != Shortage::kNone) {
    shortage_ = headroom.shortage;
    short_at_ = now;
  }
  const bool lasts = now - short_at_ < kShortageLasts;
  headroom.shortage = lasts ? shortage_ : Shortage::kNone;
  headroom.pressure = lasts && pressure_ > kLeastPressure ? pressure_ : 0;
  return headroom;
}

}  // namespace tablegc::postgres
