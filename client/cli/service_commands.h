// The commands that look at the service, and the operator's controls.
#pragma once

#include <string>

#include "client/cli/invocation.h"

namespace tablegc::cli {

// Waits up to 10 seconds for the service and its databases to answer.
Result Status(const Invocation& invocation);
Result Doctor(const Invocation& invocation);
Result Model(const Invocation& invocation);
Result Pause(const Invocation& invocation, const std::string& note);
Result Resume(const Invocation& invocation);
Result ForgetConfiguration(const Invocation& invocation, const std::string& name);
// For `tablegc do`, which migrates a database when it first reaches it for a command that changes.
Result Migrate(const Invocation& invocation);

}  // namespace tablegc::cli
