#include "common/text/units.h"

#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "common/text/printable.h"
#include "fmt/format.h"
#include "re2/re2.h"

namespace tablegc::text {
namespace {

struct TimeUnit {
  std::string_view name;
  const char* spellings;  // A pattern, in lower case.
  absl::Duration length;
};

constexpr absl::Duration kDay = absl::Hours(24);
constexpr absl::Duration kLongest = absl::Hours(24 * 36525);
constexpr std::array<TimeUnit, 8> kTimeUnits = {{
    {"week", "w|wks?|weeks?", absl::Hours(24 * 7)},
    {"day", "d|days?", kDay},
    {"hour", "h|hrs?|hours?", absl::Hours(1)},
    {"minute", "m|mins?|minutes?", absl::Minutes(1)},
    {"second", "s|secs?|seconds?", absl::Seconds(1)},
    {"millisecond", "ms|msecs?|milliseconds?", absl::Milliseconds(1)},
    {"microsecond", "us|µs|usecs?|microseconds?", absl::Microseconds(1)},
    {"nanosecond", "ns|nanoseconds?", absl::Nanoseconds(1)},
}};

// A decimal number, kept exact: digits / scale.
struct Decimal {
  int64_t digits = 0;
  int64_t scale = 1;
};

// `number` consists of digits and at most one decimal point. Returns nullopt if the digits do not
// fit in 64 bits.
std::optional<Decimal> ParseDecimal(std::string number) {
  Decimal decimal;
  if (const size_t point = number.find('.'); point != std::string::npos) {
    number.erase(point, 1);
    const size_t places = number.size() - point;
    if (places > std::numeric_limits<int64_t>::digits10) return std::nullopt;
    for (size_t i = 0; i < places; ++i) decimal.scale *= 10;
  }
  if (!absl::SimpleAtoi(number, &decimal.digits)) return std::nullopt;
  return decimal;
}

std::string Trimmed(std::string_view text) {
  std::string trimmed(text);
  absl::StripAsciiWhitespace(&trimmed);
  return trimmed;
}

// Rewrites an ISO 8601 duration in ordinary terms, and leaves anything else alone.
std::string WithoutIso(std::string text) {
  static constexpr LazyRE2 kIso = {R"((?i)P((?:[\d.]+[YMWD])*)(?:T((?:[\d.]+[HMS])+))?)"};
  std::string date;
  std::string time;
  if (!RE2::FullMatch(text, *kIso, &date, &time) || (date.empty() && time.empty())) return text;
  RE2::GlobalReplace(&date, "[Mm]", "months");
  return absl::AsciiStrToLower(date + time);
}

// An error states only the cause. ParseDuration() adds the input and the advice.
absl::StatusOr<absl::Duration> ParseTimeUnit(const std::string& spelling) {
  if (spelling.empty()) return absl::InvalidArgumentError("a number needs a unit");
  if (spelling == "M") return absl::InvalidArgumentError("M could mean minutes or months");
  const std::string lower = absl::AsciiStrToLower(spelling);
  for (const TimeUnit& unit : kTimeUnits) {
    if (RE2::FullMatch(lower, unit.spellings)) return unit.length;
  }
  if (RE2::FullMatch(lower, "mos?|mons?|months?|y|yrs?|years?")) {
    return absl::InvalidArgumentError("months and years vary in length, so count in days");
  }
  return absl::InvalidArgumentError(fmt::format("\"{}\" is no unit of time", Printable(spelling)));
}

// An error states only the cause. ParseDuration() adds the input and the advice.
absl::StatusOr<absl::Duration> SumTerms(const std::string& terms) {
  static constexpr LazyRE2 kTerm = {R"((\d*\.?\d+)[\s\pZ]*(\pL*)(?:,?\s+and\s+|,?[\s\pZ]*))"};
  if (terms.empty()) return absl::InvalidArgumentError("it is empty");
  if (terms.starts_with('-')) return absl::InvalidArgumentError("it is negative");

  absl::Duration sum;
  absl::Duration previous_unit = absl::InfiniteDuration();
  for (re2::StringPiece rest(terms); !rest.empty();) {
    std::string number;
    std::string spelling;
    if (!RE2::Consume(&rest, *kTerm, &number, &spelling)) {
      return absl::InvalidArgumentError("each part must be a number and a unit");
    }
    const absl::StatusOr<absl::Duration> unit = ParseTimeUnit(spelling);
    if (!unit.ok()) return unit.status();
    if (*unit >= previous_unit) {
      return absl::InvalidArgumentError("units must go from large to small, each once");
    }
    const std::optional<Decimal> amount = ParseDecimal(number);
    if (!amount) return absl::InvalidArgumentError("the number has too many digits");
    sum += absl::Trunc(*unit * amount->digits / amount->scale, absl::Nanoseconds(1));
    previous_unit = *unit;
  }
  if (sum > kLongest) return absl::InvalidArgumentError("it is over 100 years");
  return sum;
}

// Rounds a value below ten to one decimal place, and any other value to a whole number.
std::string Rounded(double value, std::string_view unit) {
  const double rounded = value < 10 ? std::round(value * 10) / 10 : std::round(value);
  return fmt::format("{:g} {}", rounded, unit);
}

// Such as "2h 5m", or "2h" when nothing is left over.
std::string TwoUnits(absl::Duration duration, const TimeUnit& large, const TimeUnit& small) {
  const int64_t larges = absl::IDivDuration(duration + small.length / 2, large.length, &duration);
  const int64_t smalls = duration / small.length;
  if (smalls == 0) return fmt::format("{}{}", larges, large.name.front());
  return fmt::format("{}{} {}{}", larges, large.name.front(), smalls, small.name.front());
}

}  // namespace

absl::StatusOr<absl::Duration> ParseDuration(std::string_view text) {
  absl::StatusOr<absl::Duration> duration = SumTerms(WithoutIso(Trimmed(text)));
  if (duration.ok()) return duration;
  return absl::InvalidArgumentError(
      fmt::format("\"{}\" is not a duration: {}. Write it like 90s, 1h30m or 7 days.",
                  Printable(text), std::string(duration.status().message())));
}

absl::StatusOr<int64_t> ParseBytes(std::string_view text) {
  static constexpr LazyRE2 kSize = {R"((-?)(\d*\.?\d+)[\s\pZ]*(\pL*))"};
  static constexpr LazyRE2 kUnit = {"b|bytes?|([kmgtp])i?b?"};
  const auto invalid = [text](std::string_view cause) {
    return absl::InvalidArgumentError(fmt::format(
        "\"{}\" is not a size: {}. Write it like 8kB, 128MB or 10 GiB.", Printable(text), cause));
  };

  std::string sign;
  std::string number;
  std::string unit;
  std::string prefix;
  if (!RE2::FullMatch(Trimmed(text), *kSize, &sign, &number, &unit)) {
    return invalid("it must be a number and a unit");
  }
  if (!sign.empty()) return invalid("it is negative");
  if (unit.empty()) return invalid("a number needs a unit");
  if (!RE2::FullMatch(absl::AsciiStrToLower(unit), *kUnit, &prefix)) {
    return invalid(fmt::format("\"{}\" is no unit of size", Printable(unit)));
  }
  const std::optional<Decimal> amount = ParseDecimal(number);
  if (!amount) return invalid("the number has too many digits");
  const size_t power = prefix.empty() ? 0 : std::string_view("kmgtp").find(prefix) + 1;
  const absl::int128 bytes =
      absl::int128(amount->digits) * (int64_t{1} << (10 * power)) / amount->scale;
  if (bytes > std::numeric_limits<int64_t>::max()) return invalid("it is too large");
  return static_cast<int64_t>(bytes);
}

std::string FormatDuration(absl::Duration duration) {
  if (duration < absl::ZeroDuration()) return "-" + text::FormatDuration(-duration);
  if (duration == absl::ZeroDuration()) return "0 s";
  if (duration == absl::InfiniteDuration()) return "forever";
  // Each threshold is the smallest value that would be rounded up to the next unit.
  const double seconds = absl::ToDoubleSeconds(duration);
  if (seconds < 999.5e-9) return Rounded(seconds * 1e9, "ns");
  if (seconds < 999.5e-6) return Rounded(seconds * 1e6, "us");
  if (seconds < 999.5e-3) return Rounded(seconds * 1e3, "ms");
  if (seconds < 59.5) return Rounded(seconds, "s");
  const auto& [week, day, hour, minute, second, milli, micro, nano] = kTimeUnits;
  if (duration < hour.length - second.length / 2) return TwoUnits(duration, minute, second);
  if (duration < day.length - minute.length / 2) return TwoUnits(duration, hour, minute);
  return TwoUnits(duration, day, hour);
}

std::string SpellDuration(absl::Duration duration) {
  if (duration < absl::ZeroDuration()) return "minus " + SpellDuration(-duration);
  if (duration == absl::InfiniteDuration()) return "forever";
  std::vector<std::string> terms;
  for (const TimeUnit& unit : kTimeUnits) {
    if (unit.length > kDay) continue;
    const int64_t count = absl::IDivDuration(duration, unit.length, &duration);
    if (count > 0) terms.push_back(fmt::format("{} {}{}", count, unit.name, count == 1 ? "" : "s"));
  }
  return terms.empty() ? "0 seconds" : absl::StrJoin(terms, " ");
}

std::string FormatBytes(int64_t bytes) {
  auto value = static_cast<double>(bytes);
  for (const std::string_view unit : {"B", "kB", "MB", "GB", "TB"}) {
    if (std::abs(value) < 1023.5) return Rounded(value, unit);
    value /= 1024;
  }
  return Rounded(value, "PB");
}

std::string FormatCount(int64_t count) {
  std::string text = std::to_string(count);
  const int first_digit = count < 0 ? 1 : 0;
  for (auto at = std::ssize(text) - 3; at > first_digit; at -= 3) text.insert(at, ",");
  return text;
}

std::string Plural(int64_t n, std::string_view noun) {
  static constexpr LazyRE2 kSibilant = {"(s|x|z|ch|sh)$"};
  static constexpr LazyRE2 kConsonantY = {"([^aeiou])y$"};
  std::string word(noun);
  if (n != 1 && !RE2::Replace(&word, *kSibilant, R"(\1es)") &&
      !RE2::Replace(&word, *kConsonantY, R"(\1ies)")) {
    word += 's';
  }
  return fmt::format("{} {}", FormatCount(n), word);
}

}  // namespace tablegc::text
