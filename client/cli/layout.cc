#include "client/cli/layout.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <re2/re2.h>
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

// Splits prose at spaces outside quotes. A quote that is never closed is an ordinary character.
std::vector<std::string> WordsOf(const std::string& prose) {
  static constexpr LazyRE2 kWord = {R"re( *((?:"[^"]*"|`[^`]*`|[^ ])+))re"};
  std::vector<std::string> words;
  re2::StringPiece rest(prose);
  for (std::string word; RE2::Consume(&rest, *kWord, &word);) words.push_back(word);
  return words;
}

// The number of columns that `text` takes on a terminal, worked out from the padding that fmt adds.
size_t Width(const std::string& text) {
  if (text.empty()) return 0;
  const size_t padding = fmt::formatted_size("{:{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

// Adds `head`, and `prose` in a column that starts at `indent`: beside the head if that fits.
void Hang(Lines& lines, std::string head, const std::string& prose, size_t indent) {
  const size_t first = lines.size();
  if (Width(head) > indent || prose.empty())
    lines.push_back(std::exchange(head, std::string(indent, ' ')));
  for (const std::string& part : prose.empty() ? Lines() : Wrap(prose, kSectionWidth - indent)) {
    lines.push_back(std::exchange(head, std::string(indent, ' ')) + part);
  }
  absl::StripTrailingAsciiWhitespace(&lines[first]);
}

}  // namespace

Lines Wrap(const std::string& prose, size_t width, std::string_view indent) {
  const std::string text = text::Printable(prose);
  if (Width(text) <= width) return {text};
  Lines lines;
  for (const std::string& word : WordsOf(text)) {
    if (!lines.empty() && Width(lines.back()) + 1 + Width(word) <= width) {
      lines.back() += " " + word;
    } else {
      lines.push_back(fmt::format("{}{}", lines.empty() ? "" : indent, word));
    }
  }
  return lines;
}

void Append(Lines& lines, const Lines& more, std::string_view indent) {
  for (const std::string& line : more) lines.push_back(fmt::format("{}{}", indent, line));
}

void Causes::Add(const std::string& table, const std::string& explanation) {
  static constexpr LazyRE2 kOwnPart = {R"(^.*? (stays|is due): |\d{4}-\d\d-\d\d[ T][\d:.]+)"};
  std::string key = explanation;
  RE2::GlobalReplace(&key, *kOwnPart, R"(\1)");
  Cause& cause = causes_[key];
  if (cause.tables.empty()) cause.explanation = explanation;
  cause.tables.push_back(table);
}

Lines Causes::Render(int64_t unseen, std::string_view hint) const {
  constexpr size_t kMaxCausesShown = 20;
  std::vector<const Cause*> sorted;
  sorted.reserve(causes_.size());
  for (const auto& [key, cause] : causes_) sorted.push_back(&cause);
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const Cause* cause) { return cause->tables.size(); });
  Lines lines;
  for (size_t i = 0; const Cause* cause : sorted) {
    if (++i > kMaxCausesShown) {
      unseen += std::ssize(cause->tables);
      continue;
    }
    std::string sentence = cause->explanation;
    const std::string count = text::FormatCount(std::ssize(cause->tables));
    if (cause->tables.size() > 1 &&
        !RE2::Replace(&sentence, "^.*? stays: ", count + " stay, each because ") &&
        !RE2::Replace(&sentence, "^.*? is due: ", count + " are due, each because ")) {
      sentence = fmt::format("{} times: {}", count, sentence);
    }
    Append(lines, Wrap(sentence, kSectionWidth, "  "));
    if (cause->tables.size() > 1) lines.push_back("  " + Sample(cause->tables));
  }
  return WithRest(lines, 0, unseen, hint);
}

std::string Sample(const std::vector<std::string>& names) {
  constexpr size_t kRoom = 78;
  std::string sample = names.front();
  size_t shown = 1;
  for (; shown < names.size() && sample.size() + names[shown].size() < kRoom; ++shown)
    sample += ", " + names[shown];
  if (shown == names.size()) return sample;
  return fmt::format("{} and {} more", sample, text::FormatCount(std::ssize(names) - shown));
}

std::string ShellWord(const std::string& text) {
  if (RE2::FullMatch(text, R"([\w@%+=:,./-]+)")) return text;
  return "'" + absl::StrReplaceAll(text, {{"'", R"('\'')"}}) + "'";
}

void AddSection(Lines& lines, std::string_view heading, const Lines& section) {
  if (section.empty()) return;
  if (!lines.empty()) lines.emplace_back();
  if (!heading.empty()) lines.emplace_back(heading);
  for (const std::string& line : section) {
    lines.push_back(heading.empty() || line.empty() ? line : "  " + line);
  }
}

Lines WithRest(Lines section, int64_t shown, int64_t total, std::string_view hint) {
  if (total > shown)
    section.push_back(fmt::format("and {} more{}", text::FormatCount(total - shown), hint));
  return section;
}

Lines SplitLines(const std::string& text) {
  if (text.empty()) return {};
  return absl::StrSplit(absl::StripTrailingAsciiWhitespace(text), '\n');
}

Grid::Grid(std::initializer_list<std::string_view> headings) : rows_(1) {
  for (std::string_view heading : headings) {
    const bool right_aligned = heading.starts_with('>');
    ends_in_prose_ = heading.starts_with('*');
    if (right_aligned || ends_in_prose_) heading.remove_prefix(1);
    columns_.push_back({.right_aligned = right_aligned, .width = heading.size()});
    rows_.front().emplace_back(heading);
  }
}

void Grid::Add(std::vector<std::string> row) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    // Escapes take room, so they are made before measuring.
    row[i] = text::Printable(row[i]);
    columns_[i].used |= !row[i].empty();
    columns_[i].width = std::max(columns_[i].width, Width(row[i]));
  }
  rows_.push_back(std::move(row));
}

Lines Grid::Render() const {
  Lines lines;
  if (rows_.size() == 1) return lines;
  for (const std::vector<std::string>& row : rows_) {
    std::string line;
    for (size_t i = 0; i + (ends_in_prose_ ? 1 : 0) < columns_.size(); ++i) {
      const Column& column = columns_[i];
      if (!column.used) continue;
      const std::string padding(column.width - Width(row[i]), ' ');
      line += column.right_aligned ? padding + row[i] : row[i] + padding;
      line += "  ";
    }
    if (ends_in_prose_ && columns_.back().used) {
      constexpr size_t kNarrowest = 40;
      const bool beside =
          Width(line) + std::min(kNarrowest, columns_.back().width) <= kSectionWidth;
      const bool is_heading = &row == &rows_.front();
      Hang(lines, line, beside || !is_heading ? row.back() : "", beside ? Width(line) : 4);
    } else {
      Hang(lines, line, "", 0);
    }
  }
  return lines;
}

Lines Facts(std::initializer_list<Fact> facts) {
  size_t width = 0;
  for (const Fact& fact : facts) {
    if (!fact.value.empty()) width = std::max(width, fact.label.size());
  }
  Lines lines;
  for (const auto& [label, value] : facts) {
    if (!value.empty()) Hang(lines, fmt::format("{:{}}  ", label, width), value, width + 2);
  }
  return lines;
}

std::string Bar(double share, int width, char rest) {
  std::string bar(static_cast<size_t>(std::ceil(std::clamp(share, 0.0, 1.0) * width)), '#');
  bar.resize(width, rest);
  return bar;
}

}  // namespace tablegc::cli
