#include "service/core/policy/date_format.h"

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/ascii.h"
#include "common/status.h"
#include "re2/re2.h"

namespace tablegc {
namespace {

constexpr std::string_view kCivilFields = "YmdHMS";  // From the coarsest to the finest.

std::string_view GroupFor(char field) {
  if (field == 'Y') return R"(((?:19[7-9]|2[01]\d)\d))";
  if (field == 's') return R"((\d{10}))";
  if (field == 'L') return R"((\d{13}))";
  if (field == 'f') return R"((\d{16}))";
  if (field == 'N') return R"(([1-8]\d{18}))";  // A greater number would not fit 64 bits.
  return kCivilFields.find(field) == std::string_view::npos ? "" : R"((\d\d))";
}

// Returns zero unless `fields` is one epoch field.
absl::Duration UnitOfEpoch(std::string_view fields) {
  if (fields == "s") return absl::Seconds(1);
  if (fields == "L") return absl::Milliseconds(1);
  if (fields == "f") return absl::Microseconds(1);
  return absl::Nanoseconds(fields == "N" ? 1 : 0);
}

bool NamesOnePeriod(std::string_view fields) {
  if (UnitOfEpoch(fields) > absl::ZeroDuration()) return true;
  const std::string_view coarsest = kCivilFields.substr(0, fields.size());
  return !fields.empty() &&
         std::is_permutation(fields.begin(), fields.end(), coarsest.begin(), coarsest.end());
}

std::optional<DateFormat::Match> PeriodOf(std::string_view fields,
                                          std::span<const re2::StringPiece> groups,
                                          absl::TimeZone zone) {
  const auto number = [&](size_t i) { return std::stoll(std::string(groups[i])); };
  if (const absl::Duration unit = UnitOfEpoch(fields); unit > absl::ZeroDuration()) {
    const absl::Time start = absl::UnixEpoch() + number(0) * unit;
    return DateFormat::Match{start, start + unit};
  }

  std::array<int64_t, 6> value = {0, 1, 1, 0, 0, 0};
  for (size_t i = 0; i < fields.size(); ++i) value.at(kCivilFields.find(fields[i])) = number(i);
  const auto civil = [&] { return std::make_from_tuple<absl::CivilSecond>(value); };
  const absl::CivilSecond start = civil();
  const std::array<int64_t, 6> normalised = {start.year(), start.month(),  start.day(),
                                             start.hour(), start.minute(), start.second()};
  if (normalised != value) return std::nullopt;  // Such as the 30th of February.
  ++value.at(fields.size() - 1);
  return DateFormat::Match{EndOfPeriod(start, zone), EndOfPeriod(civil(), zone)};
}

}  // namespace

absl::StatusOr<DateFormat> DateFormat::Parse(std::string_view format) {
  DateFormat result;
  result.text_ = format;
  std::string regex;
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%') {
      regex += RE2::QuoteMeta(std::string(1, format[i]));
      continue;
    }
    ++i;
    if (i == format.size() || GroupFor(format[i]).empty()) {
      return Invalid("'{}' has an unknown field; use %Y %m %d %H %M %S, or one of %s %L %f %N",
                     format);
    }
    result.fields_ += format[i];
    regex += GroupFor(format[i]);
  }
  result.regex_ = std::make_shared<const RE2>(regex, RE2::Quiet);
  if (!NamesOnePeriod(result.fields_) || !result.regex_->ok()) {
    return Invalid("'{}' does not name one period; write it like %Y%m%d, %Y_%m or %s", format);
  }
  return result;
}

std::optional<DateFormat::Match> DateFormat::Find(std::string_view name,
                                                  absl::TimeZone zone) const {
  const auto within_number = [name](size_t i) {
    return i > 0 && i < name.size() && absl::ascii_isdigit(name[i - 1]) &&
           absl::ascii_isdigit(name[i]);
  };
  std::optional<Match> latest;
  std::array<re2::StringPiece, 1 + kCivilFields.size()> groups;
  for (size_t from = 0; from < name.size(); ++from) {
    if (!regex_->Match({name.data(), name.size()}, from, name.size(), RE2::UNANCHORED,
                       groups.data(), 1 + fields_.size())) {
      break;
    }
    from = groups[0].data() - name.data();
    const size_t to = from + groups[0].size();
    if (within_number(from) || within_number(to)) continue;
    const std::optional<Match> period = PeriodOf(fields_, std::span(groups).subspan(1), zone);
    if (period && (!latest || period->end > latest->end)) {
      latest = period;
      latest->rest = fmt::format("{}*{}", name.substr(0, from), name.substr(to));
    }
  }
  return latest;
}

bool DateFormat::is_epoch() const { return UnitOfEpoch(fields_) > absl::ZeroDuration(); }

absl::Time EndOfPeriod(absl::CivilSecond end, absl::TimeZone zone) {
  const absl::TimeZone::TimeInfo last_second = zone.At(end - 1);
  return std::max(last_second.pre, last_second.post) + absl::Seconds(1);
}

}  // namespace tablegc
