#pragma once

#include <map>
#include <optional>
#include <span>

#include "service/core/plan/plan.h"
#include "service/core/plan/schedule.h"

// What a batch writes down, in its own transaction. `fresh` is the survey that confirmed it.

namespace tablegc {

// The ledger's word for a step, if it gets rows there.
std::optional<Event> EventOf(Step step);

absl::Status WriteLedger(Store& store, const Plan& plan, const Batch& batch, const Run& run,
                         const Survey& fresh);

// Those of the tables that lose their names in this batch, for each rule with `on_collect`. That
// includes a table whose lease has ended, since its row in the registry is the same.
std::map<const Rule*, std::vector<TableName>> NamesTakenAway(const Survey& fresh, Oids tables);

std::vector<Oid> LeasedAmong(const Survey& survey, Oids tables);

// Stores the counts at the move. Any use from there on is use in quarantine.
absl::Status WriteBaselines(Store& store, const Survey& fresh, std::span<const MarkedTable> moved);

// Call it inside the gate; for a batch that opens a chain, with the chain's leases locked.
// `moved` is what MoveToQuarantine() returned, if the batch moves tables.
absl::Status WriteMarks(Store& store, const Plan& plan, const Batch& batch, RunId run,
                        const Survey& fresh, std::span<const MarkedTable> moved);

}  // namespace tablegc
