// The phases that a unit passes through, from live to dropped or restored.
// docs/contributing/architecture.md has a diagram.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "service/core/database/table.h"

namespace tablegc {

// Each member has a phase of its own, because a large unit takes many transactions to pass from one
// phase to the next.
enum class Phase : uint8_t {
  kLive,
  kLeaving,  // The member is marked for quarantine, and has not been moved yet.
  kQuarantined,
  kArchived,  // The member is in quarantine, and has a proven archive.
  kDropping,  // The whole unit has been checked, and its members may be dropped one by one.
  kReturning,
  kGone,
};

enum class Transition : uint8_t {
  kBeginLeaving,
  kMove,
  kArchive,
  kDropAtOnce,  // The member is dropped with all other members, in one transaction.
  kBeginDrop,
  kFinishDrop,
  kBeginRestore,
  kFinishRestore,
  kRelease,  // Ends the time of the quarantine, and calls off a restore that has not finished.
};

// Defines the lifecycle. The result is empty if a member in this phase cannot make the transition.
std::optional<Phase> PhaseAfter(Phase phase, Transition transition);

Phase PhaseOf(const Table& table);

inline bool CanMake(const Table& table, Transition transition) {
  return PhaseAfter(PhaseOf(table), transition).has_value();
}

// Records the transition in a mark. No other code changes Quarantine::stage. A new mark is in the
// phase kLeaving. Returns Internal if the lifecycle has no such transition.
absl::Status Advance(Quarantine& mark, Transition transition);

}  // namespace tablegc
