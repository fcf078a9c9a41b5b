// Arranges text for a reader.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tablegc::cli {

// Output is kept as separate lines until it is printed. A line break in a table's name can then be
// told apart from the layout's own line breaks, and escaped.
using Lines = std::vector<std::string>;

// Adds `section` after a blank line, indented under `heading` if there is one. An empty section
// adds nothing.
void AddSection(Lines& lines, std::string_view heading, const Lines& section);

// Ends a section that shows only `shown` of `total` items with "and 12 more", and then `hint`.
Lines WithRest(Lines section, int64_t shown, int64_t total, std::string_view hint = "");

// For text from the service that is meant to have several lines.
Lines SplitLines(const std::string& text);

// A section of this width fits 100 columns after it is indented.
inline constexpr size_t kSectionWidth = 98;

// Breaks prose between words, but not within quotes. Further lines start with `indent`.
Lines Wrap(const std::string& prose, size_t width = kSectionWidth, std::string_view indent = "");

template <typename Sentences>
Lines Paragraphs(const Sentences& sentences) {
  Lines lines;
  for (const std::string& sentence : sentences) {
    for (std::string& line : Wrap(sentence, kSectionWidth, "  ")) lines.push_back(std::move(line));
  }
  return lines;
}

void Append(Lines& lines, const Lines& more, std::string_view indent = "");

// Groups tables by cause, so that each cause is printed once. An explanation must begin with its
// table's name, as in "s.t stays: ...".
class Causes {
 public:
  void Add(const std::string& table, const std::string& explanation);

  // Lists the commonest cause first. `unseen` counts tables that were not added, and `hint` says
  // how to see all tables.
  Lines Render(int64_t unseen = 0, std::string_view hint = "") const;

 private:
  struct Cause {
    std::string explanation;  // The explanation of the first table.
    std::vector<std::string> tables;
  };
  std::map<std::string, Cause> causes_;
};

// Such as "a, b, c and 47 more", in about one line.
std::string Sample(const std::vector<std::string>& names);

// Quoted for a shell, if it needs that.
std::string ShellWord(const std::string& text);

// Aligned columns. A column whose cells are all empty is left out.
class Grid {
 public:
  // A heading that starts with '>' aligns its column to the right. The last may start with '*' if
  // its cells are prose, which is wrapped.
  Grid(std::initializer_list<std::string_view> headings);

  // One cell for each heading.
  void Add(std::vector<std::string> row);

  // Nothing if there are no rows.
  Lines Render() const;

 private:
  struct Column {
    bool right_aligned = false;
    bool used = false;
    size_t width = 0;
  };

  std::vector<Column> columns_;
  bool ends_in_prose_ = false;
  // The headings come first.
  std::vector<std::vector<std::string>> rows_;
};

struct Fact {
  std::string_view label;
  std::string value;
};

// Labels and aligned values, without the facts whose value is empty.
Lines Facts(std::initializer_list<Fact> facts);

// `width` characters, of which `share` (0 to 1) are filled and the rest are `rest`.
std::string Bar(double share, int width, char rest);

}  // namespace tablegc::cli
