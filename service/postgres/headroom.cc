#include "service/postgres/headroom.h"

#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// Measuring a busy server takes about 50 ms, so the result is reused for this long.
constexpr absl::Duration kFresh = absl::Seconds(1);
// Finding the server idle is quick. It may also have been only a lull, so it is soon checked again.
constexpr absl::Duration kFreshIfIdle = absl::Milliseconds(150);
// A measurement can fall into a lull, so a shortage is reported for this long after it was last
// seen. Its pressure is halved by each measurement that finds none.
constexpr absl::Duration kShortageLasts = absl::Seconds(5);

// A look is one reading of pg_stat_activity, and a single look can mislead. The sessions of a
// saturated application are sometimes all between statements, and those of a quiet application
// queue for a moment behind our own commit. So a measurement adds up several looks.
constexpr int kLooks = 10;
constexpr absl::Duration kBetweenLooks = absl::Milliseconds(3);
// A measurement ends early if this many looks in a row find no working session.
constexpr int kIdleLooks = 3;

// Batches leave this many connections free for this service's other work and for other clients.
constexpr int kConnectionsLeftFree = 5;
constexpr double kMostTimeWithoutCore = 0.3;

struct Others {
  int64_t spare_connections = 0;
  int64_t working = 0;
  int64_t waiting_for_disk = 0;
};

absl::StatusOr<Others> Look(Session& session) {
  RETURN_IF_ERROR(session.Execute("SELECT pg_stat_clear_snapshot()"));
  return session.One(sql::kOtherSessions, {kConnectionsLeftFree},
                     [](Row& row) { return Others{row.Int(), row.Int(), row.Int()}; });
}

// `sum` is the first look, which the caller has already taken. Returns nothing if the server is
// idle.
absl::StatusOr<std::optional<Headroom>> Measure(Session& session, const Clock& clock, Others sum) {
  int idle = sum.working == 0;
  for (int looks = 1; looks < kLooks; ++looks) {
    if (sum.working > 0) clock.Sleep(kBetweenLooks);
    ASSIGN_OR_RETURN(const Others others, Look(session));
    idle = others.working == 0 ? idle + 1 : 0;
    if (idle == kIdleLooks) return std::nullopt;
    sum.working += others.working;
    sum.waiting_for_disk += others.waiting_for_disk;
  }
  if (sum.waiting_for_disk > kLooks && 2 * sum.waiting_for_disk >= sum.working) {
    return Headroom{.shortage = Shortage::kDisk,
                    .pressure = static_cast<double>(sum.waiting_for_disk) / sum.working};
  }
  ASSIGN_OR_RETURN(const double lost, session.One(sql::kTimeWithoutCore, {}, &Row::Real));
  if (lost <= kMostTimeWithoutCore) return Headroom{};
  return Headroom{.shortage = Shortage::kProcessor, .pressure = lost};
}

}  // namespace

absl::StatusOr<Headroom> HeadroomGauge::Read(Session& session) {
  ASSIGN_OR_RETURN(const Others others, Look(session));
  const absl::Time now = clock_.Now();
  std::unique_lock lock(mutex_);
  if (now >= fresh_until_) {
    fresh_until_ = now + kFresh;  // Other callers use the previous result meanwhile.
    lock.unlock();
    ASSIGN_OR_RETURN(const std::optional<Headroom> measured, Measure(session, clock_, others));
    const Headroom found = measured.value_or(Headroom{});
    lock.lock();
    if (!measured) fresh_until_ = now + kFreshIfIdle;
    pressure_ = found.shortage == Shortage::kNone ? pressure_ / 2 : found.pressure;
    if (found.shortage != Shortage::kNone) {
      shortage_ = found.shortage;
      short_at_ = now;
    }
  }
  if (now - short_at_ >= kShortageLasts) return Headroom{others.spare_connections};
  return Headroom{others.spare_connections, shortage_, pressure_};
}

}  // namespace tablegc::postgres
