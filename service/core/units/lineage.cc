#include "service/core/units/lineage.h"

#include <algorithm>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_set.h"

namespace tablegc {

absl::InlinedVector<Oid, 2> Above(const Table& table) {
  absl::InlinedVector<Oid, 2> above = table.parents;
  if (const Oid former = table.former_parent(); former != 0) above.push_back(former);
  return above;
}

std::vector<Entry*> TopDown(Survey& survey) {
  struct Node {
    std::vector<Oid> children;
    int parents_to_come = 0;
  };
  absl::btree_map<Oid, Node> nodes;
  for (const Entry& entry : survey.entries) {
    for (Oid up : Above(entry.table)) {
      Node& node = nodes[entry.oid()];
      if (survey.Find(up) == nullptr) continue;
      ++node.parents_to_come;
      nodes[up].children.push_back(entry.oid());
    }
  }

  std::vector<Entry*> order;
  order.reserve(nodes.size());
  for (const auto& [oid, node] : nodes) {
    if (node.parents_to_come == 0) order.push_back(survey.Find(oid));
  }
  for (size_t i = 0; i < order.size(); ++i) {
    for (Oid child : nodes.at(order[i]->oid()).children) {
      if (--nodes.at(child).parents_to_come == 0) order.push_back(survey.Find(child));
    }
  }
  for (const auto& [oid, node] : nodes) {
    if (node.parents_to_come > 0) order.push_back(survey.Find(oid));
  }
  return order;
}

std::vector<Oid> Descendants(Survey& survey, Oids tables) {
  absl::flat_hash_set<Oid> reached(tables.begin(), tables.end());
  std::vector<Oid> descendants;
  for (const Entry* entry : TopDown(survey)) {
    if (std::ranges::none_of(Above(entry->table), [&](Oid up) { return reached.contains(up); })) {
      continue;
    }
    if (reached.insert(entry->oid()).second) descendants.push_back(entry->oid());
  }
  return descendants;
}

std::vector<Oid> LinksBetweenRoots(const Survey& survey, Oids tables) {
  absl::btree_map<Oid, Oid> joined;  // Maps a root to another root that it has been connected with.
  const auto top_of = [&](Oid oid) {
    for (const Entry* up = survey.Find(oid); up; up = survey.Find(up->table.parent()))
      oid = up->oid();
    while (joined.contains(oid)) oid = joined.at(oid);
    return oid;
  };
  std::vector<Oid> pins;
  absl::flat_hash_set<Oid> seen;
  for (Oid oid : tables) {
    const auto& parents = survey.Find(oid)->table.parents;
    for (size_t i = 1; i < parents.size(); ++i) {
      const Oid first = top_of(oid);
      const Oid other = top_of(parents[i]);
      if (first == other) continue;
      joined[other] = first;
      if (seen.insert(oid).second) pins.push_back(oid);
    }
  }
  for (size_t i = 0; i < pins.size(); ++i) {
    for (Oid up : survey.Find(pins[i])->table.parents) {
      if (std::ranges::binary_search(tables, up) && seen.insert(up).second) pins.push_back(up);
    }
  }
  return pins;
}

std::vector<const Table*> Ancestors(const Survey& survey, const Table& table) {
  std::vector<const Table*> line;
  const auto add_parents = [&](const Table& child) {
    for (Oid up : child.parents) {
      const Entry* parent = survey.Find(up);
      if (parent && std::ranges::count(line, &parent->table) == 0) line.push_back(&parent->table);
    }
  };
  add_parents(table);
  for (size_t visited = 0; visited < line.size();) add_parents(*line[visited++]);
  return line;
}

}  // namespace tablegc
