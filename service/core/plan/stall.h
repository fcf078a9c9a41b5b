#pragma once

#include <algorithm>

#include "service/core/database/catalog.h"
#include "service/core/policy/policy.h"

namespace tablegc {

// How `max_stall` is divided up in a transaction that makes the users of a live table wait.

// The longest wait for one lock. It is far below deadlock_timeout, so that in a deadlock tablegc
// gives up before the server can abort the application's transaction.
inline absl::Duration BriefWait(const Limits& limits, const Server& server) {
  return std::min(limits.max_stall * 0.4, server.deadlock_timeout / 4);
}

// The time allowed from the request for the first lock until COMMIT is sent. The remainder of
// `max_stall` is for the commit's flush.
inline absl::Duration StallAllowance(const Limits& limits) { return limits.max_stall * 0.85; }

// The longest wait for a lock that autovacuum holds. The server cancels autovacuum once a session
// has waited for deadlock_timeout.
inline absl::Duration PatientWait(const Server& server) {
  return server.deadlock_timeout + absl::Seconds(2);
}

// How long a batch may be idle in its transaction. If the collector freezes, the server releases
// the batch's locks after this time, unless `max_stall` ends the transaction sooner.
inline constexpr absl::Duration kIdleInBatch = absl::Seconds(5);

}  // namespace tablegc
