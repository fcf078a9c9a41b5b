#include "service/core/plan/budget.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/container/btree_map.h"
#include "service/core/judge/evidence.h"
#include "service/core/judge/judge.h"
#include "service/core/units/judge_all.h"

namespace tablegc {
namespace {

bool HasBudgets(const Policy& policy) {
  return std::ranges::any_of(policy.rules,
                             [](const Rule& rule) { return rule.keep_size.has_value(); });
}

// Returns the rule whose budget the entry counts towards, or null. Only the entry itself is
// considered, not the root of its unit. A held or leased table counts too.
const Rule* BudgetOf(const Entry* entry, const Policy& policy) {
  if (entry == nullptr) return nullptr;
  const auto& [table, verdict, root] = *entry;
  if (table.quarantine() || verdict.reason == Reason::kUnmanaged ||
      verdict.reason == Reason::kExcluded)
    return nullptr;
  const Rule* rule = verdict.rule ? verdict.rule : FirstMatch(table, policy);
  return rule != nullptr && rule->keep_size ? rule : nullptr;
}

// A table, or a whole unit, that is counted against the budget and collected as one.
struct Item {
  std::vector<Entry*> entries;
  int64_t bytes = 0;
  absl::Time last_use = absl::InfinitePast();
  // The next three fields break ties between tables whose `last_use` is equal.
  bool ever_read = false;
  absl::Time last_scan = absl::InfinitePast();
  int64_t reads = 0;
  absl::Time created = absl::InfinitePast();
};

std::map<const Rule*, absl::btree_map<Oid, Item>> ItemsByRule(Survey& survey) {
  std::map<const Rule*, absl::btree_map<Oid, Item>> items;
  for (Entry& entry : survey.entries) {
    const Rule* of_root = BudgetOf(survey.Find(entry.root), *survey.policy);
    const Rule* rule = of_root ? of_root : BudgetOf(&entry, *survey.policy);
    if (rule == nullptr) continue;
    Item& item = items[rule][of_root ? entry.root : entry.oid()];
    item.entries.push_back(&entry);
    item.bytes += entry.table.pages * kPageBytes;
    item.last_use = std::max(item.last_use, entry.table.sighting.idle_since);
    if (const Boxed<Usage>& usage = entry.table.usage) {
      item.ever_read |= usage->index_scans > 0 || usage->rows_read > 0;
      item.reads += usage->count - usage->writes;
    }
    item.last_scan = std::max(item.last_scan, LastUse(entry.table));
    item.created = std::max(item.created, BestAge(entry.table).since);
  }
  return items;
}

bool Frees(const Item& item) {
  const State state = item.entries.front()->verdict.state;
  return state == State::kDue || state == State::kReported;
}

}  // namespace

std::vector<Oid> AssumeOverBudget(Survey& survey) {
  std::vector<Oid> counted;
  if (!HasBudgets(*survey.policy)) return counted;
  for (Entry& entry : survey.entries) entry.table.findings.over_budget = true;
  JudgeAll(survey);
  for (const auto& [rule, items] : ItemsByRule(survey)) {
    for (const auto& [top, item] : items) {
      for (const Entry* entry : item.entries) counted.push_back(entry->oid());
    }
  }
  std::ranges::sort(counted);
  return counted;
}

void ChooseOverBudget(Survey& survey) {
  const auto items_by_rule = ItemsByRule(survey);
  for (Entry& entry : survey.entries) entry.table.findings.over_budget = false;
  for (const auto& [rule, items] : items_by_rule) {
    std::vector<const Item*> order;
    int64_t total = 0;
    for (const auto& [top, item] : items) {
      order.push_back(&item);
      total += item.bytes;
    }
    survey.budgeted_bytes[rule->name] = total;
    // Surveys notice use only at intervals, and the first survey notices none, so `last_use` is
    // often equal. The server's own statistics then decide. If those are equal too, the older table
    // is collected first, and then the table with the lower OID.
    std::ranges::stable_sort(order, {}, [](const Item* item) {
      return std::tuple(item->last_use, item->ever_read, item->last_scan, item->reads,
                        item->created);
    });
    for (const Item* item : order) {
      if (total <= *rule->keep_size) break;
      for (Entry* entry : item->entries) entry->table.findings.over_budget = true;
      if (Frees(*item)) total -= item->bytes;
    }
  }
  JudgeAll(survey);
}

void CarryOverBudgets(const Survey& planned, Survey& fresh) {
  if (!HasBudgets(*fresh.policy)) return;
  const auto unchanged = [&](const Rule& rule) {
    const Rule* earlier = planned.policy->FindRule(rule.name);
    return earlier != nullptr && earlier->keep_size == rule.keep_size;
  };
  if (!std::ranges::all_of(fresh.policy->rules,
                           [&](const Rule& rule) { return !rule.keep_size || unchanged(rule); }))
    return;
  for (Entry& entry : fresh.entries) {
    const Entry* before = planned.Find(entry.oid());
    entry.table.findings.over_budget =
        before && before->table.findings.over_budget && before->table.usage == entry.table.usage;
  }
  fresh.budgeted_bytes = planned.budgeted_bytes;
  JudgeAll(fresh);
}

}  // namespace tablegc
