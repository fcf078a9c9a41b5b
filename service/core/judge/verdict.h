#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/time/time.h"
#include "common/enum_names.h"
#include "service/core/database/reason.h"
#include "service/core/database/table.h"
#include "service/core/policy/policy.h"

namespace tablegc {

enum class State : uint8_t {
  kKept,
  kLeased,
  kHeld,
  kReported,
  kDue,
  kBlocked,
  kQuarantined,
  kFlagged,
};
constexpr auto NamesOf(State) {
  return Names("kept", "leased", "held", "reported", "due", "blocked", "quarantined", "flagged");
}

struct Verdict {
  State state = State::kKept;
  Reason reason = Reason::kNoRule;
  Action action = Action::kReport;
  Oid blocker = 0;               // The table behind `obstacle`, if there is one.
  const Rule* rule = nullptr;    // Into the policy that it was judged by.
  const Lease* lease = nullptr;  // The one that decides: its own, or one that takes it along.
  absl::Time due_at = absl::InfiniteFuture();
  Age age;
  absl::Cord obstacle;  // What stands in its way, as a clause.

  bool due() const { return state == State::kDue; }
  bool wanted() const { return state == State::kHeld || state == State::kLeased; }

  // Whether the rule or the lease that decides has this in its `take_along`.
  bool Takes(TakeAlong more) const {
    return (rule || lease) &&
           std::ranges::count(rule ? rule->take_along : lease->take_along, more) > 0;
  }

  void Block(Reason why, std::string what, Oid by = 0) {
    state = State::kBlocked;
    reason = why;
    obstacle = std::move(what);
    blocker = by;
  }
};

struct Entry {
  Table table;
  Verdict verdict;
  Oid root = 0;  // Of its unit; 0 for a table on its own.

  Oid oid() const { return table.id.oid; }

  // Whether other entries have this one as their root.
  bool has_members() const { return root == oid(); }

  // Lists and counts have every managed table, but other kinds only once something concerns them.
  bool is_tracked() const {
    return verdict.reason != Reason::kUnmanaged &&
           (table.kind == Kind::kTable || root != 0 || verdict.rule || table.stored_marks);
  }
};

}  // namespace tablegc
