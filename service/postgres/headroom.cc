#include "service/postgres/headroom.h"

#include <algorithm>

#include "absl/functional/function_ref.h"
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

// Returns the shortage and the pressure.
absl::StatusOr<Headroom> FindShortage(Session& session, const Others& others,
                                      absl::FunctionRef<bool()> may_test_cores) {
  if (others.working == 0) return Headroom{};
  if (others.waiting_for_disk > 1 && 2 * others.waiting_for_disk >= others.working) {
    return Headroom{.shortage = Shortage::kDisk,
                    .pressure = static_cast<double>(others.waiting_for_disk) / others.working};
  }
  if (!may_test_cores()) return Headroom{};
  ASSIGN_OR_RETURN(const double lost, session.One(sql::kTimeWithoutCore, {}, &Row::Real));
  if (lost <= kMostTimeWithoutCore) return Headroom{};
  return Headroom{.shortage = Shortage::kProcessor, .pressure = lost};
}

}  // namespace

bool HeadroomGauge::MayTestCores() {
  const absl::Time now = clock_.Now();
  const std::lock_guard lock(mutex_);
  if (latest_.shortage == Shortage::kNone && now - cores_tested_at_ < kFresh) return false;
  cores_tested_at_ = now;
  return true;
}

absl::StatusOr<Headroom> HeadroomGauge::Read(Session& session) {
  const absl::Time now = clock_.Now();
  if (const std::lock_guard lock(mutex_);
      latest_.shortage != Shortage::kNone && now - read_at_ < kFresh)
    return latest_;
  ASSIGN_OR_RETURN(const Others others,
                   session.One(sql::kOtherSessions, {kConnectionsLeftFree},
                               [](Row& row) { return Others{row.Int(), row.Int(), row.Int()}; }));
  ASSIGN_OR_RETURN(const Headroom found,
                   FindShortage(session, others, [this] { return MayTestCores(); }));

  const std::lock_guard lock(mutex_);
  read_at_ = now;
  latest_.connections = others.spare_connections;
  if (found.shortage != Shortage::kNone) short_at_ = now;
  if (found.shortage != Shortage::kNone || now - short_at_ >= kShortageLasts)
    latest_.shortage = found.shortage;
  // The pressure fades faster than the shortage, since our own batches may have caused it.
  latest_.pressure =
      latest_.shortage == Shortage::kNone ? 0 : std::max(found.pressure, latest_.pressure / 2);
  return latest_;
}

}  // namespace tablegc::postgres
