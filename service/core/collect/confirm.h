#pragma once

#include <span>
#include <vector>

#include "service/core/collect/outcome.h"
#include "service/core/plan/plan.h"
#include "service/core/plan/schedule.h"

namespace tablegc {

// The batch's tables, in its order.
std::vector<Oid> TablesOf(const Batch& batch, const Plan& plan);

// The tables that the batch must find as planned: its own, or the whole chain if it opens one.
std::vector<Oid> SubjectsOf(const Batch& batch, const Plan& plan);

// The batch's subjects, and the other tables that the subjects' verdicts depend on.
std::vector<Oid> WitnessesOf(const Batch& batch, const Plan& plan);

// Compares a fresh survey of the witnesses, and the fresh ties of the subjects, with the plan.
// Returns an objection for each subject that may no longer be removed as planned.
std::vector<Objection> Confirm(const Batch& batch, const Plan& plan, Survey& fresh,
                               std::span<const Tie> ties);

// Returns an objection for each of the batch's chains that has a held table. A batch that drops
// part of a chain does not survey the rest of the chain, so Confirm() would miss a hold there.
absl::StatusOr<std::vector<Objection>> ConfirmChainsNotHeld(Store& store, const Batch& batch,
                                                            const Plan& plan);

// Builds an objection to a table, and describes the table as the plan saw it.
Objection MakeObjection(const Plan& plan, Oid table, Reason reason, std::string obstacle);
Objection MakeObjection(const Plan& plan, const Blocker& blocker);

}  // namespace tablegc
