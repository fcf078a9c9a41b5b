#pragma once

#include <functional>
#include <optional>
#include <string>

#include "service/postgres/archive/direct_connection.h"
#include "service/postgres/archive/watcher.h"
#include "service/postgres/archive/writer.h"
#include "service/postgres/conninfo.h"
#include "service/postgres/pool.h"

namespace tablegc::postgres {

// The two ways to one database.
struct DirectAccess {
  Pool& pool;
  std::string pooled;  // The connection string that all other work uses.
  Conninfo direct;
  std::string database;
  std::string password_file;  // If set, the password is read from this file.
};

// A direct connection, together with the Watcher that ends it if it blocks another session. Borrows
// `access`. For one thread.
class WatchedConnection {
 public:
  WatchedConnection(const DirectAccess& access, absl::Duration max_stall,
                    std::function<absl::Status()> checkpoint)
      : access_(access), max_stall_(max_stall), checkpoint_(std::move(checkpoint)) {}

  // Connects, unless the connection is there already. Call this before any of the accessors.
  absl::Status Connect();

  DirectConnection& connection() { return *connection_; }
  Watcher& watcher() { return *watcher_; }
  const ProgramLogin& login() const { return login_; }

  // Returns an error if the checkpoint does, or if the watcher can no longer watch.
  absl::Status GoOn() const;
  // Replaces an error of the connection with its cause, if the watcher has ended the session.
  absl::Status Explain(const absl::Status& error);

 private:
  absl::Status CheckThatItIsTheSameDatabase();

  const DirectAccess& access_;
  const absl::Duration max_stall_;
  const std::function<absl::Status()> checkpoint_;
  ProgramLogin login_;
  std::optional<Watcher> watcher_;
  std::optional<DirectConnection> connection_;
};

}  // namespace tablegc::postgres
