#include "service/core/report/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"

namespace tablegc {
namespace {

// Returns the length of the hash that starts at `at`, or 0. A hash is a whole word of at least
// eight hexadecimal characters, with both digits and letters.
size_t HashLength(std::string_view name, size_t at) {
  if (at > 0 && absl::ascii_isalnum(name[at - 1])) return 0;
  const std::string_view word =
      name.substr(at, name.find_first_not_of("0123456789abcdef", at) - at);
  const bool whole =
      at + word.size() == name.size() || !absl::ascii_isalnum(name[at + word.size()]);
  const auto digits = std::ranges::count_if(word, absl::ascii_isdigit);
  return whole && word.size() >= 8 && digits > 0 && digits < std::ssize(word) ? word.size() : 0;
}

}  // namespace

Outline::Outline(std::string_view name) : pieces_(1) {
  for (size_t at = 0; at < name.size();) {
    size_t end = at + HashLength(name, at);
    if (end > at) gap_ = Gap::kHashes;
    while (end < name.size() && absl::ascii_isdigit(name[end])) ++end;
    if (end == at) {
      pieces_.back() += name[at++];
      continue;
    }
    at = end;
    if (varies() && (pieces_.back() == "_" || pieces_.back() == "-")) {  // One gap, as in 2024_03.
      pieces_.back().clear();
      gap_ = std::max(gap_, Gap::kNumbers);
    } else {
      pieces_.emplace_back();
    }
  }
}

std::string Outline::Glob() const { return fmt::format("{}", fmt::join(pieces_, "*")); }

std::string Outline::Regex() const {
  constexpr std::array kGaps = {R"(\d+)", R"(\d[-_\d]*)", R"([-_a-f]*\d[-_\da-f]*)"};
  std::vector<std::string> quoted(pieces_.size());
  std::ranges::transform(pieces_, quoted.begin(),
                         [](const std::string& piece) { return RE2::QuoteMeta(piece); });
  return fmt::format("{}", fmt::join(quoted, kGaps.at(static_cast<size_t>(gap_))));
}

std::optional<CopyMarker> FindCopyMarker(const std::string& name) {
  static constexpr LazyRE2 kSuffix = {
      R"(.+_(bak|bkp|backup|old|copy|orig|deprecated|to_delete|delete_me)(?:_?\d{1,3}|(_?\d{4}[-_\d]*))?)"};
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
                             "%Y_%m", "%Y-%m", "%Y%m", "%s", "%L", "%Y"}) {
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
