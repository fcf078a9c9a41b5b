#pragma once

namespace tablegc {

// The whole of `tablegc` and `tablegcd`. Returns the exit status.
int RunProgram(int argc, const char* const* argv);

}  // namespace tablegc
