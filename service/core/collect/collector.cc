#include "service/core/collect/collector.h"

#include <algorithm>
#include <map>

#include "absl/cleanup/cleanup.h"
#include "common/log.h"
#include "common/remedy.h"
#include "common/text/units.h"
#include "service/core/collect/attempt.h"
#include "service/core/collect/bookkeeping.h"
#include "service/core/collect/confirm.h"
#include "service/core/collect/detaching.h"
#include "service/core/collect/emptied_schemas.h"
#include "service/core/collect/upkeep.h"
#include "service/core/plan/breaker.h"

namespace tablegc {
namespace {

constexpr absl::Duration kPollInterval = absl::Milliseconds(250);
constexpr absl::Duration kSaveInterval = absl::Seconds(1);

void LogRules(const ManagedDatabase& database, const Run& run, const Survey& survey) {
  std::map<const Rule*, int64_t> due;
  for (const Entry& entry : survey.entries) {
    if (entry.verdict.due() && entry.verdict.rule != nullptr) ++due[entry.verdict.rule];
  }
  for (const auto& [rule, count] : due) {
    Log(LogLevel::kInfo, {database.name(), run.id, rule->name, run.caller},
        "run {}: rule {} makes {} due", run.id, rule->name, text::Plural(count, "object"));
  }
}

std::string InParts(const Timing& timing) {
  return fmt::format("{} + {} + {}", text::FormatDuration(timing.checks),
                     text::FormatDuration(timing.work), text::FormatDuration(timing.commit));
}

// Stores the run, which gives it its id.
absl::Status PutOnRecord(ManagedDatabase& database, Run& run) {
  absl::Status status =
      database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) -> absl::Status {
        ASSIGN_OR_RETURN(run.id, transaction.store().CreateRun(run));
        return absl::OkStatus();
      });
  if (status.ok() || run.id == 0) return status;
  // The commit may have succeeded although its answer was lost. We must then go on with the run, or
  // a repeated request would find a stored run that nobody executes.
  const auto stored = database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
    return transaction.store().Runs({.id = run.id});
  });
  const bool committed =
      stored.ok() && !stored->empty() && stored->front().instance == run.instance;
  return committed ? absl::OkStatus() : status;
}

}  // namespace

Collector::Collector(ManagedDatabase& database, std::shared_ptr<const Plan> plan,
                     const RunRequest& request, Run run)
    : database_(database),
      clock_(database.context().clock),
      plan_(std::move(plan)),
      request_(request),
      run_identity_(run),
      row_check_(database, *plan_, [this] { return !IsWanted(); }),
      progress_(*plan_, std::move(run), database.observer()),
      saved_at_(run_identity_.started) {}

absl::StatusOr<std::unique_ptr<Collector>> Collector::Start(ManagedDatabase& database,
                                                            std::shared_ptr<const Plan> plan,
                                                            const RunRequest& request) {
  RETURN_IF_ERROR(PolicyInForce(database, *plan)->may_run);
  const std::string breaker =
      request.approve ? "" : WhyApprovalIsNeeded(*plan, database.policy()->limits);
  std::unique_ptr<Collector> collector(new Collector(database, std::move(plan), request,
                                                     {.request_id = request.request_id,
                                                      .caller = request.caller,
                                                      .instance = database.context().instance,
                                                      .started = database.reporter().BeginRun(),
                                                      .approved = request.approve}));
  Run& run = collector->progress_.run();
  absl::Status tripped =
      WithRemedy(Refused("the breaker tripped: {}", breaker), {RemedyKind::kApprove});
  if (!breaker.empty()) {
    // The failed run is stored, so that operators see when a scheduled run trips the breaker. Its
    // request id is left out, so that the same request can be made again.
    run.request_id.clear();
    collector->Stop(RunState::kFailed, InWords(AdviceIn(tripped)));
  }
  if (absl::Status recorded = PutOnRecord(database, run); !recorded.ok()) {
    database.reporter().EndRun();
    return recorded;
  }
  collector->run_identity_.id = run.id;
  database.observer().RunStarted(collector->plan_->whole_tally());
  if (!breaker.empty()) {
    RETURN_IF_ERROR(collector->Finish());
    return tripped;
  }
  Log(LogLevel::kInfo, {.database = database.name(), .run = run.id, .caller = run.caller},
      "run {} started by {}: {} due", run.id, run.caller, text::Plural(run.planned, "table"));
  LogRules(database, run, collector->plan_->survey);
  if (const std::string problem = PolicyInForce(database, *collector->plan_)->reload_problem;
      !problem.empty()) {
    Log(LogLevel::kWarning, {.database = database.name(), .run = run.id}, "run {}: {}", run.id,
        problem);
  }
  return collector;
}

