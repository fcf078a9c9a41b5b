#include "service/core/plan/drop_order.h"

#include <algorithm>
#include <tuple>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "fmt/format.h"
#include "service/core/plan/components.h"
#include "service/core/units/schema.h"

namespace tablegc {
namespace {

// A graph with a node for each object, and an edge from each object to those that depend on it.
class Graph {
 public:
  Graph(const Survey& survey, Oids objects, std::span<const Tie> ties) {
    for (Oid oid : objects) {
      nodes_[oid] = static_cast<int>(tables_.size());
      tables_.push_back(&survey.Find(oid)->table);
    }
    for (const Tie& tie : ties) {
      const bool orders = tie.kind == TieKind::kDependent || tie.kind == TieKind::kChild;
      if (orders && nodes_.contains(tie.table) && nodes_.contains(tie.other)) ties_.push_back(&tie);
    }
  }

  // Finds the parts of objects that create a dependency within a cycle of several kinds, or a
  // dependency of an object on itself. Removes their ties from the graph and returns the parts,
  // which must be dropped first.
  std::vector<Oid> BreakRings() {
    std::vector<int> ring_of(tables_.size(), -1);
    ForEachStrongComponent(Edges(), [&](std::span<const int> ring) {
      if (FitsOneStatement(ring)) return;
      for (int node : ring) ring_of[node] = ring.front();
    });
    absl::btree_set<Oid> parts;
    for (const Tie* tie : ties_) {
      const int ring = ring_of[nodes_.at(tie->table)];
      const bool within =
          tie->table == tie->other || (ring >= 0 && ring == ring_of[nodes_.at(tie->other)]);
      if (tie->part != 0 && within) parts.insert(tie->part);
    }
    std::erase_if(ties_, [&](const Tie* tie) { return parts.contains(tie->part); });
    return {parts.begin(), parts.end()};
  }

  std::vector<std::vector<Oid>> Clumps() const {
    const std::vector<std::vector<int>> edges = Edges();
    // For each node, the length of the longest chain of objects that depend on it.
    std::vector<int> levels(tables_.size(), -1);
    std::vector<std::pair<std::tuple<int, Kind, uint32_t>, std::vector<Oid>>> ranked;
    ForEachStrongComponent(edges, [&](std::span<const int> clump) {
      int level = 0;
      std::vector<Oid> oids;
      for (int node : clump) {
        for (int needer : edges[node]) level = std::max(level, levels[needer] + 1);
        oids.push_back(tables_[node]->id.oid);
      }
      for (int node : clump) levels[node] = level;
      const Table& first = *tables_[clump.front()];
      ranked.emplace_back(std::tuple(level, first.kind, CatalogOf(first.id.oid)), std::move(oids));
    });
    std::ranges::sort(ranked);
    std::vector<std::vector<Oid>> clumps;
    clumps.reserve(ranked.size());
    for (auto& [rank, oids] : ranked) clumps.push_back(std::move(oids));
    return clumps;
  }

  // For each cycle that no single statement can drop, returns two of its objects that cannot share
  // a statement. Call BreakRings() first.
  std::vector<std::pair<const Table*, const Table*>> Inseparable() const {
    std::vector<std::pair<const Table*, const Table*>> pairs;
    ForEachStrongComponent(Edges(), [&](std::span<const int> ring) {
      if (const auto [first, odd] = FindPairNeedingTwoStatements(ring); odd != nullptr)
        pairs.emplace_back(first, odd);
    });
    return pairs;
  }

 private:
  // Dropping a parent drops its partitions too, so a partition belongs to its parent's clump.
  bool GoesWithParent(const Table& table) const {
    return table.is_partition() && nodes_.contains(table.parent());
  }

  std::vector<std::vector<int>> Edges() const {
    std::vector<std::vector<int>> edges(tables_.size());
    for (const Tie* tie : ties_) edges[nodes_.at(tie->table)].push_back(nodes_.at(tie->other));
    for (size_t node = 0; node < tables_.size(); ++node) {
      if (GoesWithParent(*tables_[node])) edges[node].push_back(nodes_.at(tables_[node]->parent()));
    }
    return edges;
  }

  // Returns the first object of the ring that a DROP statement has to name, and an object that the
  // same statement cannot name. The second is null if one statement can drop the whole ring.
  std::pair<const Table*, const Table*> FindPairNeedingTwoStatements(
      std::span<const int> ring) const {
    const Table* first = nullptr;
    for (int node : ring) {
      const Table* table = tables_[node];
      if (GoesWithParent(*table)) continue;
      if (first == nullptr) first = table;
      if (!ShareStatement(*first, *table)) return {first, table};
    }
    return {first, nullptr};
  }

  bool FitsOneStatement(std::span<const int> ring) const {
    return FindPairNeedingTwoStatements(ring).second == nullptr;
  }

  absl::flat_hash_map<Oid, int> nodes_;
  std::vector<const Table*> tables_;
  std::vector<const Tie*> ties_;
};

void AddInseparable(const Survey& survey, std::vector<Tie>& ties) {
  absl::btree_set<Oid> tied;
  bool several_kinds = false;
  for (const Tie& tie : ties) {
    const Entry* needed = tie.stalls() ? nullptr : survey.Find(tie.table);
    const Entry* needer = needed ? survey.Find(tie.other) : nullptr;
    if (needer == nullptr || !needer->verdict.due() || !needed->verdict.due()) continue;
    tied.insert({tie.table, tie.other});
    several_kinds |= !ShareStatement(needed->table, needer->table);
  }
  if (!several_kinds) return;
  Graph graph(survey, std::vector(tied.begin(), tied.end()), ties);
  graph.BreakRings();
  for (const auto& [one, other] : graph.Inseparable()) {
    ties.push_back({one->id.oid, TieKind::kUnsupported,
                    fmt::format("only CASCADE can part it from {}, since each needs the other",
                                Display(other->known_as()))});
  }
}

}  // namespace

bool ShareStatement(const Table& a, const Table& b) {
  return a.kind == b.kind && CatalogOf(a.id.oid) == CatalogOf(b.id.oid);
}

DropOrder OrderDrops(const Survey& survey, Oids objects, std::span<const Tie> ties) {
  Graph graph(survey, objects, ties);
  return {graph.BreakRings(), graph.Clumps()};
}

void CompleteTies(const Survey& survey, std::vector<Tie>& ties) {
  AddTiesToOutsideParents(survey, ties);
  AddInseparable(survey, ties);
}

}  // namespace tablegc
