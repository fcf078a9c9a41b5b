#pragma once

#include "service/core/units/survey_result.h"

namespace tablegc {

// Gives every entry its verdict, finds the units, and makes the members of each unit agree.
//
// A survey may cover only a part of the database. Under `keep_last`, a partial survey never makes
// more tables due than a full survey would. But a unit is judged on the members that the survey
// has, and only BlockByTies() notices that a member is missing.
void JudgeAll(Survey& survey);

}  // namespace tablegc