// Each slot calls this on a thread of its own, and starts at most one batch in a call. Only one
// slot at a time, the leader, chooses a batch and runs it up to its handover. The other slots are
// committing earlier batches meanwhile, or wait. The mutex is released whenever SQL runs.
std::optional<absl::Time> Collector::Step(int slot, absl::FunctionRef<void()> on_handover) {
  if (!IsWanted()) return std::nullopt;
  const absl::Status resolved = ResolveDoubt(slot);
  std::unique_lock lock(mutex_);
  if (IsOver(clock_.Now())) return std::nullopt;
  if (resolved.ok()) {
    // With nothing left to start, reading the server's load would only open another connection.
    const Schedule& schedule = progress_.schedule();
    if (leader_ || !schedule.has_room() || schedule.pending().empty())
      return clock_.Now() + kPollInterval;
    leader_ = slot;
  }
  const absl::Cleanup stop_leading = [&] {
    if (leader_ == slot) leader_.reset();
  };
  lock.unlock();

  // Read the server's load, and decide whether a batch may start now.
  const absl::StatusOr<Reading> reading = resolved.ok() ? Read() : resolved;
  database_.UseReserveIfFull(reading.status());
  const std::shared_ptr<const Policy> policy = database_.policy();
  const Limits& limits = policy->limits;
  const CostModel model = database_.model().Get();

  lock.lock();
  const absl::Time now = clock_.Now();
  if (IsOver(now)) return std::nullopt;
  if (!reading.ok()) return Wait({Throttle::kUnavailable, Message(reading.status())}, limits, now);
  const Sizer sizer(model, limits, plan_->server, reading->server_load, progress_.caution());
  const Pace pace = pacer_.Decide(reading->server_load, reading->control, *policy, now);
  database_.observer().Paced(pace, sizer.lock_budget());
  // Tables may be written during a pause, so rows that were read before it are read again.
  if (pace.throttle == Throttle::kPaused) row_check_.ForgetAll();
  if (pace.throttle != Throttle::kNone) return Wait(pace, limits, now);
  if (const auto rested = RestForServer(sizer, reading->server_load.headroom.shortage, now))
    return rested;

  // Cut the next batch to the size that the model and the lock budget allow at this moment.
  const Allowance allowance = Left(limits);
  std::optional<Batch> batch = progress_.schedule().Take(sizer, now, allowance);
  if (!batch) return Idle(limits, allowance.tables, now);
  if (!without_turn_) progress_.run().message.clear();
  batch->lock_first = progress_.last_busy();
  tables_out_ += batch->counted;
  bytes_out_ += batch->freed_pages * kPageBytes;
  lock.unlock();

  // The batch calls this lambda once another slot may cut the next batch.
  const Outcome outcome = CheckOrAttempt(*batch, sizer.lock_budget(), [&] {
    lock.lock();
    leader_.reset();
    lock.unlock();
    on_handover();
  });
  database_.UseReserveIfFull(outcome.error);
  lock.lock();
  must_free_space_ |= IsDiskFull(outcome.error);
  return Conclude(slot, *std::move(batch), outcome, model);
}

bool Collector::IsWanted() {
  const std::lock_guard lock(mutex_);
  return !IsOver(clock_.Now());
}

Outcome Collector::CheckOrAttempt(const Batch& batch, int64_t lock_budget,
                                  absl::FunctionRef<void()> finishing) {
  if (std::optional<Outcome> not_yet = row_check_.Check(batch)) return *std::move(not_yet);
  const std::optional<LockGate::Pass> pass = database_.context().lock_gate.Enter(
      database_.name(), {batch.locks, lock_budget}, [this] { return IsWanted(); });
  if (!pass) return {.ending = Ending::kUnwanted};
  const auto wanted = [this] { return IsWanted(); };
  const BatchScope scope(database_, *plan_, batch, run_identity_);
  Outcome outcome = batch.detach_from == 0 ? Attempt(scope, {wanted, finishing})
                                           : DetachAndAttempt(scope, wanted);
  if (outcome.ending != Ending::kCommitted) row_check_.NoteRollback(batch, outcome.objections);
  return outcome;
}

