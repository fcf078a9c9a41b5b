#pragma once

#include <string>

#include "absl/status/status.h"

namespace tablegc::postgres {

// Installs or removes the event trigger that guards held and quarantined tables, in one transaction
// on a connection of its own. Repeating either does no harm.
absl::Status SetGuard(const std::string& conninfo, bool on);

}  // namespace tablegc::postgres
