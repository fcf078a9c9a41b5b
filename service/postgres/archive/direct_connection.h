#pragma once

#include <libpq-fe.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "service/postgres/connection.h"

namespace tablegc::postgres {

// The application_name of every direct connection, and of pg_dump's session.
inline constexpr char kArchiveApplication[] = "tablegc archive";

// A separate connection to the server, with the session settings that loading a dump needs. Unlike
// Connection, it can feed COPY, and it passes a dump's text through without converting it. Errors
// are Aborted if a lock could not be acquired, Unavailable if the connection is lost, and otherwise
// FailedPrecondition. Only one thread may use it at a time.
class DirectConnection {
 public:
  // While the connection waits for the server, it calls `checkpoint`. An error from `checkpoint`
  // closes the connection.
  DirectConnection(std::string conninfo, std::function<absl::Status()> checkpoint)
      : conninfo_(std::move(conninfo)), checkpoint_(std::move(checkpoint)) {}

  // Connects, unless the connection is there already. Refuses a pooler in transaction mode, where
  // the settings would stay behind for other clients.
  absl::Status Connect();

  int server_major() const { return PQserverVersion(connection_.get()) / 10'000; }
  int pid() const { return pid_; }
  // Keywords that lead another program to this very server. That program's libpq may have other
  // defaults, or choose another host from a list.
  std::string Address() const;
  // The encoding in which dumps of this database are written and loaded.
  std::string encoding() const;

  // Without parameters `sql` may be several statements. If the last is COPY FROM STDIN, call
  // SendRows() and EndRows() next.
  absl::Status Query(const std::string& sql, const Params& params, RowReader read);
  absl::Status Execute(const std::string& sql, const Params& params = {});
  // The first column of each row.
  absl::StatusOr<std::vector<std::string>> Texts(const std::string& sql, const Params& params = {});

  absl::Status SendRows(std::string_view rows);
  absl::Status EndRows();

 private:
  absl::Status RefuseSharedBackend();
  absl::Status Open();
  absl::Status Lost();
  absl::Status ReadResults(RowReader read);

  const std::string conninfo_;
  const std::function<absl::Status()> checkpoint_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  int pid_ = 0;
};

}  // namespace tablegc::postgres
