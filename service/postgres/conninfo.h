#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"

namespace tablegc::postgres {

// One part of a keyword string. Of two with the same key, the later counts.
std::string Keyword(const std::string& key, const std::string& value);

// How to reach a server. It may hold a password, so it appears in no message.
class Conninfo {
 public:
  // A libpq keyword string or URI.
  static absl::StatusOr<Conninfo> Parse(const std::string& text);

  // The database that it names, or else $PGDATABASE; may be empty.
  std::string database() const;

  // The one that psql would connect to, which may come from a service file or be named like the
  // role.
  std::string DefaultDatabase() const;

  // Only what it says itself, and no secret.
  std::string Visible() const;

  bool SameServerAs(const Conninfo& other) const;

  // A keyword string for `database`, with timeouts and keepalives where none were given.
  std::string For(const std::string& database) const;

  // The same for another program, whose arguments anyone can see. It has no secret in it.
  std::string ForProgram(const std::string& database, const std::string& application) const;
  std::string password() const;  // Empty if it has none.

 private:
  std::map<std::string, std::string> options_;
};

}  // namespace tablegc::postgres
