#pragma once

#include <map>
#include <optional>
#include <span>

#include "service/core/plan/plan.h"
#include "service/core/plan/schedule.h"

// The records that a batch writes in its own transaction. In each function, `fresh` is the survey
// that confirmed the batch.

namespace tablegc {

// Returns the ledger's event for a step, or nothing if the step writes no rows to the ledger.
std::optional<Event> EventOf(Step step);

absl::Status WriteLedger(Store& store, const Plan& plan, const Batch& batch, const Run& run,
                         const Survey& fresh);

// Returns, for each rule with `on_collect`, the tables that lose their names in this batch. A table
// that is due by its lease is included if the rule matches it, since the registry's row for that
// table has to be updated all the same.
std::map<const Rule*, std::vector<TableName>> NamesTakenAway(const Survey& fresh, Oids tables);

std::vector<Oid> LeasedAmong(const Survey& survey, Oids tables);

// Stores each table's usage counters as they are at the move. Any later increase counts as use
// in quarantine.
absl::Status WriteBaselines(Store& store, const Survey& fresh, std::span<const MarkedTable> moved);

// Must be called inside the gate. A batch that opens a chain must also have locked the chain's
// leases. `moved` is what MoveToQuarantine() returned, if the batch moves tables.
absl::Status WriteMarks(Store& store, const Plan& plan, const Batch& batch, RunId run,
                        const Survey& fresh, std::span<const MarkedTable> moved);

}  // namespace tablegc