absl::Time Collector::Conclude(int slot, Batch batch, const Outcome& outcome,
                               const CostModel& model) {
  const std::shared_ptr<const Policy> policy = database_.policy();
  batch.load.parallel = (batch.load.parallel + progress_.schedule().batches_out()) / 2;
  Report(batch, outcome, model);
  if (outcome.ending == Ending::kInDoubt) {
    in_doubt_.emplace(slot, Doubt{std::move(batch), outcome.error});
    return Wait({Throttle::kUnavailable, Message(outcome.error)}, policy->limits, clock_.Now());
  }
  TakeBack(batch, outcome);
  if (outcome.ending == Ending::kCommitted) {
    committed_at_ = clock_.Now();
    last_took_ = outcome.timing.total();
  }
  without_turn_ = outcome.ending == Ending::kNoTurn;
  if (without_turn_) {
    return Wait({Throttle::kLockTable, Message(outcome.error)}, policy->limits, clock_.Now());
  }
  waiting_since_ = absl::InfiniteFuture();
  return clock_.Now();
}

void Collector::TakeBack(const Batch& batch, const Outcome& outcome) {
  tables_out_ -= batch.counted;
  bytes_out_ -= batch.freed_pages * kPageBytes;
  progress_.Settle(batch, outcome, database_.policy()->limits, clock_.Now());
}

void Collector::Report(const Batch& batch, const Outcome& outcome, const CostModel& model) {
  const std::string tables = text::Plural(batch.load.footprint.tables, "table");
  if (outcome.ending == Ending::kPutOff && outcome.error.ok()) return;
  if (outcome.ending == Ending::kUnwanted || outcome.ending == Ending::kNoTurn) return;
  if (outcome.ending != Ending::kCommitted) {
    if (!outcome.error.ok()) database_.observer().Failed(outcome.error);
    Log(LogLevel::kDebug, {.database = database_.name(), .run = run_identity_.id},
        "a batch of {} rolled back: {}", tables,
        outcome.ending == Ending::kObjected ? outcome.objections.front().advice.cause
                                            : Message(outcome.error));
    return;
  }
  const Timing predicted = model.Predict(batch.load);
  database_.observer().Committed(batch.load, predicted, outcome.timing);
  // The model learns nothing from a batch that waited for autovacuum, checked a whole chain or
  // detached concurrently, since it predicts none of these costs.
  if (!batch.patient && batch.detach_from == 0 && !plan_->groups.all[batch.groups.front()].opens) {
    database_.model().Change(
        [&](CostModel& learner) { learner.Learn({batch.load, outcome.timing}); });
  }
  Log(LogLevel::kDebug, {.database = database_.name(), .run = run_identity_.id},
      "a batch of {} ({}) took {}, predicted {}", tables, Name(batch.limit),
      InParts(outcome.timing), InParts(predicted));
}

absl::StatusOr<Collector::Reading> Collector::Read() {
  return database_.Transact(
      TransactionMode::kWrite, [this](Transaction& transaction) -> absl::StatusOr<Reading> {
        Reading reading;
        ASSIGN_OR_RETURN(reading.server_load, transaction.catalog().ReadServerLoad());
        ASSIGN_OR_RETURN(reading.control, transaction.store().ReadControlState());
        if (reading.server_load.standby) transaction.HangUp();
        if (!reading.server_load.standby) RETURN_IF_ERROR(SaveIfDue(transaction.store()));
        return reading;
      });
}

absl::Status Collector::SaveIfDue(Store& store) {
  {
    const std::lock_guard lock(mutex_);
    if (clock_.Now() - saved_at_ < kSaveInterval) return absl::OkStatus();
    saved_at_ = clock_.Now();
  }
  Run run = Snapshot();
  run.listed.clear();
  RETURN_IF_ERROR(store.Write(record::SaveRun{run}));
  ASSIGN_OR_RETURN(const std::vector<Run> stored, store.Runs({.id = run.id}));
  if (!stored.empty() && stored.front().cancel_requested) {
    Stop(RunState::kCancelled, "it was cancelled through another instance");
  }
  return absl::OkStatus();
}

