#pragma once

#include <string>
#include <string_view>

namespace tablegc {

// Where tablegc asks which tables are live: a query, perhaps in another database, or a file.
struct RegistrySource {
  std::string query;
  std::string database;  // Empty for the database that has the tables.
  std::string file;      // An absolute path. If this is set, the other fields are not.
  // The query is an `only_in`, so each table that it does not name is live.
  bool names_garbage = false;

  bool empty() const { return query.empty() && file.empty(); }
  // The key of a rule that has this source.
  std::string_view key() const {
    return !file.empty() ? "unless_listed" : names_garbage ? "only_in" : "unless_in";
  }

  // Spell() writes the source as the one text that is stored, and Read() reads that text. A query
  // in the tables' own database is stored as it is.
  std::string Spell() const;
  static RegistrySource Read(std::string_view spelled);

  friend auto operator<=>(const RegistrySource&, const RegistrySource&) = default;
};

}  // namespace tablegc
