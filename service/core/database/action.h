#pragma once

#include <cstdint>

#include "common/enum_names.h"

namespace tablegc {

enum class Action : uint8_t { kReport, kQuarantine, kDrop };
constexpr auto NamesOf(Action) { return Names("report", "quarantine", "drop"); }

// Code either calls these functions or switches on the action without a default. A new action then
// fails to compile wherever it needs a decision.
constexpr bool Acts(Action action) {
  switch (action) {
    case Action::kReport:
      return false;
    case Action::kQuarantine:
    case Action::kDrop:
      return true;
  }
  return false;
}

constexpr bool Destroys(Action action) {
  switch (action) {
    case Action::kReport:
    case Action::kQuarantine:
      return false;
    case Action::kDrop:
      return true;
  }
  return false;
}

// Whether the action leaves the tables in quarantine, for the time that `keep_for` gives.
constexpr bool Quarantines(Action action) {
  switch (action) {
    case Action::kReport:
    case Action::kDrop:
      return false;
    case Action::kQuarantine:
      return true;
  }
  return false;
}

}  // namespace tablegc
