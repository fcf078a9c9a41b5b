#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "service/core/managed/managed_database.h"

namespace tablegc {

enum class Severity : uint8_t { kOk, kWarning, kError };
constexpr auto NamesOf(Severity) { return Names("ok", "warning", "error"); }

struct Finding {
  std::string check;
  Severity severity = Severity::kOk;
  std::string message;
  std::string fix;
};

// Runs every check that it can. If the database cannot be reached, that is a finding too.
std::vector<Finding> Diagnose(ManagedDatabase& database);

}  // namespace tablegc
