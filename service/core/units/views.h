#pragma once

#include "service/core/units/survey_result.h"

namespace tablegc {

// `take_along: [views]`. Adds to each due unit that asks for it the views that read its tables, and
// the views on those. A view that it may not take stays out, and its tie then blocks the unit.
void TakeViewsAlong(Survey& survey);

}  // namespace tablegc
