#pragma once

#include <span>

#include "service/core/survey/survey.h"

namespace tablegc {

// A table cannot be dropped while a table in quarantine depends on it, and cannot be quarantined
// while a table that stays depends on it. So if due tables outside quarantine depend on each other
// in a cycle, and one of them is to be quarantined, this function has all of them quarantined. Call
// it before BlockByTies().
void QuarantineCyclesTogether(Survey& survey, std::span<const Tie> ties);

}  // namespace tablegc
