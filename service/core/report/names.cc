#include "service/core/report/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace tablegc {
namespace {

// Returns the length of the hash or UUID that starts at `at`, or 0. A hash is a whole word of at
// least eight hexadecimal characters, with both digits and letters. It may also be the last 16, 24
// or more such characters of a longer word.
size_t HashLength(std::string_view name, size_t at) {
  constexpr std::string_view kHex = "0123456789abcdef";
  static constexpr LazyRE2 kUuid = {R"([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12})"};
  constexpr size_t kUuidLength = 36;
  const std::string_view word = name.substr(at, name.find_first_not_of(kHex, at) - at);
  if (word.size() < 8) return 0;
  if (word.size() == 8 && RE2::FullMatch(std::string(name.substr(at, kUuidLength)), *kUuid))
    return kUuidLength;
  const bool starts_word = at == 0 || !absl::ascii_isalnum(name[at - 1]);
  const bool ends_word =
      at + word.size() == name.size() || !absl::ascii_isalnum(name[at + word.size()]);
  const auto digits = std::ranges::count_if(word, absl::ascii_isdigit);
  const bool fits = starts_word || (word.size() >= 16 && word.size() % 8 == 0);
  return fits && ends_word && digits > 0 && digits < std::ssize(word) ? word.size() : 0;
}

}  // namespace

Outline::Outline(std::string_view name) : pieces_(1) {
  for (size_t at = 0; at < name.size();) {
    Gap gap = {Filling::kHash, HashLength(name, at)};
    if (gap.length == 0)
      gap = {Filling::kNumber,
             std::min(name.find_first_not_of("0123456789", at), name.size()) - at};
    if (gap.length == 0) {
      pieces_.back() += name[at++];
      continue;
    }
    at += gap.length;
    if (varies() && (pieces_.back() == "_" || pieces_.back() == "-")) {  // One gap, as in 2024_03.
      pieces_.back().clear();
      Gap& last = gaps_.back();
      last = {std::max({last.filling, gap.filling, Filling::kNumbers}),
              last.length + 1 + gap.length};
    } else {
      pieces_.emplace_back();
      gaps_.push_back(gap);
    }
  }
}

bool Outline::has_hash() const {
  return std::ranges::count(gaps_, Filling::kHash, &Gap::filling) > 0;
}

std::string Outline::Glob() const { return fmt::format("{}", fmt::join(pieces_, "*")); }

std::string Outline::Regex() const {
  std::string regex = RE2::QuoteMeta(pieces_.front());
  for (size_t i = 0; i < gaps_.size(); ++i) {
    const auto [filling, length] = gaps_[i];
    regex += filling == Filling::kHash      ? fmt::format(R"([-_\da-f]{{{},}})", length)
             : filling == Filling::kNumbers ? R"(\d[-_\d]*)"
                                            : R"(\d+)";
    regex += RE2::QuoteMeta(pieces_[i + 1]);
  }
  return regex;
}

void Outline::Cover(const Outline& other) {
  // Two outlines have the same glob and different gaps only if a name has a literal `*`.
  for (size_t i = 0; i < std::min(gaps_.size(), other.gaps_.size()); ++i) {
    gaps_[i] = {std::max(gaps_[i].filling, other.gaps_[i].filling),
                std::min(gaps_[i].length, other.gaps_[i].length)};
  }
}

std::optional<CopyMarker> FindCopyMarker(const std::string& name) {
  static constexpr LazyRE2 kSuffix = {
      R"(.+_(bak|bkp|backup|old|copy|orig|deprecated|to_delete|delete_me|deleteme)(?:_?\d{1,3}|(_?\d{4}[-_\d]*))?)"};
  static constexpr LazyRE2 kPrefix = {
      R"((copy_of|bak|bkp|backup|old|deprecated)_.+?(\d{4}[-_\d]*)?)"};
  std::string word;
  std::string date;
  if (RE2::FullMatch(name, *kSuffix, &word, &date)) {
    if (date.empty()) return CopyMarker{"*_" + word + "*", ".+_" + word + R"((?:_?\d{1,3})?)"};
    return CopyMarker{"*_" + word + "*", ".+_" + word + R"(_?\d{4}[-_\d]*)"};
  }
  if (!RE2::FullMatch(name, *kPrefix, &word, &date)) return std::nullopt;
  return CopyMarker{word + "_*", word + (date.empty() ? R"(_.*\D\d{0,3})" : R"(_.+\d{4}[-_\d]*)")};
}

