#pragma once

#include <mutex>

#include "absl/status/statusor.h"
#include "service/core/database/catalog.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// Finds out what the server can spare, from the latest few measurements. Thread-safe.
class HeadroomGauge {
 public:
  absl::StatusOr<Headroom> Read(Session& session);

 private:
  absl::StatusOr<Headroom> Measure(Session& session, absl::Time now);
  // The test costs the server up to 20 ms, so its result is reused for a second.
  absl::StatusOr<double> TimeWithoutCore(Session& session, absl::Time now);

  const SteadyClock clock_;
  std::mutex mutex_;  // Guards what follows.
  double pressure_ = 0;
  absl::Time read_at_ = absl::InfinitePast();
  Shortage shortage_ = Shortage::kNone;
  absl::Time short_at_ = absl::InfinitePast();
  double time_without_core_ = 0;
  absl::Time cores_tested_at_ = absl::InfinitePast();
};

}  // namespace tablegc::postgres
