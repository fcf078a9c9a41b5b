#include "service/core/judge/evidence.h"

#include <algorithm>

namespace tablegc {
namespace {

bool IsOfTime(Link link) { return link == Link::kTimeRange || link == Link::kLocalTimeRange; }
bool IsTimeRange(const Table& table) { return IsOfTime(table.link); }

// Returns the instant at which `end`, a bound of a range of time, is reached in `zone`.
absl::Time InZone(Link link, absl::Time end, absl::TimeZone zone) {
  const bool finite = end != absl::InfinitePast() && end != absl::InfiniteFuture();
  if (link == Link::kTimeRange || !finite) return end;
  return EndOfPeriod(
      absl::ToCivilSecond(absl::UnixEpoch() + absl::Ceil(end - absl::UnixEpoch(), absl::Seconds(1)),
                          absl::UTCTimeZone()),
      zone);
}

// Like InZone(), but uses the database's time zone if the bound is reached later there. The
// database's sessions write their local times in that zone.
absl::Time InEitherZone(const Table& table, absl::Time end, absl::TimeZone zone) {
  return std::max(InZone(table.link, end, zone), end + table.range->behind_utc);
}

// Dates a range whose bound is a number such as 202403. The rule's `bound_format` must match
// the whole number.
Age AgeByNumber(const KeyRange& range, const Rule& rule) {
  if (!rule.bound_format || !range.rank || !(*range.rank >= 1 && *range.rank < 9e18)) return {};
  const auto read = [&](int64_t number) {
    const auto period = rule.bound_format->Find(std::to_string(number), rule.zone);
    return period && period->rest == "*" ? period : std::nullopt;
  };
  const auto bound = static_cast<int64_t>(*range.rank);
  const bool reached = range.inclusive || static_cast<double>(bound) < *range.rank;
  if (const auto period = read(bound))
    return {reached ? period->end : period->start, Evidence::kPartitionBound};
  // A range up to 202413 ends with December.
  if (const auto last = read(bound - 1); last && !reached)
    return {last->end, Evidence::kPartitionBound};
  return {};
}

Age AgeByRange(Link link, const KeyRange& range, const Rule& rule) {
  if (!range.is_column || link == Link::kCatchAll) return {};
  if (IsOfTime(link)) return {InZone(link, range.to, rule.zone), Evidence::kPartitionBound};
  return AgeByNumber(range, rule);
}

// Dates a partition by its bound, and an inheritance child by its CHECK constraints. Every row
// satisfies every CHECK, so the earliest upper limit counts.
Age AgeByBound(const Table& table, const Rule& rule) {
  if (table.range) return AgeByRange(table.link, *table.range, rule);
  Age oldest;
  if (!table.uncommon) return oldest;
  for (const auto& [column, link, range] : table.uncommon->checks) {
    const Age age = column == rule.bound_column ? AgeByRange(link, range, rule) : Age{};
    if (age.since < oldest.since) oldest = age;
  }
  return oldest;
}

}  // namespace

Age BestAge(const Table& table) {
  // A table that we saw renamed may have been live data until then, however old its files are.
  const std::optional<Lease>& lease = table.marks().lease;
  const bool renamed = table.sighting.renamed || (lease && lease->name != table.name);
  if (!renamed && table.created.since < table.sighting.first_seen) return table.created;
  return {table.sighting.first_seen, Evidence::kFirstSeen};
}

Age AgeOf(const Entry& entry) {
  return entry.verdict.rule ? entry.verdict.age : BestAge(entry.table);
}

Age AgeByRule(const Table& table, const Rule& rule) {
  switch (rule.age_from) {
    case AgeSource::kServer:
      return BestAge(table);
    case AgeSource::kFirstSeen:
      return {table.sighting.first_seen, Evidence::kFirstSeen};
    case AgeSource::kName:
      if (const auto date = rule.date_format->Find(table.own_name(), rule.zone)) {
        return {date->end, Evidence::kName};
      }
      break;
    case AgeSource::kPartitionBound:
      return AgeByBound(table, rule);
  }
  return {};
}

std::optional<absl::Time> RangeStart(const Table& table, absl::TimeZone zone) {
  if (!IsTimeRange(table)) return std::nullopt;
  return InEitherZone(table, table.range->from, zone);
}

bool ReceivesRows(const Entry& entry, absl::Time now) {
  const Table& table = entry.table;
  if (!IsTimeRange(table)) return table.link == Link::kCatchAll;
  const Rule* rule = entry.verdict.rule;
  return now < InEitherZone(table, table.range->to, rule ? rule->zone : absl::UTCTimeZone());
}

absl::Time IdleSince(const Table& table, const Rule& rule) {
  absl::Time since = table.sighting.idle_since;
  if (!table.traces) return since;
  // Once a survey has seen use, it knows more than the server's times do.
  if (rule.idle_from == IdleSource::kServer && !table.sighting.used)
    since = std::min(since, std::max(table.traces->quiet_since, BestAge(table).since));
  return std::max(since, table.traces->unseen_until);
}

absl::Time LastUse(const Table& table) {
  const Sighting& seen = table.sighting;
  absl::Time last = std::max(seen.used_at, seen.used ? seen.idle_since : absl::InfinitePast());
  if (!table.traces) return last;
  const Traces& traces = *table.traces;
  if (traces.last_sequential_scan != traces.last_dump)
    last = std::max(last, traces.last_sequential_scan);
  return std::max(last, traces.last_index_scan);
}

const UnreportedWork* FindHiddenUse(const Table& table, Quiet quiet, absl::Time now) {
  if (table.unreported == nullptr) return nullptr;
  const UnreportedWork* latest = nullptr;  // The last work that has moved `quiet.since` forward.
  for (const UnreportedWork& work : *table.unreported) {
    if (work.reach == UnreportedWork::Reach::kOngoing) return &work;
    if (work.since >= quiet.since + quiet.needed) continue;
    if (work.reach == UnreportedWork::Reach::kSince) return &work;
    if (work.since <= quiet.since) continue;
    if (!quiet.may_begin_later) return &work;
    quiet.since = work.since;
    latest = &work;
  }
  return now >= quiet.since + quiet.needed ? nullptr : latest;
}

}  // namespace tablegc
