#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "service/core/database/catalog.h"
#include "service/postgres/pool.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// The standbys that the configuration names, for one database. Thread-safe.
class Standbys {
 public:
  Standbys(Pool& pool, const std::vector<std::string>& conninfos);

  int size() const { return static_cast<int>(nodes_.size()); }

  // Runs the query on each standby. The caller must be in a transaction on the primary. Returns the
  // reason for each standby that did not answer. A standby that failed a moment ago is not asked
  // again yet.
  std::vector<std::string> Ask(const std::string& sql, const Params& params, RowReader read);

  // Returns the names of the standbys that the configuration does not name, and that stream from
  // the primary or from a configured standby. While a configured standby does not answer, the
  // result is empty, since no table has counters then anyway.
  absl::StatusOr<std::vector<std::string>> FindUnseen(Session& primary);

  // Fills in the log's position and the replicas, as far as the server shows them to our role.
  absl::Status ReadProgress(Session& primary, ServerLoad& server_load);

 private:
  struct Node {
    const std::string conninfo;
    std::string failure;
    std::chrono::steady_clock::time_point retry_at;
  };

  Pool& pool_;
  std::mutex mutex_;  // Guards the nodes' failures, and the refusal.
  std::vector<Node> nodes_;
  // The error with which the server last refused ReadProgress(). It is reused for a while, so that
  // repeated errors do not fill the server's log.
  std::string refusal_;
  std::chrono::steady_clock::time_point refused_until_;
};

}  // namespace tablegc::postgres
