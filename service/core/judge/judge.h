#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/core/database/control_state.h"
#include "service/core/judge/protections.h"
#include "service/core/judge/verdict.h"
#include "service/core/policy/policy.h"

namespace tablegc {

// Decides one table by its own facts. JudgeAll() adds what depends on its family and its unit, and
// BlockByTies() what depends on the rest of the catalog. Nothing is dropped without their verdict.
Verdict Judge(const Table& table, Policies policies, const ControlState& control);

// Whether the table's counters or its name show that someone has used it in quarantine.
bool WasUsedInQuarantine(const Table& quarantined);

// Whether a rule or an ended lease selects the table as one thing with its descendants. Any other
// parent stays, and each child under it is judged alone.
bool ClaimsDescendants(const Entry& entry);

// Whether that rule or lease also takes the descendants whose names it does not select.
bool TakesPartitions(const Entry& entry);

// The verdict for a descendant of such a table. Empty if the descendant's own verdict stands.
std::optional<Verdict> JudgeTakenAlong(const Entry& entry, const Entry& taker, absl::Time now);

// The verdict for something in a schema that a rule or an ended lease selects. Empty if its own
// stands: it has a mark or an exclusion, or an earlier rule selects it.
std::optional<Verdict> JudgeInSchema(const Entry& entry, const Entry& schema, absl::Time now);

// Whether a due table that takes its views along may take this one, which is not due by itself.
bool MayTakeView(const Entry& entry, const Entry& taker);

}  // namespace tablegc
