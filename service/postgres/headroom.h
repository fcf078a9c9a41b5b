#pragma once

#include <mutex>

#include "absl/status/statusor.h"
#include "service/core/database/catalog.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// Finds out what one server can spare for batches. All databases of the server share a gauge.
// Thread-safe.
class HeadroomGauge {
 public:
  absl::StatusOr<Headroom> Read(Session& session);

 private:
  const SteadyClock clock_;
  std::mutex mutex_;  // Guards what follows.
  absl::Time fresh_until_ = absl::InfinitePast();
  // The latest shortage that a measurement has found, and when.
  Shortage shortage_ = Shortage::kNone;
  absl::Time short_at_ = absl::InfinitePast();
  double pressure_ = 0;
};

}  // namespace tablegc::postgres
