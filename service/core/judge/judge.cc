#include "service/core/judge/judge.h"

#include <algorithm>
#include <vector>

#include "common/clock.h"
#include "common/remedy.h"
#include "fmt/format.h"
#include "service/core/judge/evidence.h"
#include "service/core/judge/family.h"

namespace tablegc {
namespace {

Verdict Keep(Reason reason, State state = State::kKept) {
  return {.state = state, .reason = reason};
}

Verdict KeepBecause(Reason reason, State state, const std::string& obstacle) {
  return {.state = state, .reason = reason, .obstacle = absl::Cord(obstacle)};
}

// The verdict for a table that has been used in quarantine, now or before its counters were lost.
std::optional<Verdict> JudgeFlag(const Table& table, const Quarantine& mark) {
  if (mark.flag_lifted) return std::nullopt;
  if (WasUsedInQuarantine(table) || mark.flag == Display(table.known_as()))
    return Keep(Reason::kUsedInQuarantine, State::kFlagged);
  if (mark.flag.empty() || mark.inherited) return std::nullopt;
  return KeepBecause(Reason::kUsedInQuarantine, State::kFlagged,
                     mark.flag + " has been read, written or renamed in quarantine");
}

// Keeps the table if a session may have used it without reporting that yet. Returns true if so.
bool KeepIfUseMayBeHidden(const Table& table, const Quiet& quiet, absl::Time now,
                          Verdict& verdict) {
  const UnreportedWork* work = FindHiddenUse(table, quiet, now);
  if (work == nullptr) return false;
  const std::string when = work->since == absl::InfinitePast() ? "a time that tablegc may not see"
                                                               : FormatUtc(work->since);
  verdict.reason = Reason::kBusySession;
  verdict.obstacle =
      fmt::format("{} may have used it in work that began at {}, and has not reported that yet",
                  work->session, when);
  return true;
}

// Judges a table whose unit an earlier run has begun to move or drop. That run's decision stands,
// unless the rule requires idleness and the table has been used while it waited to be moved.
Verdict JudgeUnfinished(const Table& table, const Quarantine& mark, const Policy& policy) {
  const Rule* rule = IsByRule(mark.cause.reason) ? policy.FindRule(mark.cause.source) : nullptr;
  const bool needs_idleness = rule != nullptr && rule->idle_for > absl::ZeroDuration();
  if (needs_idleness && !mark.moved() && !mark.flag_lifted &&
      table.sighting.idle_since > mark.since) {
    return Keep(Reason::kUsedInQuarantine, State::kFlagged);
  }
  return {.state = State::kDue,
          .reason = Reason::kUnfinished,
          .action = mark.released ? Action::kDrop : mark.action,
          .rule = rule,
          .due_at = mark.since};
}

// Makes the table due if it has been released, or if its quarantine is over and the table is proven
// to have been unused throughout.
Verdict JudgeTerm(const Table& table, const Quarantine& mark, Policies policies, absl::Time now) {
  Verdict verdict = {.state = State::kQuarantined,
                     .reason = Reason::kQuarantined,
                     .action = Action::kDrop,
                     .due_at = mark.since};
  if (!mark.released) {
    // After a reset of the counters, nothing proves that the table was unused, so its
    // quarantine starts again.
    Quiet quiet = {.since = std::max(mark.since, table.sighting.idle_since),
                   .needed = TermOf(table, policies),
                   .may_begin_later = false};
    // Queries on the old name are counted only while the signpost stands.
    if (const Signpost* signpost = table.signpost()) {
      if (signpost->since == absl::InfiniteFuture()) {
        return KeepBecause(Reason::kNoEvidence, State::kQuarantined,
                           signpost->failure.empty()
                               ? "its signpost has yet to be put up"
                               : "its signpost could not be put up: " + signpost->failure);
      }
      quiet.since = std::max(quiet.since, signpost->since);
    }
    verdict.due_at = quiet.since + quiet.needed;
    if (!table.usage && TraitsOf(table.kind).counts_use) verdict.reason = Reason::kNoEvidence;
    if (verdict.reason == Reason::kNoEvidence || now < verdict.due_at) return verdict;
    const bool decided = mark.stage == Stage::kDropping;
    if (!decided && KeepIfUseMayBeHidden(table, quiet, now, verdict)) return verdict;
  }
  verdict.state = State::kDue;
  verdict.reason = Reason::kQuarantineEnded;
  return verdict;
}

Verdict JudgeQuarantined(const Table& table, const Quarantine& mark, Policies policies,
                         absl::Time now) {
  if (mark.stage == Stage::kReturning) return Keep(Reason::kReturning, State::kQuarantined);
  if (std::optional<Verdict> flagged = JudgeFlag(table, mark)) return *std::move(flagged);
  const Veto* veto = mark.flag_lifted ? nullptr : table.veto();
  if (veto && veto->named) return KeepBecause(Reason::kRegistered, State::kFlagged, veto->because);

  Verdict verdict = mark.stage == Stage::kLeaving || Destroys(mark.action)
                        ? JudgeUnfinished(table, mark, policies.own)
                        : JudgeTerm(table, mark, policies, now);
  if (!verdict.due()) return verdict;
  if (policies.own.by_hand && Destroys(verdict.action)) {
    verdict.state = State::kQuarantined;
    verdict.reason = Reason::kQuarantined;
    return verdict;
  }
  if (veto) return KeepBecause(Reason::kRegistryInDoubt, State::kQuarantined, veto->because);
  if (mark.stage == Stage::kQuarantined && !table.is_archived() &&
      !ArchiveOf(table, policies).to.empty()) {
    verdict.state = State::kQuarantined;
    verdict.reason = Reason::kNotArchived;
  }
  return verdict;
}

// A quarantine belongs to whoever manages the schema that the table came from. A sweep is narrower.
// It finishes the drops that sweeps have begun, and only a sweep that quarantines or archives also
// ends the quarantines that sweeps have begun.
bool IsInCharge(const Table& table, const Policy& policy) {
  if (!policy.Manages(table.known_as().schema)) return false;
  const Quarantine* mark = table.quarantine();
  if (mark == nullptr || !policy.is_sweep) return true;
  const Rule* rule = IsByRule(mark->cause.reason) ? policy.FindRule(mark->cause.source) : nullptr;

  const bool only_for_archive = mark->keep_for == absl::ZeroDuration() && !mark->archive_to.empty();
  return rule != nullptr &&
         (Destroys(mark->action) || only_for_archive || Quarantines(rule->action));
}

// Returns the latest period in which holders could not renew their leases. Without a service,
// holders renew in SQL, so only the server's own downtime counts. But if a service has ever worked
// on this database, that service may be down just now. So a lease that has ended since the
// service's last report waits up to a day for the service to return.
Absence LatestAbsence(const Policy& policy, const ControlState& control) {
  if (!policy.one_off) return control.LatestAbsence(policy.lease_grace);
  if (!control.served) return {.until = control.server_started};
  const Absence silence = control.LatestAbsence(policy.lease_grace, /*returning=*/true);
  return {std::max(silence.since, control.now - absl::Hours(24)), silence.until};
}

Verdict JudgeLease(const Table& table, Policies policies, const ControlState& control) {
  const Policy& policy = policies.own;
  const Lease& lease = *table.marks().lease;
  Verdict verdict = {.state = State::kLeased,
                     .reason = Reason::kLeased,
                     .action = EndOfLease(table, policies).action,
                     .lease = &lease,
                     .due_at = lease.end};
  if (policy.is_sweep || (!lease.released && control.now < lease.end)) return verdict;
  const Absence absence = LatestAbsence(policy, control);
  if (!lease.released && absence.since < lease.end && lease.end <= absence.until) {
    verdict.reason = Reason::kLeaseGrace;
    verdict.due_at = absence.until + policy.lease_grace;
    if (control.now < verdict.due_at) return verdict;
  }
  verdict.state = State::kDue;
  verdict.reason = Reason::kLeaseEnded;
  return verdict;
}

// Returns the reason why the rule's registry or budget keeps a table that meets the rule's other
// conditions. `only_in` has to name only the root of a unit, and not the other members.
std::optional<Reason> KeptByRegistryOrBudget(const Table& table, const Rule& rule, bool is_root) {
  if (rule.is_consulted() && is_root && !table.findings.registry_asked)
    return Reason::kRegistryInDoubt;
  if (table.findings.named_as_live ||
      (is_root && !rule.only_in.empty() && !table.findings.named_as_garbage))
    return Reason::kRegistered;
  if (table.findings.list_gap != ListGap::kNone) return Reason::kRegistryInDoubt;
  if (rule.keep_size && !table.findings.over_budget) return Reason::kWithinBudget;
  return std::nullopt;
}

Reason ReasonToGo(const Rule& rule) {
  if (rule.keep_size) return Reason::kOverBudget;
  return rule.has_registry() ? Reason::kUnregistered : Reason::kRule;
}

Verdict JudgeByRule(const Table& table, const Rule& rule, const Age& age, absl::Time now,
                    bool is_root = false) {
  Verdict verdict = {
      .reason = Reason::kNoEvidence, .action = rule.action, .rule = &rule, .age = age};
  const bool needs_idleness = rule.idle_for > absl::ZeroDuration();
  // An object without counters, such as a view, counts as idle while its definition is unchanged,
  // but only in two cases. In a whole schema, the tables' counters supply the real evidence. Under
  // a preset, the producer creates its views anew each time that it runs.
  const bool shows_use =
      TraitsOf(table.kind).counts_use ? bool{table.usage} : rule.whole_schemas() || rule.extended;
  const bool needs_use = needs_idleness || (rule.keep_size && TraitsOf(table.kind).counts_use);
  if (verdict.age.evidence == Evidence::kNone || (needs_use && !shows_use)) return verdict;
  const absl::Time idle_since = IdleSince(table, rule);
  if (needs_idleness && idle_since == absl::InfiniteFuture()) return verdict;

  const absl::Time old_at = verdict.age.since + rule.older_than;
  verdict.due_at = old_at;
  if (needs_idleness) {
    verdict.due_at = std::max(old_at, idle_since + rule.idle_for);
  } else if (const absl::Duration within = rule.spares_use_within();
             within > absl::ZeroDuration()) {
    verdict.due_at = std::max(old_at, table.sighting.used_at + within);
  }
  if (now < old_at) {
    verdict.reason = Reason::kTooYoung;
  } else if (now < verdict.due_at) {
    verdict.reason = Reason::kNotIdle;
  } else if (needs_idleness &&
             KeepIfUseMayBeHidden(table, {idle_since, rule.idle_for}, now, verdict)) {
    return verdict;
  } else if (const std::optional<Reason> reason = KeptByRegistryOrBudget(table, rule, is_root)) {
    verdict.reason = *reason;
    verdict.due_at = absl::InfiniteFuture();
  } else if (!Acts(rule.action)) {
    verdict.state = State::kReported;
    verdict.reason = Reason::kReportOnly;
  } else {
    verdict.state = State::kDue;
    verdict.reason = ReasonToGo(rule);
  }
  return verdict;
}

// Applies the rule's `exclude` and `owners` to a table that the rule takes along with another table
// or a schema. Returns the verdict that keeps the table, or nothing if the rule may take it.
std::optional<Verdict> KeepIfRuleMayNotTake(const Table& table, const Rule& rule) {
  if (NamesIt(rule.exclude, table)) return Keep(Reason::kExcluded);
  if (rule.owners.empty() || AnyMatches(rule.owners, std::string(table.owner))) return std::nullopt;
  return Keep(Reason::kNoRule);
}

Verdict JudgeUnheld(const Table& table, Policies policies, const ControlState& control) {
  const std::optional<Lease>& lease = table.marks().lease;
  Verdict by_lease = lease ? JudgeLease(table, policies, control) : Verdict{};
  if (by_lease.state == State::kLeased) return by_lease;

  const Quarantine* quarantine = table.quarantine();
  if (const std::optional<std::string> exclusion = FindExclusion(table, policies)) {
    return KeepBecause(Reason::kExcluded, quarantine ? State::kQuarantined : State::kKept,
                       *exclusion);
  }
  if (quarantine) return JudgeQuarantined(table, *quarantine, policies, control.now);
  if (lease && lease->name == table.name) return by_lease;
  if (const Veto* veto = table.veto()) {
    return KeepBecause(veto->named ? Reason::kRegistered : Reason::kRegistryInDoubt, State::kKept,
                       veto->because);
  }
  if (const Rule* rule = FirstMatch(table, policies.own)) {
    return JudgeByRule(table, *rule, AgeByRule(table, *rule), control.now, /*is_root=*/true);
  }
  if (lease) return Keep(Reason::kRenamed, State::kFlagged);
  if (table.findings.emptied)
    return {.state = State::kDue, .reason = Reason::kRule, .action = Action::kDrop};
  return Keep(Reason::kNoRule);
}

}  // namespace

bool WasUsedInQuarantine(const Table& quarantined) {
  const Quarantine& mark = *quarantined.quarantine();
  if (quarantined.signpost() && quarantined.signpost()->asked) return true;
  // A table that is in quarantine only as a step towards its drop may receive late counts of older
  // work, so its counts do not prevent the drop. A schema is different: its sighting is marked as
  // used only when a row or an object proves the use.
  const bool counts_tell = mark.stage != Stage::kLeaving && Quarantines(mark.action);
  return quarantined.sighting.used && (counts_tell || quarantined.kind == Kind::kSchema);
}

Verdict Judge(const Table& table, Policies policies, const ControlState& control) {
  if (!IsInCharge(table, policies.own)) return Keep(Reason::kUnmanaged);
  const std::optional<Hold>& hold = table.marks().hold;
  if (!hold) return JudgeUnheld(table, policies, control);
  Verdict held = Keep(Reason::kHeld, State::kHeld);
  if (hold->until == absl::InfiniteFuture()) return held;
  // The verdict also says what will happen once the hold has expired.
  const Verdict afterwards = JudgeUnheld(table, policies, control);
  if (Acts(afterwards.action) && afterwards.due_at != absl::InfiniteFuture()) {
    held.action = afterwards.action;
    held.due_at = std::max(hold->until, afterwards.due_at);
  }
  return held;
}

std::string_view RuleNameOf(const Entry& entry, const Policy& policy) {
  if (const Quarantine* mark = entry.table.quarantine(); mark && IsByRule(mark->cause.reason))
    return mark->cause.source;
  const Rule* rule =
      entry.table.marks().hold ? FirstMatch(entry.table, policy) : entry.verdict.rule;
  return rule ? std::string_view(rule->name) : "";
}

bool ClaimsDescendants(const Entry& entry) {
  const auto& [table, verdict, root] = entry;
  if (table.quarantine()) return false;
  if (verdict.rule == nullptr) return verdict.reason == Reason::kLeaseEnded;
  if (verdict.age.evidence == Evidence::kNone) return false;
  // Under `keep_last`, a parent named `events` is the only table of its family and is never
  // dropped, so its partitions are judged separately. A parent named `events_7` is one generation
  // of many, and is collected together with its partitions.
  return verdict.rule->keep_last == 0 || NamesAGeneration(entry);
}

bool TakesPartitions(const Entry& entry) {
  return ClaimsDescendants(entry) && entry.verdict.Takes(TakeAlong::kPartitions);
}

std::optional<Verdict> JudgeTakenAlong(const Entry& entry, const Entry& taker, absl::Time now) {
  const auto& [table, own, root] = entry;
  if (table.quarantine() || (own.rule == nullptr && own.reason != Reason::kNoRule)) {
    return std::nullopt;
  }
  const Rule* rule = taker.verdict.rule;
  if (rule == nullptr) {  // A lease never takes along a table that another role owns.
    const bool decided = own.rule != nullptr && Acts(own.rule->action);
    if (decided || table.owner != taker.table.owner) return std::nullopt;
    return taker.verdict;
  }
  if (own.rule != nullptr && own.rule != rule) return std::nullopt;
  if (std::optional<Verdict> spared = KeepIfRuleMayNotTake(table, *rule)) return spared;
  const Age age = AgeByRule(table, *rule);
  return JudgeByRule(table, *rule, age.evidence == Evidence::kNone ? taker.verdict.age : age, now);
}

std::optional<Verdict> JudgeInSchema(const Entry& entry, const Entry& schema, absl::Time now) {
  const auto& [table, own, root] = entry;
  if (table.quarantine() || (own.rule == nullptr && own.reason != Reason::kNoRule))
    return std::nullopt;
  const Rule* rule = schema.verdict.rule;
  if (own.rule != nullptr && (rule ? own.rule < rule : Acts(own.rule->action))) return std::nullopt;
  if (rule == nullptr) return schema.verdict;
  if (std::optional<Verdict> spared = KeepIfRuleMayNotTake(table, *rule)) return spared;
  return JudgeByRule(
      table, *rule,
      rule->age_from == AgeSource::kName ? schema.verdict.age : AgeByRule(table, *rule), now);
}

bool MayTakeView(const Entry& entry, const Entry& taker) {
  const auto& [view, own, root] = entry;
  const bool unclaimed =
      own.rule ? own.reason != Reason::kAmongNewest : own.reason == Reason::kNoRule;
  if (!unclaimed || root != 0 || view.quarantine()) return false;
  const bool comes_first = own.rule && (!taker.verdict.rule || own.rule < taker.verdict.rule);
  if (comes_first && !Acts(own.rule->action)) return false;
  // A materialized view stores rows that cannot be computed again once the table is dropped. So it
  // is taken along only by a rule that lists its kind.
  if (const Rule* rule = taker.verdict.rule) {
    return !KeepIfRuleMayNotTake(view, *rule) &&
           (view.kind == Kind::kView || std::ranges::count(rule->kinds, view.kind) > 0);
  }
  // A configured caller's rights were checked for the table's schema only.
  return view.kind == Kind::kView && view.owner == taker.table.owner &&
         (taker.verdict.lease->caller.empty() || view.schema == taker.table.schema);
}

}  // namespace tablegc
