#include "service/core/plan/rings.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "service/core/plan/components.h"

namespace tablegc {

void QuarantineCyclesTogether(Survey& survey, std::span<const Tie> ties) {
  // The graph has a node for each due unit outside quarantine that depends on such a unit, or on
  // which such a unit depends.
  absl::flat_hash_map<Oid, int> nodes;
  std::vector<const Entry*> units;
  std::vector<std::vector<int>> needers;
  const auto node_of = [&](const Entry& entry) {
    const auto [node, added] = nodes.try_emplace(survey.UnitOf(entry).root(), units.size());
    if (added) {
      units.push_back(survey.Find(node->first));
      needers.emplace_back();
    }
    return node->second;
  };
  const auto is_leaving = [](const Entry* entry) {
    return entry != nullptr && entry->verdict.due() && !entry->table.quarantine();
  };
  for (const Tie& tie : ties) {
    if (tie.stalls()) continue;
    const Entry* needed = survey.Find(tie.table);
    const Entry* needer = survey.Find(tie.other);
    if (!is_leaving(needed) || !is_leaving(needer)) continue;
    const int to = node_of(*needer);
    const int from = node_of(*needed);
    needers[from].push_back(to);
  }

  ForEachStrongComponent(needers, [&](std::span<const int> ring) {
    const auto gentle = std::ranges::find_if(
        ring, [&](int node) { return Quarantines(units[node]->verdict.action); });
    if (gentle == ring.end()) return;
    for (int node : ring) {
      for (Oid oid : survey.UnitOf(*units[node]).members) {
        survey.Find(oid)->verdict.action = units[*gentle]->verdict.action;
      }
    }
  });
}

}  // namespace tablegc
