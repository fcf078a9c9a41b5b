#pragma once

#include <vector>

#include "service/core/survey/survey.h"

// Applies `keep_size`, a rule's budget for the total size of its tables. Which tables are collected
// depends on which tables could be collected at all. So a plan judges the tables twice: first as if
// all were over the budget, and then with only the chosen tables marked as over the budget.
namespace tablegc {

// Judges every table as if it were over its budget. Returns the objects that count towards a
// budget. The caller must measure their sizes before it calls ChooseOverBudget().
std::vector<Oid> AssumeOverBudget(Survey& survey);

// Marks units as over the budget, least recently used first, until the remaining units fit, and
// judges the survey again. A unit that cannot be collected frees no room.
void ChooseOverBudget(Survey& survey);

// Copies the plan's choice into the fresh survey of a batch. A table that the plan found over the
// budget is still over it, unless the table has been used since or any budget has changed.
void CarryOverBudgets(const Survey& planned, Survey& fresh);

}  // namespace tablegc
