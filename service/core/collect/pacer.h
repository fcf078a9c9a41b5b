#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "service/core/database/catalog.h"
#include "service/core/database/control_state.h"
#include "service/core/managed/pace.h"
#include "service/core/policy/policy.h"

namespace tablegc {

// Decides from the server's condition whether the next batch may start. The pacer measures lag
// itself, as the age of the oldest WAL position that it has seen and a replica has not reached. It
// does so because the server's own lag figure stops growing while a replica is stuck, and because
// slots have no such figure. Not thread-safe.
class Pacer {
 public:
  Pace Decide(const ServerLoad& server_load, const ControlState& control, const Policy& policy,
              absl::Time now);

 private:
  absl::Duration Lag(int64_t reached, absl::Time now) const;

  struct Position {
    int64_t position;
    absl::Time first_seen;
  };
  std::deque<Position> positions_;  // In ascending order.
};

}  // namespace tablegc
