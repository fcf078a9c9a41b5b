#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tablegc::postgres {

// Returns one key='value' part of a connection string. If a key appears twice, libpq uses the later
// value.
std::string Keyword(const std::string& key, const std::string& value);

// How to reach a server. It may hold a password, so it appears in no message.
class Conninfo {
 public:
  // A libpq keyword string or URI.
  static absl::StatusOr<Conninfo> Parse(const std::string& text);
  static absl::StatusOr<std::vector<Conninfo>> ParseAll(const std::vector<std::string>& texts);

  // Returns the database that the connection string names, or else $PGDATABASE. May be empty.
  std::string database() const;

  // Returns the database that psql would connect to. Its name may come from a service file, or be
  // the name of the role.
  std::string DefaultDatabase() const;

  // Returns the options that the connection string itself gives, without any secret.
  std::string Visible() const;

  bool SameServerAs(const Conninfo& other) const;

  // A keyword string for `database`, with timeouts and keepalives where none were given.
  std::string For(const std::string& database) const;

  // Like For(), but without any secret. The result is for the arguments of another program, which
  // anyone can see.
  std::string ForProgram(const std::string& database, const std::string& application) const;
  std::string password() const;  // Empty if the connection string has no password.

 private:
  std::map<std::string, std::string> options_;
};

}  // namespace tablegc::postgres
