#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "tests/model/catalog.h"
#include "tests/model/sight.h"

namespace tablegc::testing::model {

// The terms that one call gives a lease, or the combined terms of all calls so far.
struct LeaseTerms {
  std::optional<Fate> fate;
  bool takes_along = false;
};

enum class LeaseState {
  kNone,
  kLive,
  kEnded,
  // The lease ended and the table was quarantined. tablegc may or may not still have a record of
  // the lease.
  kSpent,
};

// What the test has done to a table, and has been told about it.
struct Record {
  Place place = Place::kHome;
  bool held = false;
  LeaseState lease = LeaseState::kNone;
  LeaseTerms terms;
  // True if the table began a long quarantine, and nobody has ended that quarantine.
  bool long_quarantine = false;
  bool restored = false;   // True if the table has ever been restored.
  int64_t run = 0;         // The run that began to move or drop the table's unit, if known.
  int64_t dropped_by = 0;  // The run that dropped the table, if known.
};

enum class Link {
  kAttached,  // The model treats parent and child as attached, whatever the server shows.
  // The child was detached and quarantined as a unit of its own. A restore attaches it again.
  kDetached,
};

// The model's state, and what follows from it.
struct World {
  const Catalog* catalog = nullptr;
  std::set<Fate> rules_that_take_along;
  std::vector<Record> records;
  std::map<std::pair<Id, Id>, Link> links;  // By parent and child.

  const Table& table(Id id) const { return catalog->tables[id]; }
  bool At(Id id, Place place) const { return records[id].place == place; }
  std::vector<Id> Where(const std::function<bool(Id)>& condition) const;
  std::vector<Id> MovedSince(const World& before) const;
  std::vector<Id> ReturnedSince(const World& before) const;

  // These methods follow attached links. With Link::kDetached they follow detached links too.
  Ids Parents(Id id, Link weakest = Link::kAttached) const;
  Ids Children(Id id, Link weakest = Link::kAttached) const;
  Ids Ancestors(Id id, Link weakest = Link::kAttached) const;
  Ids WithDescendants(Ids ids, Link weakest = Link::kAttached) const;

  // Returns all tables that attached links connect with this table. Once any of them has been moved
  // or dropped, they form a unit, because their top table was detached from any parent that stays.
  Ids Relatives(Id id) const;
  bool AnyAt(const Ids& ids, Place place) const;
  // Whether the table or one of its relatives is in quarantine or dropped.
  bool Departed(Id id) const;

  // Whether the table has a hold or a live lease of its own.
  bool Marked(Id id) const;
  // Whether the table or one of its ancestors has a hold or a live lease.
  bool Covered(Id id) const;
  // MayBeSelected() tells whether a rule or an ended lease may select the table. MayTakeAlong()
  // tells whether that rule or lease may also take the table's descendants.
  bool MayBeSelected(Id id) const;
  bool MayTakeAlong(Id id) const;
  bool HasEndedLease(Id id) const;
  // Returns the table's fate when its lease ends. If the lease names no fate, the table's rule
  // decides. A table that has no rule either is dropped.
  Fate EndOfLease(Id id) const;
};

}  // namespace tablegc::testing::model
