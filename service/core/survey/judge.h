#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/core/database/control_state.h"
#include "service/core/policy/policy.h"
#include "service/core/survey/verdict.h"

namespace tablegc {

// The first rule that selects it, or null.
const Rule* FirstMatch(const Table& table, const Policy& policy);

// Decides one table by its own facts. JudgeAll() adds what depends on its family and its unit, and
// BlockByTies() what depends on the rest of the catalog.
Verdict Judge(const Table& table, const Policy& policy, const ControlState& control);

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

// What becomes of a table when its lease ends. Where the lease does not say, it is no harsher than
// the rule that selects the table.
struct Fate {
  Action action = Action::kDrop;
  absl::Duration keep_for = kDefaultKeepFor;
};
Fate EndOfLease(const Table& table, const Policy& policy);

// Where a table in quarantine has to be archived before it is dropped. `to` is empty if it need
// not.
struct Destination {
  std::string to;
  std::string rule;
  friend auto operator<=>(const Destination&, const Destination&) = default;
};
Destination ArchiveOf(const Table& quarantined, const Policy& policy);

// How long a table stays in quarantine: as its mark says, or as its rule says now if that is
// longer.
absl::Duration TermOf(const Table& quarantined, const Policy& policy);

}  // namespace tablegc
