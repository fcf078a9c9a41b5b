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
  Oid oid = 0;
  TableName name;
  bool lockable = false;
  // Nothing locks it. Its writers wait all the same, to check the foreign keys that refer to it.
  bool untouched = false;
};

// Due tables that go in one transaction or not at all: mostly a single one.
struct Group {
  absl::InlinedVector<Oid, 1> tables;  // Sorted.
  Footprint footprint;
  Step step = Step::kDrop;
  bool opens = false;        // It checks and marks its whole chain, and has a batch to itself.
  int chain = 0;             // Index into Groups::chains.
  int live_set = 0;          // Index into Groups::live_sets.
  std::vector<Oid> touched;  // Due tables of other groups that dropping it locks.
  std::vector<int> after;    // Groups that go first.

  // Towards a run's limit on tables. A group without any, such as a view, counts as one.
  int64_t counted() const { return IsFinal(step) ? std::max<int64_t>(footprint.tables, 1) : 0; }
  int64_t freed_pages() const { return step == Step::kDrop ? footprint.pages : 0; }
};

struct Groups {
  // In the order to take them in.
  std::vector<Group> all;
  // Each in the order to lock it in. The first is empty.
  std::vector<std::vector<LiveTable>> live_sets = {{}};
  // The tables of a unit that takes several groups, with any units that it needs in a ring. Each is
  // sorted. The first is empty, for the groups that are whole.
  std::vector<std::vector<Oid>> chains = {{}};

  Footprint dropping;
  Footprint quarantining;
  KindCounts others_dropping;
  KindCounts others_quarantining;
};

// A plan that nobody will run needs only what its groups do to the verdicts, and their sums.
enum class Extent : uint8_t { kVerdicts, kBatches };

// Whether taking this step on the entry makes even the readers of `tie.other` wait.
bool Stalls(const Survey& survey, const Entry& entry, const Tie& tie, Step step, bool in_chain);

// Groups the survey's due tables. A unit is one group if it fits a batch, and otherwise a chain of
// them. Tables that need each other and exceed the lock budget are blocked, with their units and
// all that they need.
Groups FormGroups(Survey& survey, const Inspection& inspection, const Sizer& sizer,
                  const Server& server, Extent extent = Extent::kBatches);

}  // namespace tablegc
