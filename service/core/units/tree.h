// The unit that is a table with its partitions or inheritance children. docs/trees.md has the
// rules, and views.h adds the views that a table takes along.
#pragma once

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "service/core/units/survey_result.h"

namespace tablegc {

// In these functions, `top_down` is the result of TopDown().

// Flags a table whose lease has ended if the table was attached to a parent after it was leased,
// because its rows may be live data now. There are two exceptions. If an ancestor is leased too, as
// when a job builds a tree, the lease still decides. If a rule with `age_from: partition_bound`
// selects the table, that rule decides, since it is meant for live partitions.
void FlagAttachedLeases(Survey& survey);

// For each table that takes its partitions along, judges the descendants by that table's rule or
// lease. Returns the descendants that were judged in this way.
absl::flat_hash_set<Oid> TakePartitionsAlong(const Entries& top_down, absl::Time now);

// Extends each hold and each live lease to all descendants of its table, by every path.
void CoverDescendants(const Entries& top_down);

// Returns the members of each tree, parents first. It also fills Survey::parted.
std::vector<Entries> FindTrees(Survey& survey, const Entries& top_down);

// Blocks a table whose rows also belong to a table outside its unit. Only a live root can be
// detached from its parent, and only if it has exactly one.
void StopIfShared(const Survey& survey, Entry& entry);

Handling HandlingInTree(const Survey& survey, const Entry& entry);

// Blocks each partition that a run is detaching concurrently, and its sub-partitions. Only that run
// may remove them.
void BlockDetaching(const Entries& top_down, const Policy& policy);

// Blocks a due parent while a run is detaching one of its partitions. The catalog may no longer
// list that partition under the parent. But a hold on the partition must still keep the tree, and
// the partition may have to be attached again.
void BlockParentsOfDetaching(Survey& survey);

}  // namespace tablegc