std::vector<std::string> NamesOfOriginal(const std::string& name) {
  constexpr char kWord[] =
      "(?:tmp|temp|bak|bkp|bk|backup|old|copy(?:[ "
      "_]of)?|orig|deprecated|obsolete|unused|scratch|(?:to[ _]?)?(?:delete|drop)(?:[ _]?me)?)";
  static const RE2 kBefore(fmt::format(R"((?i)_*{}\d*[-_ ]+(.+))", kWord));
  static const RE2 kAfter(
      fmt::format(R"((?i)(.+?)(?:[-_ ]\d[-_\d]*)?[-_ ]+{}(?:\d*|[-_ ].*))", kWord));
  static constexpr LazyRE2 kNumbered = {R"((.+?)[-_ ]?\d[-_\d]*)"};
  std::string rest;
  if (!RE2::FullMatch(name, kBefore, &rest) && !RE2::FullMatch(name, kAfter, &rest)) return {};
  std::vector<std::string> names = {rest, absl::AsciiStrToLower(rest)};
  if (std::string stem; RE2::FullMatch(rest, *kNumbered, &stem)) names.push_back(stem);
  return names;
}

NameWithVersion SplitVersion(const std::string& name) {
  const size_t mark = name.rfind("_v");
  int number = 0;
  if (mark == std::string::npos || !absl::SimpleAtoi(name.substr(mark + 2), &number) || number < 0)
    return {name};
  return {name.substr(0, mark), number};
}

bool SoundsLikeARecord(const std::string& name) {
  static constexpr LazyRE2 kWords = {
      R"((?i)(?:^|[^a-z])(?:archived?|archives|history|hist|audit|ledger|journal|legal)(?:$|[^a-z]))"};
  return RE2::PartialMatch(name, *kWords);
}

bool SaysToKeep(const std::string& comment) {
  static constexpr LazyRE2 kWords = {
      R"((?i)(?:not|n.t|never)[\s_-]+(?:\w+\s+){0,2}(?:drop|delet|remov|purg|touch))"
      R"(|\b(?:keep|kept|retain|retention|preserve|hold|complian|required|needed|important))"};
  return RE2::PartialMatch(comment, *kWords);
}

bool SoundsTemporary(const std::string& name) {
  static constexpr LazyRE2 kWords = {
      R"((?i)(?:^|[^a-z])(?:tmp|temp|scratch|stage|work)(?:$|[^a-z]))"};
  return RE2::PartialMatch(name, *kWords);
}

bool IsThrowawaySchema(const std::string& name) {
  static constexpr LazyRE2 kNames = {
      R"((?i)(?:.*[-_])?(?:pr|mr|ci|tmp|temp|test|review|preview|branch|build|bak|backup|old|copy)[-_]?(?:\d|[0-9a-f]{8}).*)"
      R"(|.+_(?:bak|backup|old|copy))"};
  return RE2::FullMatch(name, *kNames);
}

bool IsKnownLive(const TableName& name) {
  const auto fits = [&](std::string_view glob) {
    return name.table.starts_with(glob.substr(0, glob.find('*')));
  };
  return std::ranges::any_of(kKnownLive, fits) || name.schema.starts_with("sqlmesh__") ||
         name.schema.ends_with("_staging") || name.schema == "repack";
}

std::optional<DateFormat> CommonDateFormat(std::span<const std::string_view> names,
                                           absl::Time now) {
  static const std::vector<DateFormat> kFormats = [] {
    std::vector<DateFormat> formats;
    for (const char* text : {"%Y%m%d%H%M%S", "%Y%m%d%H%M", "%Y%m%d", "%Y_%m_%d", "%Y-%m-%d",
                             "%Y_%m", "%Y-%m", "%Y%m", "%s", "%L", "%f", "%N", "%Y"}) {
      formats.push_back(*DateFormat::Parse(text));
    }
    return formats;
  }();
  const absl::Time earliest = absl::FromCivil(absl::CivilYear(2000), absl::UTCTimeZone());
  for (const DateFormat& format : kFormats) {
    const auto reads = [&](std::string_view name) {
      const auto date = format.Find(name, absl::UTCTimeZone());
      return date && date->start >= earliest && date->start < now + absl::Hours(24) * 730;
    };
    if (!names.empty() && std::ranges::all_of(names, reads)) return format;
  }
  return std::nullopt;
}

}  // namespace tablegc
