#pragma once

#include <string>

#include "service/core/plan/plan.h"

namespace tablegc {

// Returns the reason why the plan needs approval under `limits`, or "" if it needs none.
std::string WhyApprovalIsNeeded(const Plan& plan, const Limits& limits);

}  // namespace tablegc
