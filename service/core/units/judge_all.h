#pragma once

#include "service/core/units/survey_result.h"

namespace tablegc {

// Gives every entry its verdict, finds the units, and makes the members of each unit agree.
//
// A survey may have only a part of the database. That never makes more tables of a family due. But
// a unit is judged on the members that the survey has, and only BlockByTies() notices any that are
// missing.
void JudgeAll(Survey& survey);

}  // namespace tablegc
