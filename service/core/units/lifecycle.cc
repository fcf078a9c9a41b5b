#include "service/core/units/lifecycle.h"

#include "fmt/format.h"

namespace tablegc {
namespace {

Phase PhaseOfStage(Stage stage) {
  switch (stage) {
    case Stage::kLeaving:
      return Phase::kLeaving;
    case Stage::kQuarantined:
      break;
    case Stage::kDropping:
      return Phase::kDropping;
    case Stage::kReturning:
      return Phase::kReturning;
  }
  return Phase::kQuarantined;
}

}  // namespace

std::optional<Phase> PhaseAfter(Phase phase, Transition transition) {
  const auto to = [](Phase next, bool allowed) {
    return allowed ? std::optional(next) : std::nullopt;
  };
  const bool at_rest = phase == Phase::kQuarantined || phase == Phase::kArchived;
  const bool marked = phase != Phase::kLive && phase != Phase::kGone;
  switch (transition) {
    case Transition::kBeginLeaving:
      return to(Phase::kLeaving, phase == Phase::kLive);
    case Transition::kMove:
      return to(Phase::kQuarantined, phase == Phase::kLeaving);
    case Transition::kArchive:
      return to(Phase::kArchived, at_rest);
    case Transition::kDropAtOnce:
      return to(Phase::kGone, phase == Phase::kLive || at_rest || phase == Phase::kDropping);
    case Transition::kBeginDrop:  // A later run checks the rest of the unit again.
      return to(Phase::kDropping, at_rest || phase == Phase::kDropping);
    case Transition::kFinishDrop:
      return to(Phase::kGone, phase == Phase::kDropping);
    case Transition::kBeginRestore:
      return to(Phase::kReturning, marked);
    case Transition::kFinishRestore:
      return to(Phase::kLive, phase == Phase::kReturning);
    case Transition::kRelease:
      return to(phase == Phase::kReturning ? Phase::kQuarantined : phase, marked);
  }
  return std::nullopt;
}

Phase PhaseOf(const Table& table) {
  const Quarantine* mark = table.quarantine();
  if (mark == nullptr) return Phase::kLive;
  const Phase phase = PhaseOfStage(mark->stage);
  return phase == Phase::kQuarantined && table.is_archived() ? Phase::kArchived : phase;
}

absl::Status Advance(Quarantine& mark, Transition transition) {
  const std::optional<Phase> next = PhaseAfter(PhaseOfStage(mark.stage), transition);
  for (const Stage stage : AllOf<Stage>()) {
    if (PhaseOfStage(stage) != next) continue;
    // A restore can be called off for a member that had never followed its root into quarantine.
    mark.stage = stage == Stage::kQuarantined && !mark.moved() ? Stage::kLeaving : stage;
    return absl::OkStatus();
  }
  return absl::InternalError(fmt::format("{} cannot take this step while it is {}",
                                         Display(mark.origin), Name(mark.stage)));
}

}  // namespace tablegc
