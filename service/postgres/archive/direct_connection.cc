#include "service/postgres/archive/direct_connection.h"

#include <poll.h>

#include <array>
#include <set>

#include "absl/strings/ascii.h"
#include "common/status.h"
#include "common/text/printable.h"
#include "service/postgres/conninfo.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

constexpr char kAskForPid[] = "SELECT pg_catalog.pg_backend_pid()";

std::string Words(const char* message) {
  return text::Printable(
      std::string(absl::StripAsciiWhitespace(message == nullptr ? "" : message)));
}

// The detail of an error can quote a whole row, so only its main message is passed on.
absl::Status ErrorOf(const PGresult* result) {
  const char* const code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  if (code == nullptr) return absl::UnavailableError(Words(PQresultErrorMessage(result)));
  const std::string_view state = code;
  const std::string words = Words(PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
  if (state == "55P03" || state.starts_with("40")) return absl::AbortedError(words);
  return absl::FailedPreconditionError(words);
}

void Cancel(PGconn* connection) {
  const std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> request(PQgetCancel(connection),
                                                                   PQfreeCancel);
  std::array<char, 256> ignored{};
  if (request != nullptr) PQcancel(request.get(), ignored.data(), ignored.size());
}

}  // namespace

absl::Status DirectConnection::Open() {
  connection_.reset(PQconnectdb(conninfo_.c_str()));
  if (PQstatus(connection_.get()) != CONNECTION_OK) return Lost();
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  return Query(kAskForPid, {}, [this](Row& row) { pid_ = static_cast<int>(row.Int()); });
}

absl::Status DirectConnection::Connect() {
  if (connection_ != nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(Open());
  // A pooler or a proxy announces a process id that differs from the real backend's.
  absl::Status status =
      PQbackendPID(connection_.get()) == pid_ ? absl::OkStatus() : RefuseSharedBackend();
  if (status.ok()) status = Execute(sql::kArchiveSettings);
  if (!status.ok()) connection_.reset();
  return status;
}

// Fails if two connections ever share or change their backends. That reveals a pooler in
// transaction mode, which lends our backend to the next client or gives us another backend.
absl::Status DirectConnection::RefuseSharedBackend() {
  constexpr int kRounds = 3;
  DirectConnection other(conninfo_, checkpoint_);
  RETURN_IF_ERROR(other.Open());
  bool shared = other.pid_ == pid_;
  for (int round = 0; round < kRounds; ++round) {
    for (DirectConnection* one : {this, &other})
      RETURN_IF_ERROR(
          one->Query(kAskForPid, {}, [&](Row& row) { shared |= row.Int() != one->pid_; }));
  }
  if (!shared) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the connection goes through a pooler in transaction mode, but DETACH CONCURRENTLY and "
      "archives need a direct connection. Set direct_postgres to a connection string that bypasses "
      "the pooler or, if "
      "there is no configuration file, connect to the server itself");
}

std::string DirectConnection::Address() const {
  const PGconn* const connection = connection_.get();
  return Keyword("host", PQhost(connection)) + Keyword("hostaddr", PQhostaddr(connection)) +
         Keyword("port", PQport(connection));
}

// A SQL_ASCII database can hold any bytes, which the server would reject if it had to convert them
// to UTF-8. So such a database is dumped as SQL_ASCII.
std::string DirectConnection::encoding() const {
  const char* const own = PQparameterStatus(connection_.get(), "server_encoding");
  return own != nullptr && std::string_view(own) == "SQL_ASCII" ? own : "UTF8";
}

absl::Status DirectConnection::Lost() {
  const std::string words = connection_ ? Words(PQerrorMessage(connection_.get())) : "";
  connection_.reset();
  return absl::UnavailableError(words.empty() ? "the connection to the server was lost" : words);
}

absl::Status DirectConnection::ReadResults(RowReader read) {
  PGconn* const connection = connection_.get();
  absl::Status status;
  std::vector<const char*> fields;
  while (true) {
    while (PQisBusy(connection) != 0) {
      if (absl::Status going_on = checkpoint_(); !going_on.ok()) {
        Cancel(connection);
        connection_.reset();
        return going_on;
      }
      pollfd socket = {PQsocket(connection), POLLIN};
      poll(&socket, 1, /*timeout=*/100);
      if (PQconsumeInput(connection) == 0) return Lost();
    }
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(connection), PQclear);
    if (PQstatus(connection) != CONNECTION_OK) return Lost();
    if (result == nullptr || PQresultStatus(result.get()) == PGRES_COPY_IN) return status;
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) status.Update(ErrorOf(result.get()));
    for (int r = 0; r < PQntuples(result.get()); ++r) {
      fields.clear();
      for (int f = 0; f < PQnfields(result.get()); ++f)
        fields.push_back(PQgetisnull(result.get(), r, f) ? nullptr
                                                         : PQgetvalue(result.get(), r, f));
      Row row(fields);
      read(row);
    }
  }
}

absl::Status DirectConnection::Query(const std::string& sql, const Params& params, RowReader read) {
  if (connection_ == nullptr) return Lost();
  std::vector<const char*> values;
  for (const Param& value : params.values()) values.push_back(value ? value->c_str() : nullptr);
  const int sent = values.empty() ? PQsendQuery(connection_.get(), sql.c_str())
                                  : PQsendQueryParams(connection_.get(), sql.c_str(),
                                                      static_cast<int>(values.size()), nullptr,
                                                      values.data(), nullptr, nullptr, 0);
  return sent == 0 ? Lost() : ReadResults(read);
}

absl::Status DirectConnection::Execute(const std::string& sql, const Params& params) {
  return Query(sql, params, [](Row&) {});
}

absl::StatusOr<std::vector<std::string>> DirectConnection::Texts(const std::string& sql,
                                                                 const Params& params) {
  std::vector<std::string> texts;
  RETURN_IF_ERROR(Query(sql, params, [&](Row& row) { texts.push_back(row.Text()); }));
  return texts;
}

absl::Status DirectConnection::SendRows(std::string_view rows) {
  if (connection_ == nullptr) return Lost();
  return PQputCopyData(connection_.get(), rows.data(), static_cast<int>(rows.size())) == 1
             ? absl::OkStatus()
             : Lost();
}

absl::Status DirectConnection::EndRows() {
  if (connection_ == nullptr || PQputCopyEnd(connection_.get(), nullptr) != 1) return Lost();
  return ReadResults([](Row&) {});
}

}  // namespace tablegc::postgres
