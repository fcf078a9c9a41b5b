#include "service/postgres/archive/description.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "common/chunks.h"
#include "common/status.h"
#include "common/text/printable.h"
#include "service/postgres/archive/file.h"
#include "service/postgres/archive/sql_text.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// Printing a definition locks the relation, and for a view also the relations that the view reads.
// Describing only this many at once limits the number of locks.
constexpr size_t kRelationsAtOnce = 100;
constexpr size_t kExcerptBytes = 300;

// The values are read by selecting from each sequence as a table. Unlike a call of
// pg_sequence_last_value(), that does not count as use of the sequence.
absl::Status AddValues(DirectConnection& connection,
                       std::span<const std::pair<std::string, Definition*>> sequences) {
  std::string sql;
  for (const auto& [name, definition] : sequences)
    sql += fmt::format("SELECT last_value, is_called FROM {};", name);
  auto sequence = sequences.begin();
  return connection.Query(sql, {}, [&](Row& row) {
    const std::string value = row.Text();
    (sequence++)->second->attributes +=
        fmt::format(", {} value {}", row.Bool() ? "last" : "next", value);
  });
}

// Returns the place after the name of the type that starts at `i`.
size_t SkipType(const std::vector<Token>& tokens, size_t i) {
  static const std::set<std::string_view> kLaterWords = {"varying", "precision", "with", "without",
                                                         "time",    "zone",      "[",    "]"};
  for (++i; i < tokens.size(); ++i) {
    if (tokens[i].text == ".") {
      ++i;
    } else if (!kLaterWords.contains(tokens[i].text)) {
      break;
    }
  }
  return i;
}

// The server does not always print an expression as it has read it from a dump. It moves the casts
// in `x IN ('a', 'b')`, joins nested ANDs, and adds aliases to the later arms of a UNION. So
// expressions are compared without their casts, parentheses and aliases.
std::vector<std::string_view> ComparableTokens(const std::string& expressions) {
  const std::vector<Token> tokens = Tokenize(expressions);
  std::vector<std::string_view> kept;
  for (size_t i = 0; i < tokens.size();) {
    const std::string_view text = tokens[i].text;
    const Token* next = i + 1 < tokens.size() ? &tokens[i + 1] : nullptr;
    if (text == ":" && next && next->text == ":") {
      i = SkipType(tokens, i + 2);
    } else if (text == "AS" && next && next->type == Token::Type::kName &&
               !absl::ascii_isupper(next->text.front())) {
      i += 2;
    } else {
      if (text != "(" && text != ")") kept.push_back(text);
      ++i;
    }
  }
  return kept;
}

// The part of `text` around the first place where it differs from `other`.
std::string Excerpt(std::string_view text, std::string_view other) {
  const size_t same = std::ranges::mismatch(text, other).in1 - text.begin();
  const size_t start = same < kExcerptBytes / 2 ? 0 : Clip(text, same - kExcerptBytes / 4).size();
  const std::string_view shown = Clip(text.substr(start), kExcerptBytes);
  return fmt::format("`{}{}{}`", start > 0 ? "..." : "", text::Printable(shown),
                     start + shown.size() < text.size() ? "..." : "");
}

}  // namespace

absl::StatusOr<std::vector<Description>> Describe(DirectConnection& connection,
                                                  std::span<const TableName> names) {
  const std::string query = absl::StrReplaceAll(
      sql::kDescribeObjects,
      {{"COMPRESSION", connection.server_major() >= 14 ? "attcompression" : "''"}});
  // Constants are printed in the session's time zone.
  RETURN_IF_ERROR(connection.Execute("SET timezone = 'UTC'"));
  std::vector<Description> descriptions(names.size());
  std::vector<std::pair<std::string, Definition*>> sequences;
  for (const std::span<const TableName> some : Chunks(names, kRelationsAtOnce)) {
    Columns columns(2);
    for (const TableName& name : some) columns.AddRow(name.schema, name.table);
    RETURN_IF_ERROR(connection.Query(query, {columns}, [&](Row& row) {
      Description& description = descriptions[some.data() - names.data() + row.Int()];
      Definition& definition = description[row.Text()];
      definition = {row.Text(), row.Text()};
      if (!row.IsNull()) sequences.emplace_back(row.Text(), &definition);
    }));
  }
  for (const auto some : Chunks<std::pair<std::string, Definition*>>(sequences, kRelationsAtOnce))
    RETURN_IF_ERROR(AddValues(connection, some));
  RETURN_IF_ERROR(connection.Execute("RESET timezone"));
  return descriptions;
}

std::string FingerprintOf(const Description& description) {
  Sha256 hash;
  for (const auto& [object, definition] : description)
    hash.Add(fmt::format("{1}{0}{2}{0}{3}{0}", '\0', object, definition.attributes,
                         definition.expressions));
  return hash.Finish();
}

std::string FindDifference(const Description& original, const Description& copy) {
  for (const auto& [object, was] : original) {
    const auto found = copy.find(object);
    if (found == copy.end()) return fmt::format("a restore would lack {}", text::Printable(object));
    const Definition& is = found->second;
    const bool attributes_differ = was.attributes != is.attributes;
    if (!attributes_differ &&
        (was.expressions == is.expressions ||
         ComparableTokens(was.expressions) == ComparableTokens(is.expressions)))
      continue;
    const auto part = attributes_differ ? &Definition::attributes : &Definition::expressions;
    return fmt::format("{} has {}, and a restore would give it {}", text::Printable(object),
                       Excerpt(was.*part, is.*part), Excerpt(is.*part, was.*part));
  }
  for (const auto& [object, is] : copy) {
    if (!original.contains(object))
      return fmt::format("a restore would add {}", text::Printable(object));
  }
  return "";
}

}  // namespace tablegc::postgres
