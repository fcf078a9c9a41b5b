#include "service/postgres/connection.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <pqxx/pqxx>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/text/printable.h"
#include "service/core/database/database.h"
#include "service/postgres/login.h"

namespace tablegc::postgres {
namespace {

using Code = absl::StatusCode;

// Maps the beginning of a SQLSTATE to a status code. The first match wins.
constexpr std::array<std::pair<std::string_view, Code>, 19> kCodes = {{
    {"55P03", Code::kAborted},             // lock_not_available
    {"40", Code::kAborted},                // deadlock_detected and its kin
    {"57014", Code::kDeadlineExceeded},    // query_canceled
    {"53200", Code::kResourceExhausted},   // out_of_memory, which includes the lock table's
    {"42P01", Code::kNotFound},            // undefined_table
    {"3F000", Code::kNotFound},            // invalid_schema_name
    {"42809", Code::kNotFound},            // wrong_object_type: the name is no longer a table's
    {"42P07", Code::kAlreadyExists},       // duplicate_table
    {"42710", Code::kAlreadyExists},       // duplicate_object
    {"23505", Code::kAlreadyExists},       // unique_violation
    {"23503", Code::kFailedPrecondition},  // foreign_key_violation
    {"2BP01", Code::kFailedPrecondition},  // dependent_objects_still_exist
    {"42501", Code::kPermissionDenied},    // insufficient_privilege
    {"08", Code::kUnavailable},            // connection_exception
    {"53", Code::kUnavailable},            // insufficient_resources
    {"57", Code::kUnavailable},            // operator_intervention
    {"25006", Code::kUnavailable},         // read_only_sql_transaction
    {"25P03", Code::kUnavailable},         // idle_in_transaction_session_timeout
    {"22021", Code::kInvalidArgument},     // character_not_in_repertoire
}};

Code CodeOf(std::string_view sqlstate) {
  for (const auto& [prefix, code] : kCodes) {
    if (sqlstate.starts_with(prefix)) return code;
  }
  // An error without a SQLSTATE did not come from the server.
  return sqlstate.empty() ? Code::kUnavailable : Code::kUnknown;
}

// Turns an error message into one line, without the severity and the excerpts of our own SQL.
std::string OneLineMessage(const std::string& message) {
  std::vector<absl::string_view> lines;
  for (absl::string_view line : absl::StrSplit(message, '\n', absl::SkipWhitespace())) {
    line = absl::StripAsciiWhitespace(absl::StripPrefix(line, "ERROR:"));
    if (absl::StartsWith(line, "LINE ") || absl::StartsWith(line, "CONTEXT:")) break;
    if (!absl::StartsWith(line, "HINT:") || !absl::StrContains(line, "CASCADE"))
      lines.push_back(line);
  }
  return absl::StrJoin(lines, " ");
}

// libpqxx 6.4 gives some errors a class instead of a SQLSTATE.
absl::Status CurrentException(const Encoding& encoding) {
  const auto words = [&](const std::exception& error) {
    return OneLineMessage(encoding.FromServer(error.what()));
  };
  try {
    throw;
  } catch (const pqxx::disk_full& error) {
    absl::Status status = absl::UnavailableError(
        words(error) +
        " The disk is full. A run needs a few megabytes for its ledger: drop that much "
        "garbage by hand, or enlarge the disk, and run again");
    status.SetPayload(kDiskFull, absl::Cord());
    return status;
  } catch (const pqxx::insufficient_privilege& error) {
    return absl::PermissionDeniedError(words(error));
  } catch (const pqxx::transaction_rollback& error) {
    return absl::AbortedError(words(error));
  } catch (const pqxx::sql_error& error) {
    return {CodeOf(error.sqlstate()), words(error)};
  } catch (const std::exception& error) {
    // libpqxx 6.4 finds out only afterwards that the server has ended the session.
    const std::string message = words(error);
    return absl::UnavailableError(message.starts_with("Could not obtain client encoding")
                                      ? "the connection to the server was lost"
                                      : message);
  }
}

bool IsAscii(const char* text) {
  while (*text != 0 && absl::ascii_isascii(*text)) ++text;
  return *text == 0;
}

pqxx::result Run(pqxx::nontransaction& work, const std::string& sql,
                 const std::vector<const char*>& values) {
  if (values.empty()) return work.exec(sql);
#if PQXX_VERSION_MAJOR == 6
  return work.exec_params(sql, pqxx::prepare::make_dynamic_params(values));
#else
  pqxx::params list;
  for (const char* value : values) value ? list.append(pqxx::zview(value)) : list.append();
#if PQXX_VERSION_MAJOR == 7 && PQXX_VERSION_MINOR < 10
  return work.exec_params(sql, list);
#else
  return work.exec(sql, list);
#endif
#endif
}

}  // namespace

struct Connection::Library {
  explicit Library(const std::string& conninfo) : connection(conninfo), work(connection) {
#if PQXX_VERSION_MAJOR == 6
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    connection.inhibit_reactivation(true);
#pragma GCC diagnostic pop
#endif
  }

