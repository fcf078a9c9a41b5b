#include "service/postgres/names_in_code.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace tablegc::postgres {
namespace {

bool StartsWord(char c) { return absl::ascii_isalpha(c) || c == '_' || !absl::ascii_isascii(c); }
bool ContinuesWord(char c) { return StartsWord(c) || absl::ascii_isdigit(c) || c == '$'; }

class Scanner {
 public:
  Scanner(std::string_view code, bool is_sql, std::set<TableName>& names)
      : rest_(code), is_sql_(is_sql), names_(names) {}

  void Execute() {
    while (!rest_.empty()) {
      if (is_sql_ && (SkipComment() || ReadString())) continue;
      if (StartsWord(rest_.front()) || rest_.front() == '"') {
        ReadName();
      } else {
        // Within a string, \n ends the word before it and is no part of the word after it.
        rest_.remove_prefix(rest_.front() == '\\' && rest_.size() > 1 && rest_[1] != '"' ? 2 : 1);
      }
    }
  }

 private:
  std::string_view Take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool SkipComment() {
    if (rest_.starts_with("--")) {
      Take(rest_.find_first_of("\r\n"));
      return true;
    }
    if (!rest_.starts_with("/*")) return false;
    int depth = 0;  // Such comments nest.
    do {
      const int step = rest_.starts_with("/*") ? 1 : rest_.starts_with("*/") ? -1 : 0;
      depth += step;
      Take(step == 0 ? 1 : 2);
    } while (depth > 0 && !rest_.empty());
    return true;
  }

  // The text between the quote that `rest_` starts with and the quote that closes it.
  std::string TakeQuoted(bool with_escapes) {
    const char quote = Take(1).front();
    std::string text;
    while (!rest_.empty()) {
      const char c = Take(1).front();
      if (c == quote && !rest_.starts_with(quote)) break;
      if (c != quote) text += c;
      if (c == quote || (with_escapes && c == '\\')) text += Take(1);
    }
    return text;
  }

  bool ReadString() {
    std::string text;
    if (rest_.starts_with('\'')) {
      text = TakeQuoted(/*with_escapes=*/false);
    } else if (rest_.starts_with("E'") || rest_.starts_with("e'")) {
      Take(1);
      text = TakeQuoted(/*with_escapes=*/true);
    } else if (const size_t size = DollarQuoteSize(); size > 0) {
      const std::string_view tag = Take(size);
      text = Take(rest_.find(tag));
      Take(size);
    } else {
      return false;
    }
    Add("", text);  // format('%I', ...) and quote_ident() treat the whole string as one name.
    // A string may be prose, in which two dashes or an apostrophe mean nothing.
    Scanner(text, /*is_sql=*/false, names_).Execute();
    return true;
  }

  size_t DollarQuoteSize() const {
    if (!rest_.starts_with('$')) return 0;
    const auto end = std::find_if(rest_.begin() + 1, rest_.end(),
                                  [](char c) { return c == '$' || !ContinuesWord(c); });
    return end != rest_.end() && *end == '$' ? end - rest_.begin() + 1 : 0;
  }

  std::string TakeIdentifier() {
    if (!rest_.starts_with('"')) {
      const size_t size = std::ranges::find_if_not(rest_, ContinuesWord) - rest_.begin();
      return absl::AsciiStrToLower(std::string(Take(size)));
    }
    std::string text = TakeQuoted(/*with_escapes=*/false);
    // Outside SQL, double quotes may just as well enclose a string with a whole query in it.
    if (!is_sql_) Scanner(absl::StrReplaceAll(text, {{"\"", " "}}), false, names_).Execute();
    return text;
  }

  void ReadName() {
    std::string last = TakeIdentifier();
    const std::string first = last;
    bool qualified = false;
    while (rest_.size() > 1 && rest_.front() == '.' && (StartsWord(rest_[1]) || rest_[1] == '"')) {
      Take(1);
      const std::string schema = std::exchange(last, TakeIdentifier());
      Add(schema, last);
      qualified = true;
    }
    // In t.id%TYPE, the first name is a table. In a format string such as %I.t, the first name is a
    // placeholder and not a schema.
    if (!qualified || rest_.starts_with('%')) Add("", first);
    if (qualified && first.size() == 1 && !is_sql_) Add("", last);
  }

  // The server cuts a name that is too long.
  void Add(const std::string& schema, const std::string& name) {
    if (!name.empty())
      names_.insert({std::string(Clip(schema, kMaxIdentifierBytes)),
                     std::string(Clip(name, kMaxIdentifierBytes))});
  }

  std::string_view rest_;
  const bool is_sql_;
  std::set<TableName>& names_;
};

}  // namespace

std::set<TableName> FindNames(std::string_view code, bool is_sql) {
  std::set<TableName> names;
  Scanner(code, is_sql, names).Execute();
  return names;
}

}  // namespace tablegc::postgres
