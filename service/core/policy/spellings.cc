#include "service/core/policy/spellings.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace tablegc {
namespace {

// Returns the identifiers that a text could stand for: the text itself, and the text as SQL would
// unquote or fold it.
std::set<std::string> Identifiers(const std::string& text) {
  const bool quoted = text.size() > 2 && text.front() == '"' && text.back() == '"';
  const std::string in_sql =
      quoted ? absl::StrReplaceAll(text.substr(1, text.size() - 2), {{"\"\"", "\""}})
             : absl::AsciiStrToLower(text);
  std::set<std::string> identifiers = {text, in_sql};
  // The server cuts a long name between two characters, and counts bytes in its own encoding.
  constexpr size_t kMaxCharacterBytes = 4;
  for (const std::string& whole : {text, in_sql}) {
    if (whole.size() <= kMaxIdentifierBytes) continue;
    const size_t longest = std::min(whole.size(), kMaxIdentifierBytes * kMaxCharacterBytes);
    for (size_t size = kMaxIdentifierBytes - kMaxCharacterBytes + 1; size < longest; ++size)
      identifiers.insert(whole.substr(0, size));
  }
  return identifiers;
}

void AddPairs(const std::string& schema, const std::string& table, std::set<TableName>& meanings) {
  for (const std::string& one_schema : Identifiers(schema)) {
    for (const std::string& one_table : Identifiers(table))
      meanings.insert({one_schema, one_table});
  }
}

}  // namespace

void AddMeanings(const TableName& given, std::set<TableName>& meanings) {
  const std::string& text = given.table;
  AddPairs(given.schema, text, meanings);
  // Any dot may end the schema's name, and an earlier dot may end a database's name.
  for (size_t dot = text.find('.'); dot != std::string::npos; dot = text.find('.', dot + 1)) {
    const std::string before = text.substr(0, dot);
    AddPairs(before, text.substr(dot + 1), meanings);
    AddPairs(before.substr(before.find('.') + 1), text.substr(dot + 1), meanings);
  }
}

}  // namespace tablegc
