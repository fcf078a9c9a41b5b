// A signpost is a view under the old name of a table in quarantine. It has no rows. It answers
// every query with an error that says where the table is, and it counts those queries. The
// catalog's listings and its lookups by name leave signposts out. docs/telling-owners.md describes
// them.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/database/table.h"

namespace tablegc {

// A signpost that has yet to be put up, or whose table is no longer in quarantine.
struct SignpostChore {
  TableName moved;  // The table's name in quarantine.
  std::string origin_schema;
  bool outdated = false;
  std::string failure;  // Why the last try failed.
};

// Within one Transaction. Each call names tables by their names in quarantine.
class Signposts {
 public:
  virtual ~Signposts() = default;

  // Records that these tables are to get signposts. Each pair is a table's name in quarantine and
  // its old schema.
  virtual absl::Status Order(std::span<const std::pair<TableName, std::string>> tables) = 0;
  virtual absl::StatusOr<std::vector<std::pair<TableName, Signpost>>> Read(
      std::span<const TableName> tables) = 0;

  virtual absl::StatusOr<std::vector<SignpostChore>> FindChores() = 0;
  // A table whose old name has been taken meanwhile gets no signpost, and its order is forgotten.
  virtual absl::Status PutUp(std::span<const TableName> tables) = 0;
  virtual absl::Status TakeDown(std::span<const TableName> tables) = 0;
  virtual absl::Status NoteFailure(const TableName& table, const std::string& failure) = 0;

  // Drops the signposts that stand under these live names, so that a restore can use the names.
  virtual absl::Status FreeNames(std::span<const TableName> names) = 0;
};

}  // namespace tablegc
