#pragma once

#include <mutex>

#include "absl/status/statusor.h"
#include "service/core/database/catalog.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// Finds out what the server can spare. One look can miss a shortage, so the gauge looks on every
// call until it has seen one, and then at most once a second. Thread-safe.
class HeadroomGauge {
 public:
  absl::StatusOr<Headroom> Read(Session& session);

 private:
  // Testing the cores costs the server up to 20 ms, so this returns true at most once a second.
  bool MayTestCores();

  const SteadyClock clock_;
  std::mutex mutex_;  // Guards what follows.
  Headroom latest_;
  absl::Time read_at_ = absl::InfinitePast();
  absl::Time cores_tested_at_ = absl::InfinitePast();
  absl::Time short_at_ = absl::InfinitePast();
};

}  // namespace tablegc::postgres
