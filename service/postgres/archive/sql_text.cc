#include "service/postgres/archive/sql_text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "fmt/format.h"

namespace tablegc::postgres {
namespace {

using Type = Token::Type;
constexpr size_t kNone = std::string_view::npos;

bool IsInName(char c) { return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c); }

size_t SkipName(std::string_view sql, size_t from) {
  while (from < sql.size() && IsInName(sql[from])) ++from;
  return from;
}

// The length of the quoted text that `sql` starts with.
size_t QuotedLength(std::string_view sql) {
  const char quote = sql.front();
  size_t end = sql.find(quote, 1);
  while (end != kNone && end + 1 < sql.size() && sql[end + 1] == quote)
    end = sql.find(quote, end + 2);
  return end == kNone ? kNone : end + 1;
}

std::pair<Type, size_t> Measure(std::string_view sql) {
  const char first = sql.front();
  if (IsInName(first)) return {Type::kName, SkipName(sql, 0)};
  if (first == '"') return {Type::kName, QuotedLength(sql)};
  if (first == '\'') return {Type::kString, QuotedLength(sql)};
  if (first == '\\' || sql.starts_with("--")) return {Type::kComment, sql.find('\n')};
  if (const size_t tag = SkipName(sql, 1); first == '$' && tag < sql.size() && sql[tag] == '$') {
    const size_t end = sql.find(sql.substr(0, tag + 1), tag + 1);
    return {Type::kString, end == kNone ? kNone : end + tag + 1};
  }
  return {Type::kSymbol, 1};
}

// A place in the SQL that has names.
struct Mention {
  const Token* first;             // A schema, or a string with names in it.
  const Token* second = nullptr;  // The name after a schema.
};

std::vector<Mention> FindMentions(const std::vector<Token>& tokens) {
  const auto text = [&](size_t i) { return i < tokens.size() ? tokens[i].text : ""; };
  std::vector<Mention> mentions;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.text.starts_with('\'')) {
      const bool object =
          text(i + 1) == ":" && text(i + 2) == ":" && text(i + 3).starts_with("reg");
      if (object || (text(i - 1) == "(" && text(i - 2) == "setval")) mentions.push_back({&token});
    } else if (token.type != Type::kName || absl::ascii_isdigit(token.text.front()) ||
               text(i - 1) == ".") {
      continue;
    } else if (text(i + 1) == "." && i + 2 < tokens.size()) {
      mentions.push_back({&token, tokens[i + 2].type == Type::kName ? &tokens[i + 2] : nullptr});
    } else if (text(i - 1) == "SCHEMA") {
      mentions.push_back({&token});
    }
  }
  return mentions;
}

// The names of tablegc's own schemas need no quotes. Left unquoted, they are also valid inside the
// text of an array.
std::string QuoteSchema(const std::string& name) {
  const bool ours = name.starts_with("tablegc_") && std::ranges::all_of(name, [](char c) {
                      return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_';
                    });
  return ours ? name : Quote(name);
}

}  // namespace

std::string Token::Unquoted() const {
  if (text.size() < 2 || (text.front() != '"' && text.front() != '\'')) return std::string(text);
  const std::string quote(1, text.front());
  return absl::StrReplaceAll(std::string(text.substr(1, text.size() - 2)),
                             {{quote + quote, quote}});
}

std::optional<Token> TakeToken(std::string_view& sql) {
  sql.remove_prefix(std::min(sql.find_first_not_of(" \t\r\n"), sql.size()));
  if (sql.empty()) return std::nullopt;
  const auto [type, length] = Measure(sql);
  const Token token = {type, sql.substr(0, length)};
  sql.remove_prefix(token.text.size());
  return token;
}

std::vector<Token> Tokenize(std::string_view sql) {
  std::vector<Token> tokens;
  while (const std::optional<Token> token = TakeToken(sql)) tokens.push_back(*token);
  return tokens;
}

std::vector<TableName> QualifiedNames(std::string_view sql) {
  std::vector<TableName> names;
  Rename(sql, [&](const TableName& name) {
    return name.schema == "pg_catalog" ? name : names.emplace_back(name);
  });
  return names;
}

std::string Rename(std::string_view sql, absl::FunctionRef<TableName(const TableName&)> rename) {
  const std::vector<Token> tokens = Tokenize(sql);
  std::string result;
  std::string_view::iterator copied = sql.begin();
  const auto replace = [&](const Token& token, const std::string& text) {
    result.append(copied, token.text.begin()).append(text);
    copied = token.text.end();
  };
  for (const auto& [first, second] : FindMentions(tokens)) {
    if (first->type == Type::kString) {
      const std::string inner = first->Unquoted();
      if (const std::string renamed = Rename(inner, rename); renamed != inner)
        replace(*first, Literal(renamed));
      continue;
    }
    const TableName old = {first->Unquoted(), second ? second->Unquoted() : ""};
    const TableName now = rename(old);
    if (now.schema != old.schema) replace(*first, QuoteSchema(now.schema));
    if (second && now.table != old.table) replace(*second, Quote(now.table));
  }
  return result.append(copied, sql.end());
}

std::string ReplaceSchemas(std::string_view text, const std::map<std::string, std::string>& names) {
  std::string result;
  for (size_t start = text.find("tablegc_"); start != kNone; start = text.find("tablegc_")) {
    const size_t end = SkipName(text, start);
    const std::string name(text.substr(start, end - start));
    const auto known = names.find(name);
    result.append(text.substr(0, start)).append(known == names.end() ? name : known->second);
    text.remove_prefix(end);
  }
  return result.append(text);
}

}  // namespace tablegc::postgres
