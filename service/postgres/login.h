#pragma once

#include <cstdint>
#include <string>

namespace tablegc::postgres {

// libpqxx gives a failed connection no SQLSTATE. The functions here find out why it failed.
enum class LoginFailure : uint8_t {
  kAway,     // The server cannot be reached, or the cause is unknown.
  kRefused,  // The server has rejected the login, and waiting will not help.
  kTooMany,  // The server, the database, the role or a pooler has no connection left.
};

// Classifies the failure by its message, in the English of libpq, PgBouncer and most servers.
LoginFailure FailureByWords(const std::string& message);

// Classifies the failure by connecting once more, for a second at most, and asking libpq to put the
// SQLSTATE into the message.
LoginFailure FailureByTrying(const std::string& conninfo);

}  // namespace tablegc::postgres