bool Collector::IsOver(absl::Time now) {
  if (progress_.schedule().done()) return true;
  if (database_.retired())
    StopLocked(RunState::kStopped, "its database is gone, or the configuration no longer names it");
  const absl::Duration limit = std::min(request_.max_time, database_.policy()->limits.stop_after);
  if (now - run_identity_.started >= limit) {
    StopLocked(RunState::kStopped, "it reached its time limit of " + text::SpellDuration(limit));
  }
  if (progress_.run().freed_bytes >= request_.stop_after_bytes) {
    StopLocked(RunState::kStopped, fmt::format("it has freed the {} that it was asked to",
                                               text::FormatBytes(request_.stop_after_bytes)));
  }
  return ending_.has_value();
}

Allowance Collector::Left(const Limits& limits) const {
  const Run& run = progress_.run();
  const int64_t max_tables =
      std::min(request_.max_tables, limits.stop_after_tables.value_or(request_.max_tables));
  return {.tables = max_tables - progress_.counted() - tables_out_,
          .bytes = request_.stop_after_bytes - run.freed_bytes - bytes_out_};
}

absl::Time Collector::Wait(const Pace& pace, const Limits& limits, absl::Time now) {
  Run& run = progress_.run();
  if (waiting_since_ > now) {
    waiting_since_ = now;
    Log(LogLevel::kInfo, {.database = database_.name(), .run = run.id}, "run {} waits: {}", run.id,
        pace.why);
  }
  run.message = "waiting: " + pace.why;
  // A pause suspends a run that is under way. A run that has not started a batch yet is stopped
  // instead, so that its caller does not have to wait.
  const bool unstarted = run.batches == 0 && progress_.schedule().batches_out() == 0;
  if (pace.throttle == Throttle::kWindow || (pace.throttle == Throttle::kPaused && unstarted)) {
    StopLocked(RunState::kStopped, pace.why);
    return now;
  }
  if (now - waiting_since_ >= limits.max_wait) {
    StopLocked(
        pace.throttle == Throttle::kUnavailable ? RunState::kFailed : RunState::kStopped,
        fmt::format("it waited {} (max_wait): {}", text::SpellDuration(limits.max_wait), pace.why));
    return now;
  }
  return now + kPollInterval;
}

// Returns when to call again if the run has to rest first. The server's load is read again each
// second, so a rest ends early if the load has fallen.
std::optional<absl::Time> Collector::RestForServer(const Sizer& sizer, Shortage shortage,
                                                   absl::Time now) {
  const absl::Duration rest = sizer.RestForServer(last_took_);
  if (must_free_space_ || now >= committed_at_ + rest) return std::nullopt;
  progress_.run().message = fmt::format("resting for {} between batches: {}",
                                        text::FormatDuration(rest), DescribeShortage(shortage));
  return std::min(committed_at_ + rest, now + kSaveInterval);
}

// Called when the schedule offers no batch. Stops the run if its limit on tables is the cause, and
// returns when to try again.
absl::Time Collector::Idle(const Limits& limits, int64_t allowance, absl::Time now) {
  Schedule& schedule = progress_.schedule();
  if (schedule.batches_out() > 0) return std::min(schedule.NextChange(now), now + kPollInterval);
  const absl::Time next = schedule.NextChange(now);
  if (allowance > 0 && next != absl::InfiniteFuture()) {
    if (next - now > RestBetweenBatches(limits))
      progress_.run().message = progress_.last_obstacle();
    return std::min(next, now + kPollInterval);
  }
  for (int index : schedule.pending()) {
    const Group& group = plan_->groups.all[index];
    if (std::max<int64_t>(group.counted(), 1) <= allowance) continue;
    std::string why = "it reached its limit on the number of tables";
    if (allowance > 0) {
      why += fmt::format(
          ": {0} is one of {1} tables that must be removed together, so the limit must be at least "
          "{1}",
          Display(plan_->survey.Find(group.tables.front())->table.known_as()),
          text::FormatCount(group.counted()));
    }
    StopLocked(RunState::kStopped, why);
    return now;
  }
  const Pace pace = {Throttle::kLockTable, "other sessions are filling the lock table"};
  database_.observer().Paced(pace, 0);
  return Wait(pace, limits, now);
}

