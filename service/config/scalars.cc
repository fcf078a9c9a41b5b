#include "service/config/scalars.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "common/text/spelling.h"
#include "common/text/units.h"
#include "re2/re2.h"

namespace tablegc::config {
namespace {

template <typename T, typename Format>
absl::StatusOr<T> Within(const Value& value, T amount, T least, T most, Format format) {
  const std::string& typed = value.node().text;
  if (amount < least) return value.Error("{} is too little: the least is {}", typed, format(least));
  if (amount > most) return value.Error("{} is too much: the most is {}", typed, format(most));
  return amount;
}

absl::StatusOr<Pattern> WithinBudget(const Value& value, absl::StatusOr<Pattern> pattern) {
  constexpr int64_t kBudget = 1'000'000;
  if (pattern.ok()) value.source().pattern_cost += pattern->Cost();
  if (value.source().pattern_cost <= kBudget) return value.Own(std::move(pattern));
  return value.Error(
      "the file's patterns are too many or too large. The limit is about 10,000 simple ones, or "
      "400 repetitions of a class such as \\pL. Names without wildcards do not count");
}

}  // namespace

absl::StatusOr<std::string> ReadSecret(const Value& value) {
  const Node& node = value.node();
  if (node.kind == Node::Kind::kNull) return value.Error("it has no value. Give one, or remove it");
  if (node.kind != Node::Kind::kScalar) {
    return value.Error("expected one value, and found {}. If it is one value, quote it",
                       node.kind == Node::Kind::kList ? "a list" : "keys");
  }
  if (node.text.find('\0') != std::string::npos) return value.Error("it contains a zero byte");
  return node.text;
}

absl::StatusOr<std::string> ReadText(const Value& value) {
  ASSIGN_OR_RETURN(std::string text, ReadSecret(value));
  if (text.empty()) return value.Error("it is empty. Give a value, or remove it");
  // yaml-cpp lets an unclosed quote swallow the rest of the file, exclusions and all.
  if (absl::ascii_isspace(text.back())) {
    return value.Error("it ends in white space. Is its closing quote missing?");
  }
  return text;
}

absl::StatusOr<std::string> ReadPath(const Value& value) {
  ASSIGN_OR_RETURN(std::string path, ReadText(value));
  if (!path.starts_with('/')) path.insert(0, value.source().folder);
  return path;
}

absl::StatusOr<std::string> ReadName(const Value& value) {
  // If `keep_a, keep_b` were taken for one name, it would exclude nothing.
  static constexpr LazyRE2 kSuspect = {R"([,;"'\s\pZ\p{Cf}\p{Pi}\p{Pf}])"};
  ASSIGN_OR_RETURN(std::string name, ReadText(value));
  if (!value.node().quoted && RE2::PartialMatch(name, *kSuspect)) {
    return value.Error(
        "'{}' has a separator or a quote in it. Write several names as [a, b], or one between "
        "straight quotes, spelled as it is stored",
        name);
  }
  return name;
}

absl::StatusOr<Pattern> ReadGlob(const Value& value) {
  ASSIGN_OR_RETURN(const std::string text, ReadName(value));
  return WithinBudget(value, Pattern::Glob(text));
}

absl::StatusOr<Pattern> ReadRegex(const Value& value) {
  ASSIGN_OR_RETURN(const std::string text, ReadText(value));
  return WithinBudget(value, Pattern::Regex(text));
}

absl::StatusOr<DateFormat> ReadDateFormat(const Value& value) {
  ASSIGN_OR_RETURN(const std::string text, ReadText(value));
  return value.Own(DateFormat::Parse(text));
}

absl::StatusOr<absl::TimeZone> ReadTimeZone(const Value& value) {
  // Abseil would also open any path, and "localtime" differs from one instance to the next.
  static constexpr LazyRE2 kZoneName = {R"([A-Z][\w+/-]*)"};
  ASSIGN_OR_RETURN(const std::string name, ReadText(value));
  absl::TimeZone zone;
  if (RE2::FullMatch(name, *kZoneName) && absl::LoadTimeZone(name, &zone)) return zone;
  return value.Error("'{}' is not a time zone in tzdata. Write it like UTC or Europe/Berlin", name);
}

absl::StatusOr<bool> ReadBool(const Value& value) {
  ASSIGN_OR_RETURN(const std::string text, ReadText(value));
  if (RE2::FullMatch(text, "(?i)true|yes|on")) return true;
  if (RE2::FullMatch(text, "(?i)false|no|off")) return false;
  return value.Error("'{}' is neither true nor false", text);
}

absl::StatusOr<double> ReadShare(const Value& value) {
  static constexpr LazyRE2 kShare = {R"((\d*\.?\d+)\pZ?(%?))"};
  ASSIGN_OR_RETURN(const std::string text, ReadText(value));
  double share = 0;
  std::string percent;
  if (RE2::FullMatch(text, *kShare, &share, &percent)) {
    if (!percent.empty()) share /= 100;
    if (share > 0 && share <= 1) return share;
  }
  return value.Error("'{}' is not a share above 0 and up to 1. Write it like 0.5 or 50%", text);
}

absl::StatusOr<size_t> ReadChoice(const Value& value, std::span<const std::string_view> words) {
  ASSIGN_OR_RETURN(const std::string text, ReadText(value));
  const auto word = std::ranges::find(words, absl::AsciiStrToLower(text));
  if (word == words.end())
    return value.Error("unknown value '{}'. {}", text, text::Offer(text, words));
  return word - words.begin();
}

absl::StatusOr<int> CountIn::operator()(const Value& value) const {
  static constexpr LazyRE2 kWhole = {R"(-?\d+(?:[,_]\d{3})*)"};
  ASSIGN_OR_RETURN(const std::string text, ReadText(value));
  double count = 0;  // Unlike an integer it cannot overflow.
  if (!RE2::FullMatch(text, *kWhole) ||
      !absl::SimpleAtod(absl::StrReplaceAll(text, {{",", ""}, {"_", ""}}), &count)) {
    return value.Error("'{}' is not a whole number", text);
  }
  RETURN_IF_ERROR(Within<double>(value, count, least, most, text::FormatCount).status());
  return static_cast<int>(count);
}

absl::StatusOr<absl::Duration> DurationIn::operator()(const Value& value) const {
  ASSIGN_OR_RETURN(const std::string text, ReadText(value));
  ASSIGN_OR_RETURN(const absl::Duration duration, value.Own(text::ParseDuration(text)));
  return Within(value, duration, least, most, text::SpellDuration);
}

absl::StatusOr<int64_t> BytesIn::operator()(const Value& value) const {
  ASSIGN_OR_RETURN(const std::string text, ReadText(value));
  ASSIGN_OR_RETURN(const int64_t bytes, value.Own(text::ParseBytes(text)));
  return Within(value, bytes, least, most, text::FormatBytes);
}

}  // namespace tablegc::config
