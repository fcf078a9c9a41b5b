#include "service/postgres/checks.h"

#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"

namespace tablegc::postgres {
namespace {

std::optional<CheckedRange> UpTo(const std::string& value, const std::string& type,
                                 bool inclusive) {
  CheckedRange limit;
  if (type != "date" && !type.starts_with("timestamp")) {
    limit.range.inclusive = inclusive;
    return absl::SimpleAtod(value, &limit.range.rank.emplace()) ? std::optional(limit)
                                                                : std::nullopt;
  }
  const bool zoned = type == "timestamp with time zone";
  const char* format = type == "date" ? "%E4Y-%m-%d"
                       : zoned        ? "%E4Y-%m-%d %H:%M:%E*S+00"
                                      : "%E4Y-%m-%d %H:%M:%E*S";
  if (value.size() < 10 || !absl::ParseTime(format, value, &limit.range.to, nullptr))
    return std::nullopt;
  if (inclusive) limit.range.to += type == "date" ? absl::Hours(24) : absl::Microseconds(1);
  limit.link = zoned ? Link::kTimeRange : Link::kLocalTimeRange;
  return limit;
}

}  // namespace

std::vector<CheckedRange> ParseCheck(const std::string& column, const std::string& spelling,
                                     std::string expression) {
  static constexpr LazyRE2 kComparison = {
      R"(@ (<|<=|=|>=|>) (?:'([-+0-9:. ]+)'|([0-9.]+))(?:::(date|timestamp with(?:out)? time zone|smallint|integer|bigint|numeric|double precision))?)"};
  absl::StrReplaceAll({{"(" + spelling + " ", "(@ "}}, &expression);
  absl::StrReplaceAll({{"(", ""}, {")", ""}}, &expression);
  std::vector<CheckedRange> limits;
  for (const std::string& term : std::vector<std::string>(absl::StrSplit(expression, " AND "))) {
    if (term == "@ IS NOT NULL") continue;
    std::string comparison;
    std::string quoted;
    std::string bare;
    std::string type;
    if (!RE2::FullMatch(term, *kComparison, &comparison, &quoted, &bare, &type)) return {};
    if (comparison.front() == '>') continue;
    if (std::optional<CheckedRange> limit = UpTo(quoted + bare, type, comparison != "<")) {
      limit->column = column;
      limits.push_back(*std::move(limit));
    }
  }
  return limits;
}

}  // namespace tablegc::postgres
