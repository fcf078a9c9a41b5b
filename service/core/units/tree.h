// The unit that is a table with its partitions or inheritance children. docs/trees.md has the
// rules, and views.h adds the views that a table takes along.
#pragma once

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "service/core/units/survey_result.h"

namespace tablegc {

// In these functions, `top_down` is the result of TopDown().

// Whoever attaches a leased table to a parent has published its rows, and the lease was not meant
// for that. So the table is flagged when its lease ends. The lease still counts if the parent has
// one too, as when a job builds a tree. A rule that goes by the partition's bound is meant for
// published partitions, so such a rule takes over.
void FlagAttachedLeases(Survey& survey);

// Judges the descendants of each table that takes its partitions along by that table's rule or
// lease. Returns those descendants.
absl::flat_hash_set<Oid> TakePartitionsAlong(const Entries& top_down, absl::Time now);

// Extends each hold and each live lease to all that is below its table, by every path.
void CoverDescendants(const Entries& top_down);

// Returns the members of each tree, parents first. It also fills Survey::parted.
std::vector<Entries> FindTrees(Survey& survey, const Entries& top_down);

// Blocks a table whose rows also belong to a table outside its unit. Only a live root can be
// detached from its parent, and only if it has exactly one.
void StopIfShared(const Survey& survey, Entry& entry);

Handling HandlingInTree(const Survey& survey, const Entry& entry);

}  // namespace tablegc
