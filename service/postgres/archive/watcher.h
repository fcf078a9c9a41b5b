#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "absl/time/time.h"
#include "service/postgres/archive/direct_connection.h"

namespace tablegc::postgres {

// Stops work on archives from blocking other sessions. pg_dump cannot yield its locks by itself,
// and neither can a long statement. So a thread watches on a separate connection, and terminates
// any archive session whose transaction has blocked another session for about half of `max_stall`.
// Thread-safe.
class Watcher {
 public:
  Watcher(std::string conninfo, absl::Duration max_stall);
  ~Watcher();

  // Connects, and starts to watch.
  absl::Status Start();

  // Returns an error once the watcher can no longer watch. The work on archives must then stop.
  absl::Status status() const;

  // If the watcher has terminated a session since the last call, returns Aborted with that reason.
  // Otherwise returns `error`.
  absl::Status Explain(absl::Status error);

  // Takes an advisory lock and holds it until this watcher is destroyed. Returns false if another
  // session has the lock. The working connection could not hold such a lock, since the watcher may
  // terminate that connection at any time.
  absl::StatusOr<bool> TryLock(int slot);

 private:
  void Watch();

  const absl::Duration pause_;
  mutable std::mutex mutex_;  // Guards the next three.
  bool stopped_ = false;
  absl::Status status_;
  int64_t gave_way_to_ = 0;  // The process id of the session that was blocked.
  std::condition_variable changed_;
  std::mutex connection_mutex_;
  DirectConnection connection_;
  std::thread thread_;
};

}  // namespace tablegc::postgres
