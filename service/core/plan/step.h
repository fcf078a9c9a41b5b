#pragma once

#include <cstdint>

#include "service/core/database/action.h"

namespace tablegc {

// What one transaction does to its tables. A unit that fits in a batch takes one step, kDrop or
// kQuarantine. A larger unit takes many steps: first its root is moved, and then its members. If
// the unit is to be dropped, those moves are kMoveAside steps. They are followed by kBeginDrop, and
// then by the drops, leaves first.
enum class Step : uint8_t {
  kQuarantine,
  kMoveAside,
  kBeginDrop,  // Checks the whole unit, and records that its tables may be dropped one by one.
  kDrop,
};

// Returns the action as which the cost model prices this step.
constexpr Action CostedAs(Step step) {
  switch (step) {
    case Step::kQuarantine:
    case Step::kMoveAside:
    case Step::kBeginDrop:
      break;
    case Step::kDrop:
      return Action::kDrop;
  }
  return Action::kQuarantine;
}

constexpr bool Moves(Step step) { return step == Step::kQuarantine || step == Step::kMoveAside; }

// Whether this step is the last that a run takes on its tables. The run counts them at that step.
constexpr bool IsFinal(Step step) { return step == Step::kQuarantine || step == Step::kDrop; }

}  // namespace tablegc
