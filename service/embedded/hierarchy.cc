#include "service/embedded/hierarchy.h"

#include "absl/container/flat_hash_set.h"

namespace tablegc::embedded {

Hierarchy::Hierarchy(Committed& committed)
    : places_(committed.places), children_(committed.children), partitions_(committed.partitions) {}

const Hierarchy::Place& Hierarchy::PlaceOf(Oid table) const {
  static const Place kAlone;
  const Place* place = places_.Find(table);
  return place == nullptr ? kAlone : *place;
}

bool Hierarchy::HasChildren(Oid table) const {
  return children_.First({table, 0}, [table](const auto& edge) { return edge.first == table; }) !=
         nullptr;
}

std::vector<Oid> Hierarchy::Children(Oid table) const {
  std::vector<Oid> children;
  children_.Scan(
      {table, 0}, [table](const auto& edge) { return edge.first == table; },
      [&](const auto& edge, std::monostate) { children.push_back(edge.second); });
  return children;
}

std::vector<Oid> Hierarchy::Descendants(Oid table) const {
  std::vector<Oid> descendants = Children(table);
  absl::flat_hash_set<Oid> seen(descendants.begin(), descendants.end());
  for (size_t i = 0; i < descendants.size(); ++i) {
    for (Oid child : Children(descendants[i])) {
      if (seen.insert(child).second) descendants.push_back(child);
    }
  }
  return descendants;
}

Oid Hierarchy::DefaultPartition(Oid parent) const {
  const Oid* oid = partitions_.Find({parent, Bound::Default().high()});
  return oid == nullptr ? 0 : *oid;
}

// The existing partitions do not overlap each other, so it is enough to check the first partition
// that ends above bound.low().
Oid Hierarchy::Overlapping(Oid parent, const Bound& bound) const {
  if (bound.is_default()) return DefaultPartition(parent);
  const Oid* next = partitions_.First({parent, bound.low() + '\0'},
                                      [parent](const auto& key) { return key.first == parent; });
  return next != nullptr && PlaceOf(*next).bound->low() < bound.high() ? *next : 0;
}

void Hierarchy::Link(Oid child, Oid parent, const std::optional<Bound>& bound) {
  Place place = PlaceOf(child);
  place.parents.push_back(parent);
  place.bound = bound;
  places_.Put(child, std::move(place));
  children_.Put({parent, child}, {});
  if (bound) partitions_.Put({parent, bound->high()}, child);
}

void Hierarchy::Unlink(Oid child, Oid parent) {
  Place place = PlaceOf(child);
  if (place.bound) partitions_.Erase({parent, place.bound->high()});
  children_.Erase({parent, child});
  std::erase(place.parents, parent);
  if (place.parents.empty()) {
    places_.Erase(child);
  } else {
    places_.Put(child, std::move(place));
  }
}

void Hierarchy::Commit() {
  places_.Commit();
  children_.Commit();
  partitions_.Commit();
}

}  // namespace tablegc::embedded
