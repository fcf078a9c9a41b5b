#pragma once

#include <functional>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "service/core/database/oid.h"

namespace tablegc {

struct DetachLimits {
  absl::Duration max_stall;  // The detacher gives way before it blocks anyone for this long.
  absl::Duration patience;   // The longest wait for other transactions to end.
  // Is called while the detacher waits. An error from it ends the wait.
  std::function<absl::Status()> checkpoint = [] { return absl::OkStatus(); };
};

// Detaches partitions with DETACH PARTITION CONCURRENTLY, which blocks no query on the parent. That
// statement commits as it goes, so the caller must have stored a quarantine mark for the partition
// first. Among all instances, a database has only one Detacher at a time. For one thread.
class Detacher {
 public:
  virtual ~Detacher() = default;

  // After an error, the partition may be attached, detached, or half way between the two.
  virtual absl::Status Detach(Oid partition) = 0;

  // Completes a Detach() that has stopped half way. If that Detach() never got started, the
  // partition remains attached.
  virtual absl::Status Settle(Oid partition) = 0;
};

}  // namespace tablegc