  pqxx::connection connection;
  pqxx::nontransaction work;
};

Connection::Connection(std::unique_ptr<Library> library)
    : library_(std::move(library)),
      socket_(fcntl(library_->connection.sock(), F_DUPFD_CLOEXEC, 0)) {}

Connection::~Connection() { close(socket_); }

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const std::string& conninfo) {
  const auto started = std::chrono::steady_clock::now();
  try {
    return std::unique_ptr<Connection>(new Connection(std::make_unique<Library>(conninfo)));
  } catch (const std::exception& error) {
    const std::string message = text::Printable(OneLineMessage(error.what()));
    const bool answered = std::chrono::steady_clock::now() - started < std::chrono::seconds(1);
    LoginFailure failure = FailureByWords(message);
    if (failure == LoginFailure::kAway && answered) failure = FailureByTrying(conninfo);
    if (failure == LoginFailure::kRefused) return absl::UnauthenticatedError(message);
    absl::Status status = absl::UnavailableError(message);
    if (failure == LoginFailure::kTooMany) status.SetPayload(kTooManyConnections, absl::Cord());
    return status;
  }
}

void Connection::AgreeOnEncoding() {
  const auto name = library_->work.exec("SHOW server_encoding").at(0).at(0).as<std::string>();
  std::unique_ptr<Encoding> own = Encoding::Named(name);
  if (own != nullptr && name != "UTF8") library_->work.exec("SET client_encoding = SQL_ASCII");
  encoding_ = own ? std::move(own) : Encoding::Named("UTF8");
}

absl::Status Connection::Query(const std::string& sql, const Params& params, RowReader read) {
  // Every server encoding represents ASCII unchanged, so most text needs no converted copy.
  std::deque<std::string> copies;
  const auto convert = [&](const char* text, auto direction) {
    if (text == nullptr || IsAscii(text)) return text;
    return copies.emplace_back(std::invoke(direction, *encoding_, text)).c_str();
  };
  try {
    if (encoding_ == nullptr) AgreeOnEncoding();
    std::vector<const char*> fields;
    for (const Param& value : params.values()) {
      fields.push_back(convert(value ? value->c_str() : nullptr, &Encoding::ToServer));
    }
    const pqxx::result result =
        Run(library_->work, convert(sql.c_str(), &Encoding::ToServer), fields);
    for (const auto& row : result) {
      copies.clear();
      fields.clear();
      // NOLINTNEXTLINE(modernize-loop-convert): that would copy each field's two shared pointers.
      for (auto field = row.begin(), end = row.end(); field != end; ++field) {
        // c_str() is empty for a null. is_null() is slower, so it is called only for empty text.
        const char* text = field->c_str();
        fields.push_back(*text == 0 && field->is_null() ? nullptr
                                                        : convert(text, &Encoding::FromServer));
      }
      Row reader(fields);
      read(reader);
    }
    return absl::OkStatus();
  } catch (const std::exception&) {
    return CurrentException(encoding_ ? *encoding_ : *Encoding::Named("UTF8"));
  }
}

absl::Status Connection::Execute(const std::string& sql, const Params& params) {
  return Query(sql, params, [](Row&) {});
}

void Connection::Sever() { shutdown(socket_, SHUT_RDWR); }

}  // namespace tablegc::postgres