void Collector::Stop(RunState state, const std::string& why) {
  const std::lock_guard lock(mutex_);
  StopLocked(state, why);
}

void Collector::StopLocked(RunState state, const std::string& why) {
  if (!ending_) ending_.emplace(state, why);
}

Run Collector::Snapshot() const {
  const std::lock_guard lock(mutex_);
  Run run = progress_.run();
  if (!run.ended()) run.actual = clock_.Now() - run.started;
  return run;
}

absl::Status Collector::ResolveDoubt(int slot) {
  std::unique_lock lock(mutex_);
  const auto doubt = in_doubt_.find(slot);
  if (doubt == in_doubt_.end()) return absl::OkStatus();
  const std::vector<Oid> tables = TablesOf(doubt->second.batch, *plan_);
  // If a step writes no row to the ledger, we cannot tell whether it committed. Such a step is safe
  // to repeat.
  const Event event = EventOf(doubt->second.batch.step).value_or(Event::kNone);
  lock.unlock();
  ASSIGN_OR_RETURN(
      const std::vector<Oid> collected,
      database_.Transact(TransactionMode::kWrite,
                         [&](Transaction& transaction) -> absl::StatusOr<std::vector<Oid>> {
                           ASSIGN_OR_RETURN(const ServerLoad server_load,
                                            transaction.catalog().ReadServerLoad());
                           if (server_load.standby)
                             return absl::UnavailableError("the server is a standby");
                           // The lost session keeps the turn until it has committed or rolled back.
                           // So once we have the turn, the ledger shows the outcome.
                           RETURN_IF_ERROR(transaction.TakeTurn(Turn::kBatch));
                           return transaction.store().CollectedBy(run_identity_.id, event, tables);
                         }));
  lock.lock();
  TakeBack(doubt->second.batch,
           {collected.empty() ? Ending::kInDoubt : Ending::kCommitted, doubt->second.error});
  if (!collected.empty()) waiting_since_ = absl::InfiniteFuture();
  in_doubt_.erase(doubt);
  return absl::OkStatus();
}

absl::Status Collector::Finish() {
  absl::Status resolved;
  for (int slot = 0; slot < slots(); ++slot) resolved.Update(ResolveDoubt(slot));
  const std::optional<std::string> left_detached =
      resolved.ok() ? DoChores(database_) : std::nullopt;
  DropEmptiedSchemas(database_, run_identity_, progress_.vacated());
  Run run = Snapshot();
  {
    const std::lock_guard lock(mutex_);
    // Rows are missing from a live table, which matters more than any other way the run has ended.
    if (left_detached) ending_.emplace(RunState::kFailed, *left_detached);
    if (const std::optional<std::string> failure = progress_.Failure()) {
      StopLocked(RunState::kFailed, "nothing could be collected. " + *failure);
    }
    StopLocked(RunState::kSucceeded, "");
    std::tie(run.state, run.message) = *ending_;
  }
  // Watchers learn that the run has ended only after the end is stored.
  absl::Status saved = database_.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
    // If a batch is still in doubt, our counts may be wrong, so we do not store them. This
    // process's next report closes the run with the counts from the ledger.
    RETURN_IF_ERROR(resolved);
    RETURN_IF_ERROR(transaction.store().Write(record::SaveRun{run}));
    return transaction.store().Write(record::SaveModel{database_.model().Get().ToStored()});
  });
  database_.reporter().EndRun();
  database_.observer().RunEnded(run);
  Log(run.state == RunState::kFailed ? LogLevel::kError : LogLevel::kInfo,
      {.database = database_.name(), .run = run.id, .caller = run.caller},
      "run {} {} after {}: {} dropped, {} quarantined, {} still due{}", run.id, Name(run.state),
      text::FormatDuration(run.actual), run.dropped, run.quarantined, run.remaining,
      run.message.empty() ? "" : "; " + run.message);
  const std::lock_guard lock(mutex_);
  progress_.run() = std::move(run);
  return saved;
}

}  // namespace tablegc
