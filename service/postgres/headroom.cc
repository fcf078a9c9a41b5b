#include "service/postgres/headroom.h"

#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

constexpr absl::Duration kFresh = absl::Seconds(1);
// A single measurement can miss a shortage, so a shortage is reported for this long after it was
// last seen.
constexpr absl::Duration kShortageLasts = absl::Seconds(5);

// Batches leave this many connections free for this service's other work and for other clients.
constexpr int kConnectionsLeftFree = 5;
constexpr double kMostTimeWithoutCore = 0.3;

struct Others {
  int64_t spare_connections;
  int64_t working;
  int64_t waiting_for_disk;
};

absl::StatusOr<Shortage> FindShortage(Session& session, const Others& others) {
  if (others.working == 0) return Shortage::kNone;
  if (others.waiting_for_disk > 1 && 2 * others.waiting_for_disk >= others.working) {
    return Shortage::kDisk;
  }
  ASSIGN_OR_RETURN(const double lost, session.One(sql::kTimeWithoutCore, {}, &Row::Real));
  return lost > kMostTimeWithoutCore ? Shortage::kProcessor : Shortage::kNone;
}

}  // namespace

absl::StatusOr<Headroom> HeadroomGauge::Read(Session& session) {
  const absl::Time now = clock_.Now();
  if (const std::lock_guard lock(mutex_); now - read_at_ < kFresh) return latest_;
  ASSIGN_OR_RETURN(const Others others,
                   session.One(sql::kOtherSessions, {kConnectionsLeftFree},
                               [](Row& row) { return Others{row.Int(), row.Int(), row.Int()}; }));
  ASSIGN_OR_RETURN(const Shortage shortage, FindShortage(session, others));

  const std::lock_guard lock(mutex_);
  read_at_ = now;
  latest_.connections = others.spare_connections;
  if (shortage != Shortage::kNone) short_at_ = now;
  if (shortage != Shortage::kNone || now - short_at_ >= kShortageLasts) latest_.shortage = shortage;
  return latest_;
}

}  // namespace tablegc::postgres
