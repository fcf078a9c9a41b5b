#pragma once

#include <string>

namespace tablegc::testing {

// Installs the `tablegc` schema with a cost model that was measured on a small machine. A service
// then starts without calibrating, which would take a second of each test. Returns false, and
// changes nothing, if the server does not allow the installation.
bool InstallWithCalibration(const std::string& conninfo, const std::string& database = "app");

}  // namespace tablegc::testing
