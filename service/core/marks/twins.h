// Finds names that could mean two tables. SQL reads the unquoted name scratch.Orders as the table
// scratch.orders. But psql prints the different table scratch."Orders" without its quotes, so a
// user who has copied scratch.Orders from psql's output means that table.
#pragma once

#include <string>
#include <vector>

#include "service/core/marks/marks.h"

namespace tablegc {

// Names of tables and of whole schemas, as the user wrote them.
struct WrittenNames {
  std::vector<std::string> tables;
  std::vector<std::string> schemas;
  std::string default_schema;
};

// Two objects that one written name could mean.
struct Twins {
  TableName folded;
  TableName spelled;
};

// Returns both meanings of each name for which both exist, in quarantine or not. Schemas that the
// caller may not use are left out. Reads the database only if a name has unquoted capitals.
absl::StatusOr<std::vector<Twins>> FindTwins(ManagedDatabase& database, const Call& call,
                                             const WrittenNames& written);

// Returns InvalidArgument if FindTwins() finds any.
absl::Status RefuseTwins(ManagedDatabase& database, const Call& call, const WrittenNames& written);

}  // namespace tablegc
