#pragma once

#include <string>
#include <vector>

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

// What such a command is told about the server's standbys.
struct StandbyOptions {
  std::vector<std::string> read;    // Connection strings of standbys whose reads count as use.
  std::vector<std::string> unread;  // Globs for the names of standbys on which nobody reads.

  absl::Status AddTo(Config& config) const;
  // Returns these options for the reader to paste, each after a space. Any password is left out.
  std::string Spell() const;
};

}  // namespace tablegc
