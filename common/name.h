#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tablegc {

inline constexpr size_t kMaxIdentifierBytes = 63;

// As stored in the catalog: unquoted and case-sensitive. A schema's own name has no `table`.
struct TableName {
  std::string schema;
  std::string table;

  friend std::strong_ordering operator<=>(const TableName&, const TableName&) = default;
};

// Reads a name as SQL would: unquoted parts are folded to lower case. A part that any server would
// cut short is refused, since the cut name may be another table's. The schema may be left out only
// if there is a `default_schema`.
absl::StatusOr<TableName> ParseTableName(std::string_view text,
                                         std::string_view default_schema = "");

// The same for a schema.
absl::StatusOr<TableName> ParseSchemaName(std::string_view text);

// Refuses a part of a name that a database in UTF-8 would cut short.
absl::Status CheckLength(std::string_view identifier);

// For people: quoted only where needed. ParseTableName() reads it back.
std::string Display(std::string_view identifier);
std::string Display(const TableName& name);

// For statements: always quoted.
std::string Quote(std::string_view identifier);
std::string Quote(const TableName& name);

// The longest prefix of at most `bytes` that ends between two characters.
std::string_view Clip(std::string_view text, size_t bytes);

}  // namespace tablegc
