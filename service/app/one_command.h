#pragma once

namespace tablegc {

// `tablegcd do`: runs a command of `tablegc` on a service inside this process, and returns its exit
// status. The arguments start with "do".
int DoOneCommand(int argc, const char* const* argv);

}  // namespace tablegc
