#pragma once

#include <vector>

#include "absl/container/inlined_vector.h"
#include "service/core/units/survey_result.h"

// These functions follow partitioning and inheritance among the tables of a survey.

namespace tablegc {

// The table's parents, including a parent that quarantine has detached it from.
absl::InlinedVector<Oid, 2> Above(const Table& table);

// Returns the entries that have a parent or a child, each after all of its ancestors. Someone can
// make quarantined tables form a cycle with their former parents. The tables in such a cycle, and
// their descendants, come last.
std::vector<Entry*> TopDown(Survey& survey);

// Returns the surveyed descendants of these tables, by any path, each after its parents.
std::vector<Oid> Descendants(Survey& survey, Oids tables);

// Returns the few of `tables` that join separate roots into one tree through multiple inheritance,
// and their ancestors among `tables`. `tables` must be sorted.
std::vector<Oid> LinksBetweenRoots(const Survey& survey, Oids tables);

// Returns the table's ancestors, by every path, as far as the survey has them.
std::vector<const Table*> Ancestors(const Survey& survey, const Table& table);

}  // namespace tablegc
