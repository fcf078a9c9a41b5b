#include "common/name.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "common/status.h"

namespace tablegc {
namespace {

bool IsAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool IsWordByte(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '$' || !IsAscii(c); }

void SkipSpace(std::string_view& text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
}

bool Consume(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

absl::StatusOr<std::string> ConsumeIdentifier(std::string_view& text, Capitals capitals) {
  std::string identifier;
  SkipSpace(text);
  if (Consume(text, '"')) {
    while (!Consume(text, '"') || text.starts_with('"')) {
      if (text.empty()) return Invalid("a closing double quote is missing");
      if (text.front() == '\0') return Invalid("it contains a zero byte");
      identifier += text.front();
      text.remove_prefix(1);
    }
  } else {
    for (; !text.empty() && IsWordByte(text.front()); text.remove_prefix(1)) {
      identifier += capitals == Capitals::kKept ? text.front() : absl::ascii_tolower(text.front());
    }
  }
  SkipSpace(text);
  if (identifier.empty()) return Invalid("a part of it is empty or needs double quotes");
  // In a database that is not in UTF-8, each character may take a single byte.
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  if (std::cmp_greater(std::ranges::count_if(identifier, starts_character), kMaxIdentifierBytes)) {
    return CheckLength(identifier);
  }
  return identifier;
}

absl::StatusOr<TableName> Parse(std::string_view text, std::string_view default_schema,
                                Capitals capitals) {
  std::vector<std::string> parts;
  do {
    ASSIGN_OR_RETURN(parts.emplace_back(), ConsumeIdentifier(text, capitals));
  } while (Consume(text, '.'));
  if (!text.empty()) return Invalid("a name with spaces or punctuation needs double quotes");
  if (parts.size() == 2) return TableName{parts[0], parts[1]};
  if (parts.size() > 2) return Invalid("write it as SCHEMA.TABLE, without the database");
  if (default_schema.empty()) return Invalid("write it with its schema, as SCHEMA.TABLE");
  return TableName{std::string(default_schema), parts[0]};
}

}  // namespace

absl::StatusOr<TableName> ParseTableName(std::string_view text, std::string_view default_schema,
                                         Capitals capitals) {
  absl::StatusOr<TableName> name = Parse(text, default_schema, capitals);
  if (name.ok()) return name;
  return Invalid("'{}' is not a table name: {}", Clip(text, 200), Message(name.status()));
}

absl::StatusOr<TableName> ParseSchemaName(std::string_view text, Capitals capitals) {
  std::string_view rest = text;
  absl::StatusOr<std::string> schema = ConsumeIdentifier(rest, capitals);
  if (schema.ok() && rest.empty()) return TableName{*std::move(schema), ""};
  return Invalid("'{}' is not a schema's name: {}", Clip(text, 200),
                 schema.ok() ? "a name with spaces, dots or other punctuation needs double quotes"
                             : Message(schema.status()));
}

absl::Status CheckLength(std::string_view identifier) {
  if (identifier.size() <= kMaxIdentifierBytes) return absl::OkStatus();
  return Invalid("a part of it has {} bytes, and the server would cut that to {} ({} at most)",
                 identifier.size(), Display(Clip(identifier, kMaxIdentifierBytes)),
                 kMaxIdentifierBytes);
}

std::string Display(std::string_view identifier) {
  const auto is_plain = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_';
  };
  const bool plain = !identifier.empty() && !absl::ascii_isdigit(identifier.front()) &&
                     std::all_of(identifier.begin(), identifier.end(), is_plain);
  return plain ? std::string(identifier) : Quote(identifier);
}

std::string Display(const TableName& name) {
  return name.table.empty() ? Display(name.schema)
                            : Display(name.schema) + "." + Display(name.table);
}

std::string Quote(std::string_view identifier) {
  std::string quoted = "\"";
  for (char c : identifier) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string Quote(const TableName& name) {
  return name.table.empty() ? Quote(name.schema) : Quote(name.schema) + "." + Quote(name.table);
}

std::string_view Clip(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

}  // namespace tablegc
