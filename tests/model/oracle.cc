#include "tests/model/oracle.h"

#include <algorithm>

#include "tests/model/violation.h"

namespace tablegc::testing::model {
namespace {

// Whether tablegc may detach and collect the child while the parent stays.
bool MayLeaveAlone(const World& world, Id parent, Id child) {
  const Table& table = world.table(child);
  if (world.Parents(child).size() > 1 || !table.separable || !world.MayBeSelected(child)) {
    return false;
  }
  if (!world.MayBeSelected(parent)) return true;
  if (world.records[parent].lease == LeaseState::kEnded) return false;
  return world.HasEndedLease(child) || world.table(parent).rule != table.rule;
}

bool MayBeDue(const World& world, Id id) {
  if (!world.table(id).managed || world.table(id).excluded) return false;
  return world.MayBeSelected(id) || std::ranges::any_of(world.Ancestors(id), [&](Id ancestor) {
           return world.MayTakeAlong(ancestor);
         });
}

// A member's own rule counts even if an ancestor's lease takes its partitions along.
bool AsksForLongQuarantine(const World& world, Id id) {
  const Record& record = world.records[id];
  const bool by_lease = world.EndOfLease(id) == Fate::kLongQuarantine;
  const bool by_rule = world.table(id).rule == Fate::kLongQuarantine;
  if (record.lease == LeaseState::kSpent) return by_lease && by_rule;
  return record.lease == LeaseState::kEnded ? by_lease : by_rule;
}

}  // namespace

Oracle::Oracle(const Catalog& catalog, std::set<Fate> rules_that_take_along, Sight first,
               Events& events)
    : world_{&catalog, std::move(rules_that_take_along), std::vector<Record>(first.size())},
      first_(std::move(first)),
      sight_(first_),
      events_(events) {
  for (Id id = 0; std::cmp_less(id, first_.size()); ++id) {
    for (Id parent : catalog.tables[id].parents) world_.links[{parent, id}] = Link::kAttached;
  }
}

void Oracle::See(Sight sight, int64_t run) {
  const World before = world_;
  sight_ = std::move(sight);
  for (size_t id = 0; id < sight_.size(); ++id) world_.records[id].place = sight_[id].place;
  FollowLinks(before);

  std::set<Ids> changed_units;
  const std::vector<Id> changed = world_.MovedSince(before);
  for (Id id : changed) changed_units.insert(world_.Relatives(id));
  for (const Ids& unit : changed_units) {
    if (!before.AnyAt(unit, Place::kQuarantine)) CheckDeparture(before, unit, run);
  }
  for (Id id : changed) {
    if (before.At(id, Place::kHome)) CheckMove(before, id);
    if (world_.At(id, Place::kGone)) CheckDrop(before, id);
  }
  for (const Ids& unit : changed_units) CheckUnit(before, unit);
  CheckRows();
}

void Oracle::FollowLinks(const World& before) {
  for (const auto& [ends, link] : before.links) {
    const auto [parent, child] = ends;
    const bool child_gone = world_.At(child, Place::kGone);
    if (sight_[child].parents.contains(parent)) {
      events_[Event::kAttachedAgain] += link == Link::kDetached;
      world_.links[ends] = Link::kAttached;
    } else if (link == Link::kDetached) {
      if (child_gone || world_.At(parent, Place::kGone)) world_.links.erase(ends);
    } else if (!world_.At(parent, Place::kHome)) {
      // Nobody reads a parent that is in quarantine. The link is checked if the parent is restored.
      continue;
    } else if (before.At(child, Place::kGone)) {
      // The surviving members of a unit may be restored. The restore has to report the loss.
      world_.links.erase(ends);
    } else if (before.At(parent, Place::kHome) && MayLeaveAlone(before, parent, child)) {
      ++events_[Event::kDetached];
      detached_families_.insert(world_.table(child).family);
      world_.links[ends] = Link::kDetached;
      if (child_gone) world_.links.erase(ends);
    } else {
      throw Violation("a reader sees part of a tree: {} is without {}", Name(parent), Name(child));
    }
  }
}

// Checks a unit of which the first member has just been moved or dropped. Taking the unit must have
// been allowed for every member.
void Oracle::CheckDeparture(const World& before, const Ids& unit, int64_t run) {
  const bool long_quarantine =
      std::ranges::any_of(unit, [&](Id id) { return AsksForLongQuarantine(before, id); });
  for (Id id : unit) {
    const Table& table = world_.table(id);
    if (before.Covered(id)) throw Violation("a held or leased table was collected: {}", Name(id));
    if (!MayBeDue(before, id))
      throw Violation("a table that is not due was collected: {}", Name(id));
    if (table.has_view) throw Violation("a table that a view needs was collected: {}", Name(id));
    for (Id referrer : table.referrers) {
      if (world_.Departed(referrer) || (MayBeDue(before, referrer) && !before.Covered(referrer))) {
        continue;
      }
      throw Violation("a table that a foreign key needs was collected: {}, needed by {}", Name(id),
                      Name(referrer));
    }

    Record& record = world_.records[id];
    events_[Event::kMultipleInheritanceLeft] += table.parents.size() > 1;
    events_[Event::kTakenAlong] += !before.MayBeSelected(id);
    events_[Event::kLeftByLease] += record.lease == LeaseState::kEnded;
    if (record.lease == LeaseState::kEnded) record.lease = LeaseState::kSpent;
    record.long_quarantine = long_quarantine;
    record.run = run;
  }
}

// A member can be held or leased after its root has been moved. The member must then not be moved.
void Oracle::CheckMove(const World& before, Id id) const {
  Ids holders = before.Ancestors(id);
  holders.insert(id);
  for (Id holder : holders) {
    if (before.Marked(holder) && before.At(holder, Place::kHome)) {
      throw Violation("a held or leased table was moved: {}, kept by {}", Name(id), Name(holder));
    }
  }
}

void Oracle::CheckDrop(const World& before, Id id) {
  for (Id member : world_.Relatives(id)) {
    if (before.At(member, Place::kGone)) continue;
    if (before.Covered(member)) {
      throw Violation("rows under a hold or lease were dropped: {}, though {} is kept", Name(id),
                      Name(member));
    }
    if (world_.records[member].long_quarantine) {
      throw Violation("rows were dropped before their quarantine ended: {}", Name(id));
    }
    if (world_.At(member, Place::kHome)) {
      throw Violation("a reader sees part of a tree: {} is dropped, and {} still has its name",
                      Name(id), Name(member));
    }
  }
  // A table must not be dropped while a table in a long quarantine refers to it. So a ring of
  // foreign keys waits in quarantine as a whole, including the tables that are due to be dropped.
  for (Id referrer : world_.table(id).referrers) {
    // After a detach, the foreign key may no longer apply to this table.
    if (detached_families_.contains(world_.table(id).family)) break;
    if (world_.At(referrer, Place::kGone) || !world_.records[referrer].long_quarantine) continue;
    throw Violation("a table that one in quarantine refers to was dropped: {}, needed by {}",
                    Name(id), Name(referrer));
  }
  events_[Event::kExpired] += before.At(id, Place::kQuarantine) && !before.HasEndedLease(id) &&
                              world_.table(id).rule == Fate::kBriefQuarantine;
}

void Oracle::CheckUnit(const World& before, const Ids& unit) {
  if (unit.size() == 1) return;
  const bool home = world_.AnyAt(unit, Place::kHome);
  const bool quarantined = world_.AnyAt(unit, Place::kQuarantine);
  const bool gone = world_.AnyAt(unit, Place::kGone);
  const auto is_absent_top = [&](Id id) {
    return world_.Parents(id).empty() && !world_.At(id, Place::kHome);
  };
  if (quarantined && std::ranges::none_of(unit, is_absent_top)) {
    throw Violation("a root has its name while members are in quarantine: {}", Name(*unit.begin()));
  }

  std::set<std::string> transactions;
  for (Id id : unit) transactions.insert(sight_[id].changed_by);
  const bool arrived = quarantined && !home && !gone && before.AnyAt(unit, Place::kHome);
  events_[Event::kTreeQuarantined] += arrived;
  events_[Event::kTreeMovedInSteps] += arrived && transactions.size() > 1;
  events_[Event::kTreeHalfMoved] += quarantined && home;
  events_[Event::kTreeHalfDropped] += quarantined && gone;
  events_[Event::kTreeDropped] += !quarantined && !home;
}

void Oracle::CheckRows() const {
  for (Id id : world_.Where([&](Id any) { return !world_.At(any, Place::kGone); })) {
    if (sight_[id].own_rows != first_[id].own_rows || sight_[id].checksum != first_[id].checksum) {
      throw Violation("a table's rows have changed: {}", Name(id));
    }
    if (!world_.At(id, Place::kHome)) continue;
    int64_t expected = 0;
    for (Id member : world_.WithDescendants({id})) expected += first_[member].own_rows;
    if (sight_[id].rows_through != expected) {
      throw Violation("a reader sees part of a tree: {} shows {} of {} rows", Name(id),
                      sight_[id].rows_through, expected);
    }
  }
}

void Oracle::SeeRestored(const World& before, const Ids& asked) {
  Ids units;
  for (Id id : asked) units.merge(before.Relatives(id));
  for (Id id : world_.ReturnedSince(before)) units.merge(before.Relatives(id));

  const Ids expected = before.WithDescendants(units, Link::kDetached);
  for (Id id : expected) {
    if (before.At(id, Place::kGone)) continue;
    if (!world_.At(id, Place::kHome)) throw Violation("a restore left a table out: {}", Name(id));
    for (Id parent : world_.Parents(id, Link::kDetached)) {
      if (world_.links.at({parent, id}) == Link::kAttached) continue;
      if (world_.At(parent, Place::kHome) && !world_.Departed(parent)) {
        throw Violation("a restore left a table detached: {}, from {}", Name(id), Name(parent));
      }
      // The table is restored without its parent, because the parent is still in quarantine.
      world_.links.erase({parent, id});
    }
    Record& record = world_.records[id];
    record.long_quarantine = false;
    record.restored = true;
    if (record.lease == LeaseState::kEnded) record.lease = LeaseState::kSpent;
    record.run = 0;
    const bool top = std::ranges::none_of(world_.Parents(id),
                                          [&](Id parent) { return expected.contains(parent); });
    record.held |= top;
    events_[Event::kTreeRestored] += top && !world_.Children(id).empty();
  }
}

bool Oracle::MustDumpAlike(int family) const {
  const Family& members = world_.catalog->families[family];
  if (detached_families_.contains(family) && !members.survives_detaching) return false;
  return std::ranges::all_of(members.tables, [&](Id id) {
    return world_.At(id, Place::kHome) && world_.Parents(id) == first_[id].parents;
  });
}

}  // namespace tablegc::testing::model
