#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tablegc {

inline constexpr size_t kMaxIdentifierBytes = 63;

// A name as the catalog stores it: unquoted and case-sensitive. In the name of a schema, `table` is
// empty.
struct TableName {
  std::string schema;
  std::string table;

  friend std::strong_ordering operator<=>(const TableName&, const TableName&) = default;
};

// What becomes of capitals outside double quotes. SQL folds them to lower case.
enum class Capitals : uint8_t { kFolded, kKept };

// Reads a name as SQL would. Refuses a part that the server would truncate in every encoding, since
// the truncated name may belong to another table. The schema may be left out only if there is a
// `default_schema`.
absl::StatusOr<TableName> ParseTableName(std::string_view text,
                                         std::string_view default_schema = "",
                                         Capitals capitals = Capitals::kFolded);

// Reads the name of a schema by the same rules as ParseTableName().
absl::StatusOr<TableName> ParseSchemaName(std::string_view text,
                                          Capitals capitals = Capitals::kFolded);

// Refuses an identifier that the server would truncate in a UTF-8 database.
absl::Status CheckLength(std::string_view identifier);

// Formats a name for people to read, with quotes only where needed. ParseTableName() can read the
// result back.
std::string Display(std::string_view identifier);
std::string Display(const TableName& name);

// Formats a name for an SQL statement, always with quotes.
std::string Quote(std::string_view identifier);
std::string Quote(const TableName& name);

// The longest prefix of at most `bytes` that ends between two characters.
std::string_view Clip(std::string_view text, size_t bytes);

}  // namespace tablegc
