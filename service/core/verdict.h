#pragma once

#include <cstdint>
#include <string>

#include "absl/time/time.h"
#include "service/core/enum_names.h"
#include "service/core/table.h"

namespace tablegc {

struct Rule;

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

enum class Reason : uint8_t {
  // Why a table is kept.
  kUnmanaged,
  kHeld,
  kLeased,
  kLeaseGrace,
  kExcluded,
  kNoRule,
  kTooYoung,
  kNotIdle,
  kNoEvidence,
  kAmongNewest,
  kReportOnly,
  kQuarantined,
  kRenamed,
  kUsedInQuarantine,
  kGone,
  // Why it is due.
  kRule,
  kLeaseEnded,
  kQuarantineEnded,
  // Why a due table is blocked.
  kDependent,
  kParentKept,
  kPartitionInUse,
  kExtension,
  kReplicated,
  kNoPrivilege,
  kTooLarge,
  kLocked,
  kLiveTableBusy,
  kChanged,
  kServerError,
};
constexpr auto NamesOf(Reason) {
  return Names("unmanaged", "held", "leased", "lease_grace", "excluded", "no_rule", "too_young",
               "not_idle", "no_evidence", "among_newest", "report_only", "quarantined", "renamed",
               "used_in_quarantine", "gone", "rule", "lease_ended", "quarantine_ended", "dependent",
               "parent_kept", "partition_in_use", "extension", "replicated", "no_privilege",
               "too_large", "locked", "live_table_busy", "changed", "server_error");
}

// Whether a table that stays for this reason is still garbage.
constexpr bool IsBlocking(Reason reason) { return reason >= Reason::kDependent; }

struct Verdict {
  State state = State::kKept;
  Reason reason = Reason::kNoRule;
  Action action = Action::kReport;
  Oid blocker = 0;             // The table behind `obstacle`, if there is one.
  const Rule* rule = nullptr;  // Into the policy that it was judged by.
  absl::Time due_at = absl::InfiniteFuture();
  Age age;
  absl::Cord obstacle;  // What stands in its way, as a clause.

  bool due() const { return state == State::kDue; }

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

  Oid oid() const { return table.id.oid; }
};

}  // namespace tablegc
