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
  Oid blocker = 0;             // The table that causes `obstacle`, or 0.
  const Rule* rule = nullptr;  // Points into the policy by which the table was judged.
  // The lease that decides: the table's own lease, or that of a table or schema that
  // takes it along.
  const Lease* lease = nullptr;
  absl::Time due_at = absl::InfiniteFuture();
  Age age;
  absl::Cord obstacle;  // What prevents the table's removal, as a clause.

  bool due() const { return state == State::kDue; }
  bool is_held_or_leased() const { return state == State::kHeld || state == State::kLeased; }

  // Whether the deciding rule or lease lists `more` in its `take_along`.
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
  Oid root = 0;  // The root of the table's unit. 0 for a table on its own.

  Oid oid() const { return table.id.oid; }

  // Whether other entries have this one as their root.
  bool has_members() const { return root == oid(); }

  // Whether this entry is the root of its unit, which a table on its own is too.
  bool leads_unit() const { return root == 0 || has_members(); }

  // Whether lists and counts include this entry. They include every managed table. They include
  // other kinds of object only if the object belongs to a unit, has a rule or has a mark.
  bool is_tracked() const {
    return verdict.reason != Reason::kUnmanaged &&
           (table.kind == Kind::kTable || root != 0 || verdict.rule || table.stored_marks);
  }
};

}  // namespace tablegc
