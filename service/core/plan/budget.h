#pragma once

#include <vector>

#include "service/core/survey/survey.h"

// `keep_size`. Which tables go depends on which could, so a plan judges them twice: first as if all
// were over the budget, and then with those that are.
namespace tablegc {

// Returns all that counts towards a budget, whose sizes ChooseOverBudget() needs.
std::vector<Oid> AssumeOverBudget(Survey& survey);

// Leaves over the budget the least recently used of the units that can go, until the rest fit.
void ChooseOverBudget(Survey& survey);

// For a batch: what the plan found over a budget still is, unless it has been used since or the
// budget has changed.
void CarryOverBudgets(const Survey& planned, Survey& fresh);

}  // namespace tablegc
