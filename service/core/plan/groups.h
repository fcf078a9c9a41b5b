#pragma once

#include <algorithm>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "service/core/database/catalog.h"
#include "service/core/plan/sizer.h"
#include "service/core/plan/step.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// A table that stays, and whose users wait while a batch runs.
struct LiveTable {
  // What the table is to the tables that the batch removes.
  enum class Relation : uint8_t { kOther, kPartitionedParent, kDefaultPartition };

  Oid oid = 0;
  TableName name;
  bool lockable = false;
  // The batch does not lock this table. Its writers wait all the same, because they have to check
  // the foreign keys that refer to it.
  bool untouched = false;
  Relation relation = Relation::kOther;
};

// Due tables that are moved or dropped in one transaction, or not at all. Most groups have
// a single table.
struct Group {
  absl::InlinedVector<Oid, 1> tables;  // Sorted.
  Footprint footprint;
  Step step = Step::kDrop;
  bool opens = false;  // This group checks and marks its whole chain, and has a batch to itself.
  int chain = 0;       // Index into Groups::chains.
  int live_set = 0;    // Index into Groups::live_sets.
  // Few groups have any of these links to other groups, so they are boxed to save memory.
  struct Links {
    std::vector<Oid> touched;  // Due tables of other groups that this group's step locks.
    std::vector<int> after;    // The groups that must run before this group.
  };
  Boxed<Links> links;

  Oids touched() const { return links ? Oids(links->touched) : Oids(); }
  std::span<const int> after() const { return links ? links->after : std::span<const int>(); }
  void RunAfter(std::span<const int> groups) {
    for (int group : groups) links.Ensure().after.push_back(group);
  }

  // How much the group counts towards a run's limit on tables. A group without any table, such as a
  // view, counts as one.
  int64_t counted() const { return IsFinal(step) ? std::max<int64_t>(footprint.tables, 1) : 0; }
  int64_t freed_pages() const { return step == Step::kDrop ? footprint.pages : 0; }
};

struct Groups {
  // The groups, in the order in which batches take them.
  std::vector<Group> all;
  // The sets of live tables that groups lock, each in locking order. The first set is empty.
  std::vector<std::vector<LiveTable>> live_sets = {{}};
  // A chain has the sorted tables of a unit that takes several groups, and of any units that form a
  // dependency cycle with that unit. The first chain is empty, and stands for "no chain".
  std::vector<std::vector<Oid>> chains = {{}};

  Footprint dropping;
  Footprint quarantining;
  KindCounts others_dropping;
  KindCounts others_quarantining;
};

// A plan that will not be run uses kVerdicts: it computes the verdicts and the totals, but does not
// store the groups.
enum class Extent : uint8_t { kVerdicts, kBatches };

// Whether taking this step on the entry makes even the readers of `tie.other` wait.
bool Stalls(const Survey& survey, const Entry& entry, const Tie& tie, Step step, bool in_chain);

// Groups the survey's due tables. A unit is one group if it fits a batch, and otherwise a chain of
// groups. Tables that depend on each other and together exceed the lock budget are blocked, and so
// are their units and all tables that they depend on.
Groups FormGroups(Survey& survey, const Inspection& inspection, const Sizer& sizer,
                  const Server& server, Extent extent = Extent::kBatches);

}  // namespace tablegc
