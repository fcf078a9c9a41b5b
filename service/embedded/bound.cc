#include "service/embedded/bound.h"

#include <utility>

#include "absl/strings/str_replace.h"
#include "common/status.h"
#include "fmt/format.h"
#include "re2/re2.h"

namespace tablegc::embedded {
namespace {

// With four digits for the year, days sort as their text does.
std::string Text(absl::CivilDay day) {
  return fmt::format("{:04}-{:02}-{:02}", day.year(), day.month(), day.day());
}

}  // namespace

absl::StatusOr<absl::CivilDay> ParseDay(const std::string& text) {
  absl::CivilDay day;
  if (absl::ParseCivilTime(text, &day) && Text(day) == text) return day;
  return Invalid("'{}' is not a date such as 2031-01-31", text);
}

Bound::Bound(Partitioning kind, std::string low, std::string high)
    : kind_(kind), low_(std::move(low)), high_(std::move(high)) {}

absl::StatusOr<Bound> Bound::Range(absl::CivilDay first, absl::CivilDay end) {
  if (first >= end) return Invalid("the range from {} to {} is empty", Text(first), Text(end));
  if (first.year() < 1 || end.year() > 9999) {
    return Invalid("the range from {} to {} is not within the years 1 to 9999", Text(first),
                   Text(end));
  }
  return Bound(Partitioning::kRange, Text(first), Text(end));
}

absl::StatusOr<Bound> Bound::Parse(std::string_view sql) {
  static const RE2 kList(R"(FOR VALUES IN \('((?:[^']|'')*)'\))", RE2::Latin1);
  static const RE2 kRange(R"(FOR VALUES FROM \('([^']*)'\) TO \('([^']*)'\))");
  const std::string text(sql);
  std::string low;
  std::string high;
  if (text == "DEFAULT") return Default();
  if (RE2::FullMatch(text, kList, &low)) return List(absl::StrReplaceAll(low, {{"''", "'"}}));
  if (!RE2::FullMatch(text, kRange, &low, &high))
    return Invalid("{} is not a partition bound that test mode supports", text);
  ASSIGN_OR_RETURN(const absl::CivilDay first, ParseDay(low));
  ASSIGN_OR_RETURN(const absl::CivilDay end, ParseDay(high));
  return Range(first, end);
}

std::string Bound::Sql() const {
  switch (kind_) {
    case Partitioning::kNone:
      break;
    case Partitioning::kList:
      return fmt::format("FOR VALUES IN ('{}')", absl::StrReplaceAll(low_, {{"'", "''"}}));
    case Partitioning::kRange:
      return fmt::format("FOR VALUES FROM ('{}') TO ('{}')", low_, high_);
  }
  return "DEFAULT";
}

absl::StatusOr<Bound> Bound::InSeries(int64_t index) const {
  switch (kind_) {
    case Partitioning::kNone:
      break;
    case Partitioning::kList:
      return List(low_ + std::to_string(index + 1));
    case Partitioning::kRange:
      const absl::CivilDay first = *ParseDay(low_);
      const int64_t days = end() - first;
      return Range(first + index * days, end() + index * days);
  }
  return *this;
}

absl::CivilDay Bound::first() const { return *ParseDay(low_); }
absl::CivilDay Bound::end() const { return *ParseDay(high_); }

}  // namespace tablegc::embedded
