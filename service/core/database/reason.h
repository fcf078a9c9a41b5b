#pragma once

#include <cstdint>

#include "common/enum_names.h"

namespace tablegc {

// Why a table is collected or kept. The ledger and the runs store these reasons by name.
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
  kReturning,
  kBusySession,
  kRegistered,
  kRegistryInDoubt,
  kWithinBudget,
  kNotArchived,
  kAttached,
  kNotSelected,
  kAwaitsNotice,
  // Why a table is due.
  kRule,
  kLeaseEnded,
  kQuarantineEnded,
  kUnfinished,
  kUnregistered,
  kOverBudget,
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
  kUnreadableName,
  kUnsupported,
  kNamedInCode,
  kNoticeFailed,
};
constexpr auto NamesOf(Reason) {
  return Names("unmanaged", "held", "leased", "lease_grace", "excluded", "no_rule", "too_young",
               "not_idle", "no_evidence", "among_newest", "report_only", "quarantined", "renamed",
               "used_in_quarantine", "gone", "returning", "busy_session", "registered",
               "registry_in_doubt", "within_budget", "not_archived", "attached", "not_selected",
               "awaits_notice", "rule", "lease_ended", "quarantine_ended", "unfinished",
               "unregistered", "over_budget", "dependent", "parent_kept", "partition_in_use",
               "extension", "replicated", "no_privilege", "too_large", "locked", "live_table_busy",
               "changed", "server_error", "unreadable_name", "unsupported", "named_in_code",
               "notice_failed");
}

// Whether it is a rule that makes the table due.
constexpr bool IsByRule(Reason reason) {
  return reason == Reason::kRule || reason == Reason::kUnregistered ||
         reason == Reason::kOverBudget;
}

// Whether the reason blocks a table that is due, as opposed to keeping a table that is not due.
constexpr bool IsBlocking(Reason reason) { return reason >= Reason::kDependent; }

}  // namespace tablegc
