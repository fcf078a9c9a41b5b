#pragma once

#include "absl/status/status.h"
#include "service/app/target.h"

namespace tablegc {

// The commands `tablegc guard on` and `tablegc guard off`.
absl::Status SwitchGuard(const DatabaseOptions& target, bool on, bool json);

}  // namespace tablegc
