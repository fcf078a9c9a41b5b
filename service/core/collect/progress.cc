#include "service/core/collect/progress.h"

#include <algorithm>

#include "common/chunks.h"
#include "common/status.h"
#include "service/core/collect/confirm.h"
#include "service/core/judge/judge.h"
#include "service/core/plan/overlap.h"
#include "service/core/survey/explain.h"

namespace tablegc {
namespace {

// Batches try for this long to lock a parent before its partitions are detached concurrently, which
// is far slower.
constexpr absl::Duration kBeforeDetaching = absl::Seconds(2);

bool IsListedWithItsRoot(const Entry& entry, const Survey& survey) {
  return !entry.leads_unit() && survey.Find(entry.root)->verdict.state == State::kBlocked;
}

Reason ReasonFor(const absl::Status& refusal, Step step) {
  if (absl::IsPermissionDenied(refusal)) return Reason::kNoPrivilege;
  // A foreign key to a partition's parent may refer to rows of the partition. Only the attempt to
  // detach the partition shows this, so such a failure of a move means a dependent object.
  if (Moves(step) && absl::IsFailedPrecondition(refusal)) return Reason::kDependent;
  return Reason::kServerError;
}

}  // namespace

std::optional<absl::Time> Progress::Backoff::Next(absl::Time now, absl::Duration patience) {
  since_ = std::min(since_, now);
  if (now - since_ >= patience) return std::nullopt;
  pause_ = std::min(pause_ * 2, absl::Seconds(1));
  return now + pause_;
}

Progress::Progress(const Plan& plan, Run run, Observer& observer)
    : plan_(plan), observer_(observer), run_(std::move(run)), schedule_(plan.groups) {
  run_.predicted = plan.forecast.predicted;
  run_.planned = plan.tables();
  run_.remaining = plan.tables() + plan.tally.Of(State::kBlocked).tables;
  for (const KindCounts& counts : {plan.groups.others_dropping, plan.groups.others_quarantining,
                                   plan.tally.OthersIn(State::kBlocked)}) {
    for (const auto& [kind, count] : counts) run_.others[Figure::kRemaining][kind] += count;
  }
  for (const Entry& entry : plan.survey.entries) {
    const Reason reason = entry.verdict.reason;
    if (entry.verdict.state != State::kBlocked || IsListedWithItsRoot(entry, plan.survey)) continue;
    if (run_.listed.size() < Run::kMaxListed || (reason == Reason::kNoPrivilege && !first_error_)) {
      List({entry.table.known_as(), reason, Advise(entry, plan.survey)});
    }
  }
}

void Progress::List(const SetAside& table) {
  if (run_.listed.size() < Run::kMaxListed) run_.listed.push_back(table);
  const bool error = table.reason == Reason::kNoPrivilege || table.reason == Reason::kServerError;
  if (error && !first_error_) first_error_ = InWords(table.advice);
}

std::optional<std::string> Progress::Failure() const {
  return counted_ == 0 ? first_error_ : std::nullopt;
}

void Progress::Collect(int index) {
  const Group& group = plan_.groups.all[index];
  schedule_.Finish(index);
  if (!IsFinal(group.step)) return;
  counted_ += group.counted();
  KindCounts others;
  for (Oid oid : group.tables) {
    const Entry& entry = *plan_.survey.Find(oid);
    if (entry.table.kind == Kind::kTable) {
      observer_.CollectedByRule(RuleNameOf(entry, *plan_.survey.policy), CostedAs(group.step),
                                entry.table.pages * kPageBytes);
    } else {
      ++others[entry.table.kind];
    }
  }
  for (const auto& [kind, count] : others) {
    run_.others[group.step == Step::kDrop ? Figure::kDropped : Figure::kQuarantined][kind] += count;
    run_.others[Figure::kRemaining][kind] -= count;
  }
  observer_.Collected(CostedAs(group.step), group.footprint, others);
  run_.remaining -= group.footprint.tables;
  if (group.step == Step::kQuarantine) run_.quarantined += group.footprint.tables;
  if (group.step != Step::kDrop) return;
  run_.dropped += group.footprint.tables;
  run_.freed_bytes += group.footprint.pages * kPageBytes;
  for (Oid oid : group.tables) {
    const auto& [table, verdict, root] = *plan_.survey.Find(oid);
    if (verdict.rule && verdict.rule->drop_empty_schemas)
      vacated_[table.known_as().schema] = verdict.rule;
  }
}

void Progress::GiveUp(int index, Reason reason) {
  schedule_.Finish(index);
  const Group& group = plan_.groups.all[index];
  if (!IsFinal(group.step)) return;
  for (Oid oid : group.tables) CountAsLeft(oid, reason);
}

void Progress::CountAsLeft(Oid oid, Reason reason) {
  const bool no_longer_due = !IsBlocking(reason);
  if (const Kind kind = plan_.survey.Find(oid)->table.kind; kind != Kind::kTable) {
    run_.others[Figure::kRemaining][kind] -= no_longer_due;
    return;
  }
  ++run_.set_aside;
  run_.remaining -= no_longer_due;
  observer_.SetAside(reason);
}

void Progress::SetAsideGroup(int index, std::span<const Objection> objections) {
  if (!schedule_.pending().contains(index)) return;  // Its chain has been given up already.
  const Group& group = plan_.groups.all[index];
  const Objection& first = objections.front();
  if (group.chain != 0) {
    // If another run has removed this table first, the rest of the chain can still be removed.
    GiveUp(index, first.reason);
    if (first.reason == Reason::kGone && !group.opens) return;
    const Entry& entry = *plan_.survey.Find(first.table);
    List({plan_.survey.Find(plan_.survey.UnitOf(entry).root())->table.known_as(), first.reason,
          first.advice});
    for (int other : std::vector(schedule_.pending().begin(), schedule_.pending().end())) {
      if (plan_.groups.all[other].chain == group.chain) GiveUp(other, first.reason);
    }
    return;
  }

  schedule_.Finish(index);
  absl::flat_hash_map<Oid, const Objection*> own;
  for (const Objection& objection : objections) own.emplace(objection.table, &objection);
  for (Oid oid : group.tables) {
    const Objection objection =
        own.contains(oid)
            ? *own[oid]
            : MakeObjection(
                  plan_, oid, Reason::kChanged,
                  "it can be removed only together with another table, and " + first.advice.cause);
    CountAsLeft(oid, objection.reason);
    const Entry& entry = *plan_.survey.Find(oid);
    if (entry.leads_unit()) {
      List({entry.table.known_as(), objection.reason, objection.advice});
    }
  }
}

void Progress::SetAsideGroup(int group, Reason reason, const std::string& obstacle) {
  std::vector<Objection> objections;
  for (Oid oid : plan_.groups.all[group].tables) {
    objections.push_back(MakeObjection(plan_, oid, reason, obstacle));
  }
  SetAsideGroup(group, objections);
}

void Progress::Settle(const Batch& batch, const Outcome& outcome, const Limits& limits,
                      absl::Time now) {
  schedule_.Return(batch);
  const std::vector<LiveTable>& live = plan_.groups.live_sets[batch.live_set];
  const bool timed = outcome.ending == Ending::kCommitted && outcome.error.ok();
  const absl::Duration rest =
      timed ? RestAfter(batch.load, outcome.timing, limits) : RestBetweenBatches(limits);
  for (const LiveTable& table : live) schedule_.Rest(table.oid, now + rest);

  switch (outcome.ending) {
    case Ending::kCommitted:
      ++run_.batches;
      for (int group : batch.groups) Collect(group);
      for (const LiveTable& table : live) live_backoff_.erase(table.oid);
      // Let batches grow slowly back to full size, since whatever made us shrink them may
      // have passed.
      caution_.locks = std::min(1.0, caution_.locks * 1.02);
      if (!live.empty()) caution_.stall = std::min(1.0, caution_.stall * 1.1);
      break;
    case Ending::kInDoubt:
      SuspectIfRepeated(batch.groups, outcome.error, now);
      break;
    case Ending::kUnwanted:
    case Ending::kPutOff:
    case Ending::kNoTurn:
      break;  // The pacer decides when it is tried again.
    case Ending::kObjected:
      SettleObjections(batch, outcome, limits, now);
      break;
    case Ending::kLiveTableBusy:
      last_busy_ = outcome.busy_live_table;
      StepBackFrom(batch, outcome, limits, now);
      break;
    case Ending::kLockTableFull:
      caution_.locks = std::max(caution_.locks / 2, 1.0 / 32);
      RetryInHalves(batch.groups, Reason::kServerError, "the server's lock table is full", limits,
                    now);
      break;
    case Ending::kStalledTooLong:
      caution_.stall = std::max(caution_.stall / 2, 1.0 / 1024);
      if (batch.groups.size() > 1) break;
      Retry(batch.groups, Reason::kLiveTableBusy,
            "removing it keeps " + Display(live.front().name) + " locked for longer than max_stall",
            limits, now);
      break;
    case Ending::kLockNotFree:
      // pg_locks does not show which table is at fault, as happens with an uncommitted GRANT.
      RetryInHalves(batch.groups, Reason::kLocked, Message(outcome.error), limits, now);
      break;
    case Ending::kFailed:
      NarrowDown(batch.groups, outcome.error, now);
      break;
  }
}

void Progress::SettleObjections(const Batch& batch, const Outcome& outcome, const Limits& limits,
                                absl::Time now) {
  absl::flat_hash_map<Oid, std::vector<Objection>> by_table;
  for (const Objection& objection : outcome.objections)
    by_table[objection.table].push_back(objection);

  std::vector<int> locked;
  absl::Time retry_at = now;
  for (int index : batch.groups) {
    const Group& group = plan_.groups.all[index];
    std::vector<Objection> objections;
    for (Oid oid : group.opens ? Oids(plan_.groups.chains[group.chain]) : Oids(group.tables)) {
      objections.insert(objections.end(), by_table[oid].begin(), by_table[oid].end());
    }
    if (objections.empty()) continue;

    const bool passing = objections.front().reason == Reason::kLocked;
    const auto next = passing ? group_backoff_[index].Next(now, limits.retry_for) : std::nullopt;
    const bool vacuum =
        std::all_of(objections.begin(), objections.end(),
                    [](const Objection& objection) { return objection.vacuum_yields; });
    if (vacuum && (next || !batch.patient)) {
      // A group that only autovacuum blocks gets one patient try, even if retry_for has run out.
      schedule_.Isolate({&index, 1}, next.value_or(now), /*patient=*/true);
    } else if (next) {
      locked.push_back(index);
      retry_at = std::max(retry_at, *next);
    } else {
      SetAsideGroup(index, objections);
      continue;
    }
    last_obstacle_ = objections.front().advice.cause;
  }
  schedule_.Isolate(locked, retry_at);
}

void Progress::StepBackFrom(const Batch& batch, const Outcome& outcome, const Limits& limits,
                            absl::Time now) {
  const Oid live_table = outcome.busy_live_table;
  if (outcome.cannot_detach) failed_detaches_[live_table] = outcome.busy_because;
  const auto failed = failed_detaches_.find(live_table);
  const Overlap overlap =
      ConsiderOverlap(plan_.server, plan_.groups.live_sets[batch.live_set], live_table);
  const std::string why =
      failed != failed_detaches_.end() ? failed->second : outcome.busy_because + overlap.advice;
  last_obstacle_ = "some tables are waiting. For each such table, " + why;
  Backoff& backoff = live_backoff_[live_table];
  if (const auto next = backoff.Next(now, limits.retry_for)) {
    // If every transaction that blocked the first try has ended, the table is busy because queries
    // on it overlap. Waiting would not help then.
    const absl::Duration lasted = backoff.Lasted(now);
    if (failed != failed_detaches_.end()) {
      schedule_.DetachConcurrently(live_table, false);
    } else if (overlap.may_detach && outcome.busy_for < lasted &&
               lasted >= std::min(kBeforeDetaching, limits.retry_for / 4)) {
      schedule_.DetachConcurrently(live_table, true);
      return;
    }
    schedule_.Rest(live_table, *next);
    return;
  }
  const std::vector<int> pending(schedule_.pending().begin(), schedule_.pending().end());
  for (int group : pending) {
    for (const LiveTable& table : plan_.groups.live_sets[plan_.groups.all[group].live_set]) {
      if (table.oid != live_table) continue;
      SetAsideGroup(group, Reason::kLiveTableBusy, why);
      break;
    }
  }
}

void Progress::Retry(std::span<const int> groups, Reason reason, const std::string& obstacle,
                     const Limits& limits, absl::Time now) {
  last_obstacle_ = obstacle;
  std::vector<int> again;
  absl::Time retry_at = now;
  for (int group : groups) {
    if (const auto next = group_backoff_[group].Next(now, limits.retry_for)) {
      again.push_back(group);
      retry_at = std::max(retry_at, *next);
    } else {
      SetAsideGroup(group, reason, obstacle);
    }
  }
  schedule_.Isolate(again, retry_at);
}

// Retries each half of the groups separately. A single table may be to blame, and repeated halving
// finds that table.
void Progress::RetryInHalves(std::span<const int> groups, Reason reason,
                             const std::string& obstacle, const Limits& limits, absl::Time now) {
  for (const std::span<const int> half : Chunks<int>(groups, (groups.size() + 1) / 2)) {
    // Keep the pauses short, or retry_for would run out before the halves are single tables.
    if (groups.size() > 1) {
      for (int group : half) group_backoff_[group].Hurry();
    }
    Retry(half, reason, obstacle, limits, now);
  }
}

// Counts a lost connection against each of the groups. The server has answered between any two
// attempts. So if it seems to go away whenever these tables are attempted, one of the tables is the
// cause: an event trigger can raise any error, or end the session.
void Progress::SuspectIfRepeated(std::span<const int> groups, const absl::Status& error,
                                 absl::Time now) {
  constexpr int kBeforeHalving = 2;
  constexpr int kBeforeSettingAside = 5;
  int most = 0;
  for (int group : groups) most = std::max(most, ++outages_[group]);
  if (most >= (groups.size() == 1 ? kBeforeSettingAside : kBeforeHalving))
    NarrowDown(groups, error, now);
}

void Progress::NarrowDown(std::span<const int> groups, const absl::Status& error, absl::Time now) {
  if (groups.size() == 1) {
    SetAsideGroup(groups.front(), ReasonFor(error, plan_.groups.all[groups.front()].step),
                  "the server said: " + Message(error));
    return;
  }
  schedule_.Isolate(groups.first(groups.size() / 2), now);
  schedule_.Isolate(groups.subspan(groups.size() / 2), now);
}

}  // namespace tablegc
