#pragma once

#include <vector>

#include "absl/container/inlined_vector.h"
#include "service/core/units/survey_result.h"

// Who hangs under whom.

namespace tablegc {

// The table's parents, and the one that quarantine detached it from.
absl::InlinedVector<Oid, 2> Above(const Table& table);

// The entries that have something above or below them, each after all that is above it. Those that
// someone has tied into a ring in quarantine, and those below them, come last.
std::vector<Entry*> TopDown(Survey& survey);

// All that the survey has below these tables, by any path, each after its parents.
std::vector<Oid> Descendants(Survey& survey, Oids tables);

// A few of these sorted tables that connect all of them through multiple inheritance, with their
// ancestors.
std::vector<Oid> LinksBetweenRoots(const Survey& survey, Oids tables);

// The tables above this one, by every path, as far as the survey has them.
std::vector<const Table*> Ancestors(const Survey& survey, const Table& table);

}  // namespace tablegc
