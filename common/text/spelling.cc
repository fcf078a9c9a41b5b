#include "common/text/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace tablegc::text {
namespace {

// Returns the Levenshtein distance, ignoring case.
size_t Distance(std::string_view typed, std::string_view word) {
  std::vector<size_t> row(word.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : typed) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replace =
          diagonal + (absl::ascii_tolower(c) == absl::ascii_tolower(word[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replace, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> Nearest(std::string_view typed,
                                        std::span<const std::string_view> words) {
  std::optional<std::string_view> nearest;
  size_t least = std::max<size_t>(2, typed.size() / 3) + 1;
  for (const std::string_view word : words) {
    if (const size_t distance = Distance(typed, word); distance < least) {
      least = distance;
      nearest = word;
    }
  }
  return nearest;
}

std::string Offer(std::string_view typed, std::span<const std::string_view> words) {
  if (const auto nearest = Nearest(typed, words)) return fmt::format("Did you mean {}?", *nearest);
  return fmt::format("Use one of {}", fmt::join(words, ", "));
}

}  // namespace tablegc::text
