#include "service/core/survey/tally.h"
#include "service/core/judge/judge.h"

#include <algorithm>

namespace tablegc {

namespace {

bool HasOnlyViews(const Survey& survey, const Entry& root) {
  const Oids members = survey.UnitOf(root).members.subspan(1);
  return !members.empty() && std::ranges::all_of(members, [&](Oid oid) {
    return IsView(survey.Find(oid)->table.kind);
  });
}

bool IsLeaseEnding(const Entry& entry, absl::Time now) {
  const std::optional<Lease>& lease = entry.table.marks().lease;
  return entry.verdict.state == State::kLeased && lease && lease->end - now < lease->ttl / 4;
}

}  // namespace

Tally::Tally(const Survey& survey) : at(survey.control.now), budgeted_bytes(survey.budgeted_bytes) {
  for (const auto& [rule, consulted] : survey.registries)
    rules_in_doubt += !consulted.doubt.empty();
  for (const Entry& entry : survey.entries) {
    if (!entry.is_tracked()) continue;
    const auto& [table, verdict, root] = entry;
    Count& count = table.kind == Kind::kTable ? counts[{verdict.state, verdict.reason}]
                                              : others[{table.kind, verdict.state, verdict.reason}];
    ++count.tables;
    count.trees +=
        entry.has_members() && table.kind == Kind::kTable && !HasOnlyViews(survey, entry);
    count.bytes += table.pages * kPageBytes;
    leases_ending += IsLeaseEnding(entry, at);
    has_quarantine |= table.quarantine() != nullptr;
    if (table.quarantine()) quarantine_bytes += table.pages * kPageBytes;
    if (table.kind == Kind::kTable) {
      const std::string_view rule = RuleNameOf(entry, *survey.policy);
      auto known = by_rule.find(rule);
      if (known == by_rule.end()) known = by_rule.try_emplace(std::string(rule)).first;
      Count& of_rule = known->second[verdict.state];
      ++of_rule.tables;
      of_rule.bytes += table.pages * kPageBytes;
    }
    if (verdict.state == State::kDue || verdict.state == State::kBlocked) {
      oldest_overdue = std::max(oldest_overdue, at - verdict.due_at);
    }
  }
}

Tally::Count Tally::Of(State state) const {
  Count sum;
  for (const auto& [key, count] : counts) {
    if (key.first != state) continue;
    sum.tables += count.tables;
    sum.bytes += count.bytes;
    sum.trees += count.trees;
  }
  return sum;
}

KindCounts Tally::OthersIn(State state) const {
  KindCounts sums;
  for (const auto& [key, count] : others) {
    if (std::get<State>(key) == state) sums[std::get<Kind>(key)] += count.tables;
  }
  return sums;
}

int64_t Tally::managed() const {
  int64_t sum = 0;
  for (const auto& [key, count] : counts) sum += count.tables;
  return sum;
}

}  // namespace tablegc
