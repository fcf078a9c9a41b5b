#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/name.h"
#include "service/postgres/literals.h"

// Reads and edits the SQL that pg_dump writes. That SQL has no block comments outside function
// bodies, doubles every quote in a string, and qualifies every name that is not in pg_catalog.
namespace tablegc::postgres {

struct Token {
  enum class Type : uint8_t {
    kName,     // A keyword, a number or an identifier, quoted or not.
    kString,   // In single quotes or dollar quotes.
    kComment,  // To the end of its line. A command for psql counts as one.
    kSymbol,   // Any other character.
  };

  Type type;
  std::string_view text;  // It points into the SQL.

  std::string Unquoted() const;
};

// Removes the first token from `sql`, with the white space before it. A string or a quoted name
// that never ends takes all the rest.
std::optional<Token> TakeToken(std::string_view& sql);
std::vector<Token> Tokenize(std::string_view sql);

// Returns every dotted pair of names, in order. That includes alias.column, which looks the same as
// schema.name. It also includes names in strings such as 'a.b'::regclass. Other strings are not
// searched, so neither are function bodies or comments. For an operator, and for a name after the
// keyword SCHEMA, only the schema is returned.
std::vector<TableName> QualifiedNames(std::string_view sql);

// Replaces each name that QualifiedNames() finds with what `rename` returns.
std::string Rename(std::string_view sql, absl::FunctionRef<TableName(const TableName&)> rename);

// Replaces the names of tablegc's own numbered schemas in any text, such as an error message.
std::string ReplaceSchemas(std::string_view text, const std::map<std::string, std::string>& names);

}  // namespace tablegc::postgres
