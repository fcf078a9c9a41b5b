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
// Implements `tablegc migrate`. The service inside this process migrates a database when it first
// reaches that database for a command that can write.
Result Migrate(const Invocation& invocation);

}  // namespace tablegc::cli
