#include "service/postgres/values.h"

#include <charconv>
#include <cmath>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"

namespace tablegc::postgres {
namespace {

template <typename T>
T Parse(std::string_view text) {
  T number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

Param Encode(absl::Time time) {
  if (time == absl::InfinitePast()) return "-infinity";
  if (time == absl::InfiniteFuture()) return "infinity";
  return absl::FormatTime("%Y-%m-%d %H:%M:%E6S+00", time, absl::UTCTimeZone());
}

Param Encode(absl::Duration duration) {
  if (duration == absl::InfiniteDuration()) return std::nullopt;
  // Older servers parse each field of an interval into 32 bits, so the hours are given separately.
  const int64_t hours = absl::IDivDuration(duration, absl::Hours(1), &duration);
  return fmt::format("{} hours {:.6f} seconds", hours, absl::ToDoubleSeconds(duration));
}

void Array::Add(const Param& element) {
  if (!elements_.empty()) elements_ += ',';
  if (!element) {
    elements_ += "NULL";
    return;
  }
  elements_ += '"';
  for (char c : *element) {
    if (c == '"' || c == '\\') elements_ += '\\';
    elements_ += c;
  }
  elements_ += '"';
}

Param Encode(std::span<const std::string> texts) {
  Array array;
  for (const std::string& text : texts) array.Add(text);
  return array.Literal();
}

std::string_view Row::Next() {
  const char* field = fields_.front();
  fields_ = fields_.subspan(1);
  return field == nullptr ? "" : field;
}

int64_t Row::Int() { return Parse<int64_t>(Next()); }

double Row::Real() { return Parse<double>(Next()); }

std::optional<int64_t> Row::OptionalInt() {
  const bool null = IsNull();
  const int64_t value = Int();
  return null ? std::nullopt : std::optional(value);
}

// The value is rounded to whole microseconds, because scaling a double would leave a time slightly
// off its microsecond.
absl::Duration Row::Duration() {
  const double micros = Real() * 1e6;
  return std::abs(micros) < 1e18 ? absl::Microseconds(std::llround(micros))
                                 : absl::Microseconds(micros);
}

std::vector<std::string> Row::Words() {
  return absl::StrSplit(Text(), absl::ByAnyChar("{,}"), absl::SkipEmpty());
}

// This parses the array itself, because the parser in Debian's libpqxx mistakes an apostrophe for a
// quote and a semicolon for a comma.
std::vector<std::string> Row::Texts() {
  static constexpr LazyRE2 kElement = {R"re((?s)[{,](?:"((?:[^"\\]|\\.)*)"|([^,{}"]+)))re"};
  const std::string literal = Text();
  std::vector<std::string> texts;
  std::string quoted;
  std::string plain;
  for (re2::StringPiece rest = literal; RE2::Consume(&rest, *kElement, &quoted, &plain);) {
    texts.push_back(plain + absl::StrReplaceAll(quoted, {{"\\\\", "\\"}, {"\\\"", "\""}}));
  }
  return texts;
}

std::vector<Oid> Row::Ids() {
  std::vector<Oid> oids;
  if (IsNull()) {  // Most of these arrays are null.
    Next();
    return oids;
  }
  for (const std::string& word : Words()) oids.push_back(Parse<Oid>(word));
  return oids;
}

}  // namespace tablegc::postgres
