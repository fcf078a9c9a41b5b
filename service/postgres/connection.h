#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "service/postgres/encoding.h"
#include "service/postgres/values.h"

namespace tablegc::postgres {

using RowReader = absl::FunctionRef<void(Row&)>;

// Connection::Open() attaches this payload to its error if the server has no connection left.
inline constexpr char kTooManyConnections[] = "tablegc/too_many_connections";

// One connection to a server. No other class uses libpqxx. A Connection never reconnects and starts
// no transaction of its own, so after an error the server refuses every statement until ROLLBACK.
// Errors have the codes that service/core/database/database.h lists. Only one thread may use it at
// a time, except for Sever().
class Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::string& conninfo);
  ~Connection();

  // Without parameters `sql` may be several statements, and the rows are those of the last.
  absl::Status Query(const std::string& sql, const Params& params, RowReader read);
  absl::Status Execute(const std::string& sql, const Params& params = {});

  // Makes the call under way, and every later one, fail as Unavailable.
  void Sever();

 private:
  struct Library;
  explicit Connection(std::unique_ptr<Library> library);

  // Tells the server to stop converting text, if we can do the conversion ourselves. May throw.
  void AgreeOnEncoding();

  std::unique_ptr<Library> library_;
  std::unique_ptr<Encoding> encoding_;  // Set by the first query.
  // A duplicate of libpq's descriptor. Sever() uses the duplicate, because libpq may close its own
  // descriptor and the number may then belong to another file.
  int socket_;
};

}  // namespace tablegc::postgres
