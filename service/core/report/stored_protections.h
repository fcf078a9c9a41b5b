#pragma once

#include <span>
#include <vector>

#include "service/core/report/doctor.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// For `doctor`: lists what each stored configuration protects, and warns of tables in quarantine
// that no configuration will ever drop.
void CheckStoredProtections(const Survey& survey, std::span<const StoredConfiguration> stored,
                            std::vector<Finding>& findings);

}  // namespace tablegc
