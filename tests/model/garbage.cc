#include "tests/model/garbage.h"

#include <algorithm>

namespace tablegc::testing::model {
namespace {

bool TakesAlong(const World& world, Id id) {
  if (world.HasEndedLease(id)) return world.records[id].terms.takes_along;
  return world.MayTakeAlong(id);
}

bool IsDue(const World& world, Id id) {
  if (world.Departed(id) || world.MayBeSelected(id)) return true;
  if (!world.table(id).managed || world.table(id).excluded) return false;
  Ids selected = world.Ancestors(id);
  std::erase_if(selected, [&](Id ancestor) { return !world.MayBeSelected(ancestor); });
  return !selected.empty() &&
         std::ranges::all_of(selected, [&](Id ancestor) { return TakesAlong(world, ancestor); });
}

bool IsNeeded(const World& world, Id id, const Ids& garbage) {
  const auto stays = [&](Id other) {
    return !world.At(other, Place::kGone) && !garbage.contains(other);
  };
  return world.table(id).has_view || std::ranges::any_of(world.table(id).referrers, stays);
}

// Whether the table may be detached from its tree although a rule selects `parent`. That is so if
// some member of the tree is not due at all, and only rules without `take_along` apply to the rest
// of the tree.
bool TreeComesApart(const World& world, Id id, Id parent) {
  const Ids own = world.WithDescendants({id});
  const auto decides_whole_tree = [&](Id other) {
    return !own.contains(other) && !world.Children(other).empty() &&
           (world.HasEndedLease(other) || world.MayTakeAlong(other));
  };
  return std::ranges::none_of(world.Relatives(id), decides_whole_tree) &&
         std::ranges::any_of(world.WithDescendants({parent}), [&](Id member) {
           return !world.At(member, Place::kGone) && !world.MayBeSelected(member);
         });
}

// Whether the table is collected as a unit of its own, while its parent stays.
bool GoesAlone(const World& world, Id id, const Ids& garbage) {
  if (!world.table(id).separable || !world.MayBeSelected(id)) return false;
  const auto has_several_parents = [&](Id other) { return world.Parents(other).size() > 1; };
  const bool below_a_join = std::ranges::any_of(world.Ancestors(id), has_several_parents);
  return std::ranges::all_of(world.Ancestors(id), [&](Id ancestor) {
    if (IsNeeded(world, ancestor, garbage) || !world.table(ancestor).separable) return false;
    if (!world.MayBeSelected(ancestor)) return true;
    // A selected ancestor that is tied to its tree by a second path of inheritance prevents the
    // drop of all its descendants.
    if (below_a_join && !world.Parents(ancestor).empty()) return false;
    // If the members use a selected ancestor's sequence, they count as depending on that ancestor.
    // The ancestor then stays, and so do the members.
    if (world.catalog->families[world.table(id).family].has_serial) return false;
    if (!TreeComesApart(world, id, ancestor)) return false;
    return world.HasEndedLease(id) || world.table(ancestor).rule != world.table(id).rule;
  });
}

bool Stays(const World& world, Id id, const Ids& garbage) {
  const auto stays = [&](Id other) {
    return !world.At(other, Place::kGone) && !garbage.contains(other);
  };
  if (IsNeeded(world, id, garbage) || std::ranges::any_of(world.Children(id), stays)) return true;
  const Ids parents = world.Parents(id);
  if (parents.size() > 1) return std::ranges::any_of(world.Ancestors(id), stays);
  return std::ranges::any_of(parents, stays) && !GoesAlone(world, id, garbage);
}

}  // namespace

// Starts from all due tables and removes the tables that must stay. Working in this direction
// leaves rings of foreign keys in the result.
Ids Garbage(const World& world) {
  const std::vector<Id> due =
      world.Where([&](Id id) { return !world.At(id, Place::kGone) && IsDue(world, id); });
  Ids garbage(due.begin(), due.end());
  for (size_t size = 0; size != garbage.size();) {
    size = garbage.size();
    for (Id id : due) {
      if (garbage.contains(id) && Stays(world, id, garbage)) garbage.erase(id);
    }
  }
  return garbage;
}

}  // namespace tablegc::testing::model
