#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "service/config/config.h"

namespace tablegc {

// The database of a command that has no configuration file. It is found as psql would find it.
struct DatabaseOptions {
  std::string postgres;  // A connection string, a URI, or just a database's name.
  std::string database;

  // Returns a configuration that manages no schema, listens on no address, and never prunes
  // the ledger.
  absl::StatusOr<Config> ToConfig() const;

  // Returns `command` with these options, for the reader to paste. Any password is left out.
  std::string Spell(const std::string& command) const;
  // The same for the program alone, so that any command can follow.
  std::string SpellProgram() const;
};

}  // namespace tablegc
