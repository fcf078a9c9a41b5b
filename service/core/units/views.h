#pragma once

#include "service/core/units/survey_result.h"

namespace tablegc {

// Implements `take_along: [views]`. Each due unit with that setting gains the views that read its
// tables, and the views that read those views. A view that the unit may not take stays outside, and
// its dependency then blocks the unit.
void TakeViewsAlong(Survey& survey);

}  // namespace tablegc
