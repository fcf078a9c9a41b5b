#include "service/core/units/agreement.h"

#include <algorithm>
#include <tuple>

namespace tablegc {
namespace {

bool IsWaitingInQuarantine(const Verdict& verdict) {
  return verdict.state == State::kQuarantined && verdict.reason == Reason::kQuarantined;
}

// Several members can have a reason to keep their unit. The one with the highest value here
// becomes the reason of the unit, because it tells the reader best what will happen next.
enum class Precedence : uint8_t {
  kDue,  // The member has no reason to stay.
  kWaitsInQuarantine,
  kOtherReason,
  // This outranks an obstacle, because an obstacle does not matter until the unit is due.
  kMayFallDueLater,
  kRootIsHeld,
  kReturning,
};

// Among members that wait, the one that waits longest comes first.
std::tuple<Precedence, absl::Time> PrecedenceOf(const Entry& entry) {
  const Verdict& verdict = entry.verdict;
  if (verdict.reason == Reason::kReturning) return {Precedence::kReturning, {}};
  if (entry.has_members() && verdict.state == State::kHeld) return {Precedence::kRootIsHeld, {}};
  // Time alone never makes such a member due, so the member counts as an obstacle.
  if (verdict.reason == Reason::kAmongNewest && !entry.has_members())
    return {Precedence::kOtherReason, {}};
  if (MayFallDueLater(verdict)) return {Precedence::kMayFallDueLater, verdict.due_at};
  if (IsWaitingInQuarantine(verdict)) return {Precedence::kWaitsInQuarantine, verdict.due_at};
  return {verdict.due() ? Precedence::kDue : Precedence::kOtherReason, {}};
}

// Judges the members of a quarantined unit that have no quarantine mark. Such a table has either
// been restored already, or was attached to the unit while the unit was in quarantine.
void JudgeUnmarkedMembers(Survey& survey, const Unit& unit) {
  const Entry& root = *survey.Find(unit.members.front());
  const bool returning = std::ranges::any_of(unit.members, [&](Oid oid) {
    const Quarantine* mark = survey.Find(oid)->table.quarantine();
    return mark != nullptr && mark->stage == Stage::kReturning;
  });
  for (Oid oid : unit.members) {
    auto& [table, verdict, in] = *survey.Find(oid);
    if (table.quarantine() || verdict.reason == Reason::kUnmanaged) continue;
    if (verdict.is_held_or_leased()) continue;
    if (returning) {
      verdict = {.state = State::kQuarantined, .reason = Reason::kReturning};
    } else {
      verdict = {
          .state = State::kFlagged,
          .reason = Reason::kParentKept,
          .obstacle = absl::Cord("it is not in quarantine, but is attached to " +
                                 Display(root.table.known_as()) + ", which is in quarantine")};
    }
  }
}

// While some members have yet to be moved into quarantine, the members that are already there do
// not expire. Nor do they prevent the remaining moves by having been used or by lacking an archive.
// The archive is written only once the whole unit has been moved.
void WaitForLeavingMembers(Survey& survey, const Unit& unit) {
  const auto leaving = std::ranges::find_if(unit.members, [&](Oid oid) {
    const auto& [table, verdict, root] = *survey.Find(oid);
    return verdict.due() && table.quarantine() && !table.quarantine()->moved();
  });
  if (leaving == unit.members.end()) return;
  const Verdict unfinished = survey.Find(*leaving)->verdict;
  for (Oid oid : unit.members) {
    auto& [table, verdict, root] = *survey.Find(oid);
    const Reason reason = verdict.reason;
    const bool by_time_or_use = reason == Reason::kQuarantined || reason == Reason::kNoEvidence ||
                                reason == Reason::kUsedInQuarantine ||
                                reason == Reason::kBusySession || reason == Reason::kNotArchived;
    if (!table.quarantine() || !table.quarantine()->moved() || !by_time_or_use) continue;
    verdict = unfinished;
    verdict.action = Action::kQuarantine;
  }
}

// All members are due. If any of them is to be quarantined, then all are.
void AgreeToGo(Survey& survey, const Unit& unit) {
  const Entry& root = *survey.Find(unit.members.front());
  Action action = root.verdict.action;
  absl::Time due_at = absl::InfinitePast();
  for (Oid oid : unit.members) {
    const Verdict& verdict = survey.Find(oid)->verdict;
    if (Quarantines(verdict.action)) action = verdict.action;
    due_at = std::max(due_at, verdict.due_at);
  }
  const absl::Cord with_root("it goes with " + Display(root.table.known_as()));
  for (Oid oid : unit.members) {
    Verdict& verdict = survey.Find(oid)->verdict;
    verdict.action = action;
    verdict.due_at = due_at;
    if (oid != root.oid()) verdict.obstacle = with_root;
  }
}

// The state and the reason that the other members get when `keeper` keeps their unit. If the keeper
// is only waiting or is blocked, the other members share its verdict. Otherwise they are blocked if
// the unit is live, and stay in quarantine with the keeper if the unit is quarantined.
std::pair<State, Reason> VerdictForOtherMembers(const Entry& keeper, bool in_quarantine) {
  const Verdict& verdict = keeper.verdict;
  const bool waits = std::get<Precedence>(PrecedenceOf(keeper)) == Precedence::kMayFallDueLater;
  const bool root_is_needed = keeper.root == keeper.oid() && verdict.reason == Reason::kDependent;
  if (root_is_needed && verdict.state == State::kBlocked)
    return {verdict.state, Reason::kParentKept};
  if (waits || verdict.state == State::kBlocked) return {verdict.state, verdict.reason};
  if (!in_quarantine) return {State::kBlocked, Reason::kDependent};
  if (verdict.reason == Reason::kUnmanaged) return {State::kFlagged, Reason::kDependent};
  return {verdict.state == State::kFlagged ? State::kFlagged : State::kQuarantined, verdict.reason};
}

}  // namespace

bool MayFallDueLater(const Verdict& verdict) {
  return verdict.state == State::kKept &&
         (verdict.reason == Reason::kTooYoung || verdict.reason == Reason::kNotIdle ||
          verdict.reason == Reason::kBusySession || verdict.reason == Reason::kAmongNewest ||
          verdict.reason == Reason::kRegistered || verdict.reason == Reason::kRegistryInDoubt ||
          verdict.reason == Reason::kWithinBudget || verdict.reason == Reason::kAwaitsNotice);
}

bool YieldsToOtherMembers(const Verdict& verdict) {
  return verdict.due() || IsWaitingInQuarantine(verdict);
}

void Agree(Survey& survey, const Unit& unit) {
  // A partition that is being detached has a quarantine mark, but has not moved. Its unit therefore
  // does not count as quarantined.
  const auto has_moved = [&](Oid oid) {
    const Quarantine* mark = survey.Find(oid)->table.quarantine();
    return mark != nullptr && mark->moved();
  };
  if (std::ranges::any_of(unit.members, has_moved)) {
    JudgeUnmarkedMembers(survey, unit);
    WaitForLeavingMembers(survey, unit);
  }
  const Entry& keeper = *survey.Find(*std::ranges::max_element(
      unit.members, {}, [&](Oid oid) { return PrecedenceOf(*survey.Find(oid)); }));
  if (keeper.verdict.due()) {
    AgreeToGo(survey, unit);
  } else {
    KeepUnitOf(survey, keeper);
  }
}

void KeepUnitOf(Survey& survey, const Entry& keeper) {
  if (keeper.root == 0) return;
  const Unit unit = survey.UnitOf(keeper);
  const Verdict kept = keeper.verdict;
  auto [state, reason] =
      VerdictForOtherMembers(keeper, survey.Find(keeper.root)->table.quarantine() != nullptr);
  if (state == State::kBlocked && unit.lost > 0) state = State::kFlagged;
  const absl::Cord obstacle(
      (keeper.root == keeper.oid() ? "it belongs to " : "it goes only together with ") +
      Display(keeper.table.known_as()));

  for (Oid oid : unit.members) {
    Verdict& verdict = survey.Find(oid)->verdict;
    const bool waits_less = state == State::kKept && verdict.due_at < kept.due_at &&
                            (MayFallDueLater(verdict) || verdict.state == State::kReported);
    if (!YieldsToOtherMembers(verdict) && !waits_less) continue;
    verdict.state = state;
    verdict.reason = reason;
    if (state != State::kBlocked) verdict.due_at = kept.due_at;
    if (IsWaitingInQuarantine(kept)) continue;  // `due_at` explains the wait.
    verdict.obstacle = obstacle;
    verdict.blocker = keeper.oid();
  }
}

}  // namespace tablegc
