#include "service/core/survey/unit_verdict.h"

#include <algorithm>
#include <tuple>

namespace tablegc {
namespace {

bool IsWaitingInQuarantine(const Verdict& verdict) {
  return verdict.state == State::kQuarantined && verdict.reason == Reason::kQuarantined;
}

// Whether the verdict gives way to that of another table of the unit.
bool Follows(const Verdict& verdict) { return verdict.due() || IsWaitingInQuarantine(verdict); }

// Of the tables that keep a unit, the one with the highest rank explains it best.
std::tuple<int, absl::Time> Rank(const Entry& entry) {
  const Verdict& verdict = entry.verdict;
  if (verdict.reason == Reason::kReturning) return {5, {}};
  if (entry.root == entry.oid() && verdict.state == State::kHeld) return {4, {}};
  if (verdict.reason == Reason::kAmongNewest && entry.root != entry.oid()) return {2, {}};
  if (IsYoung(verdict)) return {3, verdict.due_at};
  if (IsWaitingInQuarantine(verdict)) return {1, verdict.due_at};
  return {verdict.due() ? 0 : 2, {}};
}

// A table without a mark has either come back already, or was attached to the unit in quarantine.
void JudgeUnmarkedMembers(Survey& survey, const Unit& unit) {
  const Entry& root = *survey.Find(unit.tables.front());
  const bool returning = std::ranges::any_of(unit.tables, [&](Oid oid) {
    const Quarantine* mark = survey.Find(oid)->table.quarantine();
    return mark != nullptr && mark->stage == Stage::kReturning;
  });
  for (Oid oid : unit.tables) {
    auto& [table, verdict, in] = *survey.Find(oid);
    if (table.quarantine() || verdict.reason == Reason::kUnmanaged) continue;
    if (verdict.wanted()) continue;
    if (returning) {
      verdict = {.state = State::kQuarantined, .reason = Reason::kReturning};
    } else {
      verdict = {.state = State::kFlagged,
                 .reason = Reason::kParentKept,
                 .obstacle = absl::Cord("it is not in quarantine, but is attached to " +
                                        Display(root.table.known_as()) + ", which is")};
    }
  }
}

// While some members have yet to be moved, the others do not expire. Nor do they stop that move, by
// their use or by their need for an archive, which is written only once the whole unit has arrived.
void WaitForLeavingMembers(Survey& survey, const Unit& unit) {
  const auto leaving = std::ranges::find_if(unit.tables, [&](Oid oid) {
    const auto& [table, verdict, root] = *survey.Find(oid);
    return verdict.due() && table.quarantine() && !table.quarantine()->moved();
  });
  if (leaving == unit.tables.end()) return;
  const Verdict unfinished = survey.Find(*leaving)->verdict;
  for (Oid oid : unit.tables) {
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

// The gentlest action wins.
void AgreeToGo(Survey& survey, const Unit& unit) {
  const Entry& root = *survey.Find(unit.tables.front());
  Action action = root.verdict.action;
  absl::Time due_at = absl::InfinitePast();
  for (Oid oid : unit.tables) {
    const Verdict& verdict = survey.Find(oid)->verdict;
    if (Quarantines(verdict.action)) action = verdict.action;
    due_at = std::max(due_at, verdict.due_at);
  }
  const absl::Cord with_root("it goes with " + Display(root.table.known_as()));
  for (Oid oid : unit.tables) {
    Verdict& verdict = survey.Find(oid)->verdict;
    verdict.action = action;
    verdict.due_at = due_at;
    if (oid != root.oid()) verdict.obstacle = with_root;
  }
}

// The state and reason that the keeper's verdict gives to the rest of its unit.
std::pair<State, Reason> Spread(const Entry& keeper, bool in_quarantine) {
  const Verdict& verdict = keeper.verdict;
  const bool young = std::get<0>(Rank(keeper)) == 3;
  const bool root_is_needed = keeper.root == keeper.oid() && verdict.reason == Reason::kDependent;
  if (root_is_needed && verdict.state == State::kBlocked)
    return {verdict.state, Reason::kParentKept};
  if (young || verdict.state == State::kBlocked) return {verdict.state, verdict.reason};
  if (!in_quarantine) return {State::kBlocked, Reason::kDependent};
  if (verdict.reason == Reason::kUnmanaged) return {State::kFlagged, Reason::kDependent};
  return {verdict.state == State::kFlagged ? State::kFlagged : State::kQuarantined, verdict.reason};
}

}  // namespace

bool IsKeptByItsRule(const Verdict& verdict) {
  return verdict.reason == Reason::kRegistered || verdict.reason == Reason::kRegistryInDoubt ||
         verdict.reason == Reason::kWithinBudget;
}

bool IsYoung(const Verdict& verdict) {
  return verdict.state == State::kKept &&
         (verdict.reason == Reason::kTooYoung || verdict.reason == Reason::kNotIdle ||
          verdict.reason == Reason::kBusySession || verdict.reason == Reason::kAmongNewest ||
          IsKeptByItsRule(verdict));
}

void StopIfShared(const Survey& survey, Entry& entry) {
  auto& [table, verdict, root] = entry;
  if (!Follows(verdict)) return;
  const bool is_root = root == 0 || root == entry.oid();
  if (is_root && !table.quarantine() && table.parents.size() == 1) return;
  for (Oid up : table.parents) {
    const Entry* parent = survey.Find(up);
    if (parent != nullptr && root != 0 && parent->root == root) continue;
    verdict.Block(
        Reason::kParentKept,
        "its rows also belong to " + (parent ? Display(parent->table.known_as()) : "another table"),
        up);
    if (table.quarantine()) verdict.state = State::kFlagged;
  }
}

void GiveOneVerdict(Survey& survey, const Unit& unit) {
  if (std::ranges::any_of(unit.tables,
                          [&](Oid oid) { return survey.Find(oid)->table.quarantine(); })) {
    JudgeUnmarkedMembers(survey, unit);
    WaitForLeavingMembers(survey, unit);
  }
  const Entry& keeper = *survey.Find(
      *std::ranges::max_element(unit.tables, {}, [&](Oid oid) { return Rank(*survey.Find(oid)); }));
  if (keeper.verdict.due()) {
    AgreeToGo(survey, unit);
  } else {
    KeepUnitOf(survey, keeper);
  }
}

void KeepUnitOf(Survey& survey, const Entry& keeper) {
  if (keeper.root == 0) return;
  const Unit& unit = survey.units.at(keeper.root);
  const Verdict kept = keeper.verdict;
  auto [state, reason] = Spread(keeper, survey.Find(keeper.root)->table.quarantine() != nullptr);
  if (state == State::kBlocked && unit.lost > 0) state = State::kFlagged;
  const absl::Cord obstacle(
      (keeper.root == keeper.oid() ? "it belongs to " : "it goes only together with ") +
      Display(keeper.table.known_as()));

  for (Oid oid : unit.tables) {
    Verdict& verdict = survey.Find(oid)->verdict;
    const bool waits_less = state == State::kKept && verdict.due_at < kept.due_at &&
                            (IsYoung(verdict) || verdict.state == State::kReported);
    if (!Follows(verdict) && !waits_less) continue;
    verdict.state = state;
    verdict.reason = reason;
    if (state != State::kBlocked) verdict.due_at = kept.due_at;
    if (IsWaitingInQuarantine(kept)) continue;  // The time says it all.
    verdict.obstacle = obstacle;
    verdict.blocker = keeper.oid();
  }
}

}  // namespace tablegc
