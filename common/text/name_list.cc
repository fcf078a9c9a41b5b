#include "common/text/name_list.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/text/file.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "re2/re2.h"

namespace tablegc::text {
namespace {

constexpr size_t kMaxFileBytes = size_t{64} << 20;
constexpr int64_t kMaxLines = 1'000'000;

// A line of input that is not mere decoration, such as a rule or a footer. Its padding is removed.
struct Line {
  int number = 0;
  std::string text;
  bool underlined = false;
};

// Which columns hold the names, as inferred from the first line.
struct Layout {
  std::optional<char> separator;
  bool has_header = false;
  // True for psql's aligned output, where # starts no comment and quotes are not CSV's quoting.
  bool aligned = false;
  bool is_dt = false;  // True for psql's \dt without its header.
  size_t column_count = 1;
  std::optional<size_t> schema_column;
  size_t name_column = 0;
  // Used if there is no `schema_column`. This column may hold the schema all the same, because its
  // heading suggests that, or because it stands just before the name.
  std::optional<size_t> doubtful_column;
};

absl::Status Invalid(const Line& line, std::string_view problem) {
  return absl::InvalidArgumentError(
      fmt::format("line {} ({}): {}", line.number, Printable(line.text.substr(0, 200)), problem));
}

std::vector<Line> SignificantLines(const std::vector<std::string>& all) {
  static constexpr LazyRE2 kRule = {R"([-+|= ]*[-=][-+|= ]*)"};
  static constexpr LazyRE2 kDecoration = {
      R"([,;|\s]*|#.*|\(\d+ rows?\)|List of (relations|tables)|sep=.)"};
  static constexpr LazyRE2 kBorders = {R"(^\|\s*(.*?)\s*\|$)"};

  std::vector<Line> lines;
  int number = 0;
  for (const std::string& piece : all) {
    Line line{.number = ++number, .text = std::string(absl::StripAsciiWhitespace(piece))};
    if (RE2::FullMatch(line.text, *kRule)) {
      if (!lines.empty() && lines.back().number == number - 1) lines.back().underlined = true;
    } else if (!RE2::FullMatch(line.text, *kDecoration)) {
      RE2::Replace(&line.text, *kBorders, R"(\1)");
      lines.push_back(std::move(line));
    }
  }
  return lines;
}

// The position of the first of `characters` that is outside double quotes.
size_t FindUnquoted(std::string_view text, std::string_view characters) {
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (!quoted && characters.find(text[i]) != std::string_view::npos) return i;
  }
  return std::string_view::npos;
}

// Splits a line into cells, without removing their quotes. Empty cells at the end are left out.
std::vector<std::string> Cells(std::string_view text, std::optional<char> separator) {
  std::vector<std::string> cells;
  while (true) {
    const size_t end = separator ? FindUnquoted(text, {&*separator, 1}) : std::string_view::npos;
    absl::StripAsciiWhitespace(&cells.emplace_back(text.substr(0, end)));
    if (end == std::string_view::npos) break;
    text.remove_prefix(end + 1);
  }
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<size_t> FindColumn(const std::vector<std::string>& cells, const RE2& heading) {
  const auto found = std::ranges::find_if(
      cells, [&heading](const std::string& cell) { return RE2::FullMatch(cell, heading); });
  if (found == cells.end()) return std::nullopt;
  return found - cells.begin();
}

// Without its header, psql's \dt has the schema, the name, the kind, the owner and perhaps more.
bool IsRowOfDt(const Line& line, std::optional<char> separator) {
  static constexpr LazyRE2 kKindOfTable = {"(partitioned )?table"};
  const std::vector<std::string> cells = Cells(line.text, separator);
  return cells.size() >= 4 && RE2::FullMatch(cells[2], *kKindOfTable);
}

absl::StatusOr<Layout> FindLayout(std::span<const Line> lines) {
  static constexpr LazyRE2 kNameHeading = {
      R"re((?i)"?(tables?|names?|(table|rel|relation|full|qualified)[_ ]?names?|relation)"?)re"};
  static constexpr LazyRE2 kLikeSchema = {"(?i).*(schema|nsp|namespace|dataset).*"};
  static constexpr LazyRE2 kSchemaHeading = {
      R"re((?i)"?(schema([_ ]?name)?|table[_ ]?schema|nspname)"?)re"};

  const Line& first = lines.front();
  Layout layout;
  const size_t at = FindUnquoted(first.text, "|,;\t#");
  if (at != std::string::npos && first.text[at] != '#') layout.separator = first.text[at];
  const std::vector<std::string> cells = Cells(first.text, layout.separator);
  const std::optional<size_t> name = FindColumn(cells, *kNameHeading);
  const std::optional<size_t> schema = FindColumn(cells, *kSchemaHeading);
  layout.column_count = cells.size();
  layout.aligned = first.underlined && FindUnquoted(first.text, ".") == std::string::npos;
  layout.has_header = layout.aligned || name;

  // A header may also have "table" in its third column, so the second line has to agree.
  constexpr size_t kMostColumnsOfDt = 8;
  if (!layout.aligned && !schema && IsRowOfDt(first, layout.separator) &&
      (lines.size() == 1 || IsRowOfDt(lines[1], layout.separator)))
    return Layout{.separator = layout.separator,
                  .is_dt = true,
                  .column_count = kMostColumnsOfDt,
                  .schema_column = 0,
                  .name_column = 1};

  // A line such as "owner,name" may be a header, but "scratch,name" may be a schema and a table.
  if (!layout.aligned && cells.size() == 2 && name == 1 && !schema) {
    return Invalid(first,
                   "this could be a header or a table. Head the columns schema_name and "
                   "table_name, or give one table a line.");
  }
  if (layout.has_header && name) {
    layout.schema_column = schema;
    layout.name_column = *name;
    layout.doubtful_column = FindColumn(cells, *kLikeSchema);
    if (!layout.doubtful_column && *name > 0) layout.doubtful_column = *name - 1;
  } else if (cells.size() == 2) {
    layout.schema_column = schema.value_or(0);
    layout.name_column = 1 - *layout.schema_column;
  } else if (cells.size() > 2) {
    return Invalid(first,
                   "it is unclear which column holds the table. Give one table a line, or head "
                   "the columns schema_name and table_name.");
  }
  return layout;
}

constexpr LazyRE2 kQuoted = {R"re("((?:[^"]|"")+)")re"};
constexpr LazyRE2 kSqlName = {
    R"((?:"(?:[^"]|"")+"|[\w$[:^ascii:]]+)(?: *\. *(?:"(?:[^"]|"")+"|[\w$[:^ascii:]]+))?)"};

// A cell that already has quotes is returned unchanged, since CSV and SQL quote in the same way.
std::string QuoteIdentifier(const std::string& stored) {
  static constexpr LazyRE2 kPlain = {"[a-z_][a-z0-9_]*"};
  if (RE2::FullMatch(stored, *kPlain) || RE2::FullMatch(stored, *kQuoted)) return stored;
  return fmt::format("\"{}\"", absl::StrReplaceAll(stored, {{"\"", "\"\""}}));
}

absl::StatusOr<std::string> JoinedName(const Line& line, const Layout& layout,
                                       const std::string& schema, const std::string& name) {
  const bool qualified = FindUnquoted(schema + name, ".") != std::string::npos;
  if (qualified && !layout.has_header) {
    return Invalid(line,
                   "this could be two tables, or a schema and a name. Give one table a line.");
  }
  return fmt::format("{}.{}", QuoteIdentifier(schema), QuoteIdentifier(name));
}

absl::StatusOr<std::string> SqlName(const Line& line, const Layout& layout, std::string name) {
  if (const size_t comment = FindUnquoted(name, "#"); !layout.aligned &&
                                                      comment != std::string::npos && comment > 0 &&
                                                      absl::ascii_isblank(name[comment - 1])) {
    name.erase(comment);
    absl::StripAsciiWhitespace(&name);
  }
  if (std::string inner; !layout.aligned && RE2::FullMatch(name, *kQuoted, &inner) &&
                         inner.find('.') != std::string::npos) {
    if (!layout.has_header) {
      return Invalid(
          line,
          "the quotes could be SQL's or CSV's. Quote the schema and the name separately, or "
          "start a CSV file with the header table_name.");
    }
    name = absl::StrReplaceAll(inner, {{"\"\"", "\""}});
  }
  if (!RE2::FullMatch(name, *kSqlName)) {
    return Invalid(line,
                   "this is not one table as in SQL, like scratch.t or scratch.\"My Table\".");
  }
  // psql prints a name as it is stored. SQL would fold unquoted capitals to lower case, and the
  // result could be the name of another table.
  if (layout.aligned && FindUnquoted(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != std::string::npos) {
    return Invalid(line,
                   "SQL would read the capitals as small letters. Quote the name, or select the "
                   "schema and the name as two columns.");
  }
  return name;
}

absl::StatusOr<std::string> NameOn(const Line& line, const Layout& layout) {
  if (const std::string text = absl::StrReplaceAll(line.text, {{"\t", " "}});
      Printable(text) != text) {
    return Invalid(line, "it has control characters, or is not UTF-8. Save the list as UTF-8.");
  }
  const std::vector<std::string> cells = Cells(line.text, layout.separator);
  const size_t schema_column = layout.schema_column.value_or(layout.name_column);
  if (cells.size() > layout.column_count || (layout.is_dt && !IsRowOfDt(line, layout.separator)) ||
      cells.size() <= std::max(schema_column, layout.name_column) || cells[schema_column].empty() ||
      cells[layout.name_column].empty()) {
    return Invalid(line, "its columns differ from those of the first line. Make the lines alike.");
  }
  const std::string& name = cells[layout.name_column];
  if (layout.schema_column) return JoinedName(line, layout, cells[schema_column], name);
  // A cell that starts with a digit is a size, a date or the like.
  if (const size_t doubtful = layout.doubtful_column.value_or(cells.size());
      doubtful < cells.size() && !cells[doubtful].empty() &&
      !absl::ascii_isdigit(cells[doubtful].front()) && name.find('.') == std::string::npos) {
    return Invalid(line, fmt::format("{} could be the table's schema. If it is, head that column "
                                     "schema_name. If not, leave the column out.",
                                     Printable(cells[doubtful].substr(0, 63))));
  }
  return SqlName(line, layout, name);
}

// Reads the output of `tablegc list`, which has a name at the start of each line and a count in its
// footer.
absl::StatusOr<std::vector<std::string>> NamesInListing(const std::vector<Line>& lines) {
  static constexpr LazyRE2 kFooter = {
      R"([\d,]+ (of [\d,]+ )?(table|object)s?(,.*)?|For more, add .*)"};
  static constexpr LazyRE2 kRow = {
      R"re(((?:"(?:[^"]|"")+"|\w+)\.(?:"(?:[^"]|"")+"|\w+))(?: \(\+ .*\))?  .*)re"};
  std::vector<std::string> names;
  for (const Line& line : lines) {
    if (line.text.starts_with("TABLE  ") || RE2::FullMatch(line.text, *kFooter)) continue;
    if (!RE2::FullMatch(line.text, *kRow, &names.emplace_back())) {
      return Invalid(line,
                     "it does not start with a table. To name a whole schema, use --whole-schema.");
    }
  }
  return names;
}

// Removes a title of up to three lines above the header, unless one of those lines could be a row.
void DropTitle(std::vector<Line>& lines) {
  for (size_t at = 0; at < std::min<size_t>(lines.size(), 4); ++at) {
    const absl::StatusOr<Layout> layout = FindLayout(std::span(lines).subspan(at));
    if (!layout.ok() || !layout->has_header) continue;
    const auto is_title = [&](const Line& line) {
      const std::vector<std::string> cells = Cells(line.text, layout->separator);
      const bool is_name = RE2::FullMatch(cells.front(), *kSqlName);
      if (cells.size() >= layout->column_count)
        return cells.size() == 1 && !is_name && FindUnquoted(line.text, ".#") == std::string::npos;
      return !is_name || FindUnquoted(cells.front(), ".") == std::string::npos;
    };
    if (std::all_of(lines.begin(), lines.begin() + at, is_title))
      lines.erase(lines.begin(), lines.begin() + at);
    return;
  }
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ParseNameList(std::string_view content,
                                                       std::string* lone_heading) {
  if (std::max(std::ranges::count(content, '\n'), std::ranges::count(content, '\r')) > kMaxLines) {
    return absl::InvalidArgumentError(
        fmt::format("it has over {} lines. Split it, or use a pattern.", FormatCount(kMaxLines)));
  }
  const absl::StatusOr<std::vector<std::string>> all = SplitIntoLines(content);
  if (!all.ok()) return all.status();
  std::vector<Line> lines = SignificantLines(*all);
  std::vector<std::string> names;
  if (lines.empty()) return names;
  if (RE2::FullMatch(lines.front().text, "TABLE  +(KIND  +)?STATE  .*"))
    return NamesInListing(lines);
  DropTitle(lines);
  const absl::StatusOr<Layout> layout = FindLayout(lines);
  if (!layout.ok()) return layout.status();
  if (lone_heading != nullptr && layout->has_header && layout->column_count == 1)
    *lone_heading = Cells(lines.front().text, layout->separator).front();
  for (const Line& line : lines) {
    // Lists that were joined end to end repeat their header.
    if (layout->has_header && line.text == lines.front().text) continue;
    absl::StatusOr<std::string> name = NameOn(line, *layout);
    if (!name.ok()) return name.status();
    names.push_back(*std::move(name));
  }
  return names;
}

absl::StatusOr<std::vector<std::string>> ReadNameList(const std::string& path) {
  const absl::StatusOr<std::string> content = ReadFile(path, kMaxFileBytes);
  absl::StatusOr<std::vector<std::string>> names =
      content.ok() ? ParseNameList(*content) : content.status();
  return names.ok() ? names : InFile(path, names.status());
}

}  // namespace tablegc::text
