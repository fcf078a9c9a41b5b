#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "absl/time/time.h"
#include "service/postgres/archive/direct_connection.h"

namespace tablegc::postgres {

// Makes work on archives give way. pg_dump cannot do that by itself, and neither can a long
// statement. So a thread watches on a connection of its own, and ends any archive session whose
// transaction has kept another session waiting for about half of `max_stall`. Thread-safe.
class Watcher {
 public:
  Watcher(std::string conninfo, absl::Duration max_stall);
  ~Watcher();

  // Connects, and starts to watch.
  absl::Status Start();

  // An error once it can no longer watch. The work must then stop.
  absl::Status status() const;

  // If it has ended a session since the last call, returns Aborted with the reason in place of
  // `error`.
  absl::Status Explain(absl::Status error);

  // Takes an advisory lock until this watcher ends, unless another session has it. The working
  // connection could not keep such a lock, since it may be ended at any time.
  absl::StatusOr<bool> TryLock(int slot);

 private:
  void Watch();

  const absl::Duration pause_;
  mutable std::mutex mutex_;  // Guards the next three.
  bool stopped_ = false;
  absl::Status status_;
  int64_t gave_way_to_ = 0;  // A process id.
  std::condition_variable changed_;
  std::mutex connection_mutex_;
  DirectConnection connection_;
  std::thread thread_;
};

}  // namespace tablegc::postgres
