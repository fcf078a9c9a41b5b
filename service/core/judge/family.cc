#include "service/core/judge/family.h"

#include <algorithm>
#include <functional>
#include <span>
#include <tuple>

#include "fmt/format.h"
#include "re2/re2.h"
#include "service/core/judge/evidence.h"

namespace tablegc {
namespace {

// Matches the last date in a name. The groups are the character before the date, the year, the
// month, the day, and the text after the date.
constexpr LazyRE2 kLastDate = {
    R"((?s)(^|\D)((?:19|20)\d\d)[-_]?([01]\d)(?:[-_Tt]?(\d\d))?(?:[-_Tt]?\d\d)*(\D*)$)"};

std::optional<double> RankOf(const Entry* entry) {
  return entry->table.range ? entry->table.range->rank : std::nullopt;
}

// File times are no guide here: a vacuum makes the oldest table of a family look the newest.
auto ByName(const Entry* entry) {
  const Age& age = entry->verdict.age;
  const std::string_view name = entry->table.own_name();
  return std::tuple(age.evidence == Evidence::kName ? age.since : absl::InfinitePast(), name.size(),
                    name);
}

// Every server gives out OIDs in the order of creation, while few can prove a table's age.
Oid ByCreation(const Entry* entry) { return entry->oid(); }

auto ByBound(const Entry* entry) { return std::tuple(RankOf(entry), ByName(entry)); }

// Returns the start of the period that the table's name gives. Without a `date_format` the result
// is a guess, which is safe because it can only make the rule keep more tables.
std::optional<absl::Time> StartByName(const std::string& name, const Rule& rule) {
  if (rule.date_format) return rule.date_format->Find(name, rule.zone).value().start;
  int year = 0;
  int month = 0;
  std::string day;
  if (!RE2::PartialMatch(name, *kLastDate, nullptr, &year, &month, &day)) return std::nullopt;
  return absl::FromCivil(absl::CivilDay(year, month, day.empty() ? 1 : std::stoi(day)), rule.zone);
}

// Which tables of a family are known to have rows, relative to the table that is being judged.
enum class Rows : uint8_t { kNone, kOnlyOlder, kAlsoNewer };

// Empty if the table counts towards `keep_last`.
std::string_view WhyNotCounted(const Entry& entry, Rows rows, absl::Time now) {
  const Table& table = entry.table;
  const Rule& rule = *entry.verdict.rule;
  if (table.link == Link::kCatchAll)
    return "it is a default or hash partition, so it can receive new rows at any time";
  if (table.range && table.range->from == absl::InfiniteFuture()) return "its bound cannot be read";
  std::optional<absl::Time> start = RangeStart(table, rule.zone);
  const bool goes_by_clock = start ? table.range->is_column : rule.date_format.has_value();
  if (!start) start = StartByName(table.own_name(), rule);
  if (start && now < *start) return "the period that its bound or its name gives has not begun yet";
  if (table.has_rows) return "";
  if (table.link == Link::kNone)
    return rows == Rows::kNone
               ? ""
               : "it is not known to have rows, so it may be a copy that has failed";
  if (goes_by_clock && rows != Rows::kOnlyOlder) return "";
  return "it is not known to have rows, so it may have been made ahead of time";
}

// Keeps tables from the front of `family`, which is sorted newest first, until `keep_last` of them
// have counted. Appends the tables that have counted to `counted`.
void Spare(std::span<Entry* const> family, absl::Time now, std::vector<Oid>& counted) {
  const Rule& rule = *family.front()->verdict.rule;
  const auto first_with_rows = std::ranges::find_if(family, [](const Entry* entry) {
    return entry->table.has_rows && entry->table.link != Link::kCatchAll;
  });
  int64_t places = rule.keep_last;
  std::optional<double> last_rank;
  for (auto next = family.begin(); next != family.end(); ++next) {
    Entry& entry = **next;
    // Only the key's first column is read, so equal ranks have no order and stay together.
    if (places <= 0 && (!last_rank || RankOf(&entry) != last_rank)) break;
    last_rank = RankOf(&entry);
    Verdict& verdict = entry.verdict;
    verdict.state = State::kKept;
    verdict.reason = Reason::kAmongNewest;
    verdict.due_at = absl::InfiniteFuture();
    verdict.obstacle.Clear();
    const Rows rows = first_with_rows == family.end() ? Rows::kNone
                      : next < first_with_rows        ? Rows::kOnlyOlder
                                                      : Rows::kAlsoNewer;
    if (const std::string_view why = WhyNotCounted(entry, rows, now); why.empty()) {
      counted.push_back(entry.oid());
      --places;
    } else {
      verdict.obstacle = fmt::format("{} keeps it in addition to the last {} of its family: {}",
                                     rule.title(), rule.keep_last, why);
    }
  }
}

// The name without the part that tells one generation from the next.
std::string Stem(const std::string& name, const Rule& rule) {
  for (const Pattern& pattern : rule.tables) {
    if (std::optional<std::string> group = pattern.Capture(name)) return *group;
  }
  if (rule.date_format) {
    if (auto date = rule.date_format->Find(name, rule.zone)) return date->rest;
  }
  // Only the last date or number varies: job1_backup_7 and job2_backup_7 are not one family.
  static const RE2 kLastNumber(R"(\d+(\D*)$)");
  std::string stem = name;
  if (!RE2::Replace(&stem, *kLastDate, R"(\1*\5)")) RE2::Replace(&stem, kLastNumber, R"(*\1)");
  return stem;
}

}  // namespace

std::string FamilyOf(const Entry& entry) {
  const Rule& rule = *entry.verdict.rule;
  const Table& table = entry.table;
  return fmt::format("{}{}{}{}{}", Quote(rule.name), Name(table.kind),
                     Quote(rule.whole_schemas() ? "" : table.name.schema),
                     Quote(Stem(table.own_name(), rule)), table.parent());
}

bool NamesAGeneration(const Entry& entry) {
  return Stem(entry.table.name.table, *entry.verdict.rule) != entry.table.name.table;
}

std::vector<Oid> SpareNewest(std::vector<Entry*>& family, absl::Time now) {
  std::vector<Oid> counted;
  std::ranges::sort(family, std::greater(), ByBound);
  Spare(family, now, counted);

  // If the rule reads dates from names, or some bounds cannot be ordered, the tables that are
  // newest by name are kept as well.
  const auto is_ranked = [](const Entry* entry) {
    return RankOf(entry) || entry->table.link == Link::kCatchAll;
  };
  if (RankOf(family.front()) &&
      (family.front()->verdict.rule->date_format || !std::ranges::all_of(family, is_ranked))) {
    std::ranges::sort(family, std::greater(), ByName);
    Spare(family, now, counted);
  }
  // Without bounds, only the names say which table is the newest, and names can mislead. So the
  // most recently created tables are kept as well.
  if (std::ranges::none_of(family, [](const Entry* entry) { return RankOf(entry).has_value(); })) {
    std::ranges::sort(family, std::greater(), ByCreation);
    Spare(family, now, counted);
  }
  return counted;
}

}  // namespace tablegc
