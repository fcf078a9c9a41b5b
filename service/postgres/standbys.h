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

  // Runs the query on each, from within a transaction on the primary. Returns why, for each that
  // did not answer. One that failed a moment ago is not waited for again.
  std::vector<std::string> Ask(const std::string& sql, const Params& params, RowReader read);

  // The names of the standbys that stream from the primary or from one of ours, and are none of
  // ours.
  // While one of ours does not answer, the result is empty: no table has counters then anyway.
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
  std::string
      refusal_;  // Of the last ReadProgress(). It stands for a while, to spare the server's log.
  std::chrono::steady_clock::time_point refused_until_;
};

}  // namespace tablegc::postgres
