#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "service/core/database/control_state.h"
#include "service/core/judge/protections.h"
#include "service/core/judge/verdict.h"
#include "service/core/policy/policy.h"

namespace tablegc {

// Judges one table by its own facts. JudgeAll() then considers the table's family and unit, and
// BlockByTies() considers the rest of the catalog. No table is dropped until both have agreed.
Verdict Judge(const Table& table, Policies policies, const ControlState& control);

// Whether the table's counters, its name or its signpost show that someone has used it in
// quarantine.
bool WasUsedInQuarantine(const Table& quarantined);

// Whether a rule or an ended lease selects the table as one thing with its descendants. Any other
// parent stays, and each child under it is judged alone.
bool ClaimsDescendants(const Entry& entry);

// Whether the table claims its descendants, and its rule or lease also takes along the descendants
// that it does not select by name.
bool TakesPartitions(const Entry& entry);

// The verdict for a descendant of `taker`, which is a table that takes its partitions along. Empty
// if the descendant's own verdict stands.
std::optional<Verdict> JudgeTakenAlong(const Entry& entry, const Entry& taker, absl::Time now);

// The verdict for an object in a schema that a rule or an ended lease selects. Empty if the
// object's own verdict stands, because it has a mark or an exclusion, or because an earlier
// rule selects it.
std::optional<Verdict> JudgeInSchema(const Entry& entry, const Entry& schema, absl::Time now);

// Whether `taker`, a due table that takes its views along, may take the view in `entry`. The view
// is not due by itself.
bool MayTakeView(const Entry& entry, const Entry& taker);

// The name of the rule that decides the table's verdict, that quarantined the table, or that would
// decide if the table were not held. Empty if there is none.
std::string_view RuleNameOf(const Entry& entry, const Policy& policy);

}  // namespace tablegc
