#include "service/core/collect/attempt.h"

#include <algorithm>
#include <functional>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "common/chunks.h"
#include "fmt/format.h"
#include "service/core/collect/bookkeeping.h"
#include "service/core/collect/confirm.h"
#include "service/core/collect/removal.h"
#include "service/core/plan/budget.h"
#include "service/core/plan/drop_order.h"
#include "service/core/plan/stall.h"
#include "service/core/survey/explain.h"
#include "service/core/survey/observation.h"
#include "service/core/survey/references.h"
#include "service/core/survey/registry.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

class Attempter {
 public:
  // `final_registry_check` says which of the registries' queries are run again after the batch has
  // removed its tables.
  Attempter(ManagedDatabase& database, const Plan& plan, const Batch& batch, const Run& run,
            Thoroughness final_registry_check)
      : database_(database),
        clock_(database.context().clock),
        policy_(PolicyInForce(database, plan)),
        plan_(plan),
        batch_(batch),
        run_(run),
        final_registry_check_(final_registry_check),
        opens_(plan.groups.all[batch.groups.front()].opens),
        tables_(TablesOf(batch, plan)),
        subjects_(SubjectsOf(batch, plan)),
        live_(plan.groups.live_sets[batch.live_set]),
        brief_(BriefWait(policy_->limits, plan.server)) {}

  Outcome Execute(Handover handover) && {
    const absl::Status status = Transact(handover);
    if (status.ok()) return std::move(outcome_);
    if (outcome_.objections.empty() && outcome_.ending != Ending::kUnwanted)
      outcome_.error = status;
    if (outcome_.ending == Ending::kCommitted) outcome_.ending = EndingOf(status);
    return std::move(outcome_);
  }

 private:
  // The stored configurations are read again only if they have changed since the plan was made.
  Survey EmptySurvey() const {
    const bool same_policy = policy_ == plan_.survey.policy;
    return {.policy = policy_,
            .configurations = same_policy ? plan_.survey.configurations : nullptr};
  }

  // Classifies the failure of a transaction that the server, or a lost connection, has ended.
  Ending EndingOf(const absl::Status& error) {
    // While the users of a live table wait, the server ends our session if it is idle for too long.
    // That cannot happen in the first third of the stall allowance, so a connection that is lost so
    // early has another cause.
    const bool cut_off = absl::IsUnavailable(error) && !IsDiskFull(error) && !committing_ &&
                         deadline_ - clock_.Now() < StallAllowance(policy_->limits) * 2 / 3;
    if (absl::IsUnavailable(error) && !cut_off) return Ending::kInDoubt;
    if (absl::IsResourceExhausted(error)) return Ending::kLockTableFull;
    const absl::Status diagnosed = database_.Transact(
        TransactionMode::kRead, [this](Transaction& transaction) { return Diagnose(transaction); });
    if (!diagnosed.ok()) {  // Without a diagnosis no table is to blame.
      outcome_.error = absl::UnavailableError(diagnosed.message());
      return Ending::kInDoubt;
    }
    if (!outcome_.objections.empty()) return Ending::kObjected;
    if (outcome_.busy_live_table != 0) return Ending::kLiveTableBusy;
    if (cut_off || (absl::IsDeadlineExceeded(error) && !live_.empty()))
      return Ending::kStalledTooLong;
    return absl::IsAborted(error) ? Ending::kLockNotFree : Ending::kFailed;
  }

  // Returns an error that rolls the batch back, for a cause that the batch's own checks have found.
  absl::Status GiveUp(Ending ending, const std::string& why) {
    outcome_.ending = ending;
    return absl::AbortedError(why);
  }

  absl::Status TakeTurn(Transaction& transaction, Handover handover) {
    const absl::Status status = transaction.TakeTurn(Turn::kBatch);
    if (absl::IsAborted(status)) return GiveUp(Ending::kNoTurn, "another batch has the turn");
    RETURN_IF_ERROR(status);
    ASSIGN_OR_RETURN(const ControlState control, transaction.store().ReadControlState());
    if (!control.paused && handover.still_wanted()) return absl::OkStatus();
    return GiveUp(Ending::kUnwanted, "the run was paused or stopped");
  }

  // The comments give the numbers of the steps in attempt.h.
  absl::Status Transact(Handover handover) {
    ASSIGN_OR_RETURN(const std::unique_ptr<Transaction> transaction,
                     database_.Begin(TransactionMode::kWrite));
    RETURN_IF_ERROR(TakeTurn(*transaction, handover));  // 1
    const absl::Time started = clock_.Now();
    Survey fresh = EmptySurvey();
    Inspection inspection;
    RETURN_IF_ERROR(ReadBeforeLocking(*transaction, fresh, inspection));
    RETURN_IF_ERROR(Lock(*transaction));  // 2

    RETURN_IF_ERROR(SetTimeouts(*transaction, brief_));
    ASSIGN_OR_RETURN(const std::vector<Oid> schemas, FindSchemas(*transaction));
    if (!opens_) RETURN_IF_ERROR(CheckUnderLock(*transaction, fresh, inspection));  // 3
    ASSIGN_OR_RETURN(const std::vector<MarkedTable> moved,
                     Remove(*transaction, fresh, inspection.ties));  // 4
    handover.finishing();

    RETURN_IF_ERROR(SetTimeouts(*transaction, live_.empty() ? absl::Seconds(1) : brief_));
    RETURN_IF_ERROR(WriteLedger(transaction->store(), plan_, batch_, run_, fresh));  // 5
    RETURN_IF_ERROR(WriteBaselines(transaction->store(), fresh, moved));
    RETURN_IF_ERROR(CheckInGate(*transaction, fresh, inspection, schemas));  // 6
    RETURN_IF_ERROR(FinishInGate(*transaction, fresh, inspection, moved));   // 7

    const absl::Time committing = clock_.Now();
    committing_ = true;
    RETURN_IF_ERROR(transaction->Commit());
    outcome_.timing = {committing - started, clock_.Now() - committing};
    return absl::OkStatus();
  }

  // Reads the facts that no table lock would protect anyway. Reading them before the locks are
  // taken means that nobody has to wait for these queries.
  absl::Status ReadBeforeLocking(Transaction& transaction, Survey& fresh, Inspection& inspection) {
    RETURN_IF_ERROR(FindNames(transaction.catalog()));
    RETURN_IF_ERROR(ReadMentions(transaction.catalog(), fresh));
    RETURN_IF_ERROR(FindUnseenStandbys(transaction, fresh));
    if (opens_) return CheckChain(transaction, fresh, inspection);
    if (live_.empty()) return absl::OkStatus();
    return SurveyMore(transaction, fresh, SchemasAmong(WitnessesOf(batch_, plan_)));
  }

  // `schemas` is what FindSchemas() returned before the tables were removed.
  absl::Status CheckInGate(Transaction& transaction, Survey& fresh, const Inspection& inspection,
                           const std::vector<Oid>& schemas) {
    RETURN_IF_ERROR(transaction.EnterGate(GateSide::kBatch));
    RETURN_IF_ERROR(StopLeasesInSql(transaction, fresh));
    RETURN_IF_ERROR(Rejudge(transaction.store(), fresh));
    RETURN_IF_ERROR(Check(fresh, inspection));
    ASSIGN_OR_RETURN(outcome_.objections, ConfirmChainsNotHeld(transaction.store(), batch_, plan_));
    RETURN_IF_ERROR(GiveUpIfObjected());
    // The server may resolve a name from its cache, and so hit the planned table even though its
    // schema has meanwhile been given a name that we do not manage.
    ASSIGN_OR_RETURN(const std::vector<Oid> schemas_now, FindSchemas(transaction));
    return schemas_now == schemas ? absl::OkStatus() : SchemaRenamed();
  }

  absl::Status FinishInGate(Transaction& transaction, Survey& fresh, const Inspection& inspection,
                            std::span<const MarkedTable> moved) {
    RETURN_IF_ERROR(WriteMarks(transaction.store(), plan_, batch_, run_.id, fresh, moved));
    RETURN_IF_ERROR(RemoveSchemas(transaction, fresh, moved));
    RETURN_IF_ERROR(AskRegistriesAgain(transaction, fresh, inspection));
    RETURN_IF_ERROR(NotifyRegistries(transaction, fresh));
    // A pg_dump that has already listed these tables would fail when it tries to lock them.
    ASSIGN_OR_RETURN(const int dump, transaction.catalog().DumpPid());
    return dump == 0 ? absl::OkStatus() : GiveUp(Ending::kPutOff, "pg_dump has started");
  }

  absl::Status SetTimeouts(Transaction& transaction, absl::Duration lock_wait) const {
    const absl::Duration left = deadline_ - clock_.Now();
    if (left <= absl::ZeroDuration()) return absl::DeadlineExceededError("max_stall has run out");
    transaction.SetBounds({.lock_wait = lock_wait,
                           .idle = live_.empty() ? kIdleWithoutLiveTables : kIdleWithLiveTables,
                           .total = left});
    return absl::OkStatus();
  }

  // Finds the present name of each table, and sorts the tables by whether LOCK can take them. An
  // earlier step may have moved the tables of a chain since the plan was made.
  absl::Status FindNames(Catalog& catalog) {
    absl::flat_hash_map<Oid, TableName> present;
    const auto in_chain = [this](int group) { return plan_.groups.all[group].chain != 0; };
    if (!Moves(batch_.step) && std::ranges::any_of(batch_.groups, in_chain)) {
      ASSIGN_OR_RETURN(std::vector<Table> tables, catalog.Tables(tables_, {}));
      for (Table& table : tables) present[table.id.oid] = std::move(table.name);
    }
    for (Oid oid : tables_) {
      const auto found = present.find(oid);
      const Entry& planned = *plan_.survey.Find(oid);
      names_.push_back(found == present.end() ? planned.table.name : found->second);
      const bool needs_no_lock =
          Moves(batch_.step) && !HandlingOf(plan_.survey, planned).locked_to_leave;
      if (needs_no_lock || planned.table.kind == Kind::kOther) continue;
      if (TraitsOf(planned.table.kind).lockable) {
        lockable_.push_back(names_.back());
      } else {
        unlockable_.push_back(oid);
      }
    }
    return absl::OkStatus();
  }

  // Checks every table of the chain that this batch opens. Anything that would prevent the removal
  // of the last table then stops the chain before its first table is removed.
  absl::Status CheckChain(Transaction& transaction, Survey& fresh, Inspection& inspection) {
    ASSIGN_OR_RETURN(inspection, Resurvey(transaction, Depth::kDependents, fresh));
    RETURN_IF_ERROR(Check(fresh, inspection));
    ASSIGN_OR_RETURN(const std::vector<Blocker> blockers,
                     transaction.catalog().Blockers(subjects_));
    for (const Blocker& blocker : blockers) {
      // Autovacuum gives way, and a short transaction will have ended before the chain reaches the
      // table that it has locked.
      if (blocker.autovacuum || blocker.age < policy_->limits.max_stall) continue;
      outcome_.objections = {MakeObjection(plan_, blocker)};
      break;
    }
    return GiveUpIfObjected();
  }

  DropTurn DropTurnOf(Oid oid) const {
    return HandlingOf(plan_.survey, *plan_.survey.Find(oid)).drop_turn;
  }

  absl::Status CheckUnderLock(Transaction& transaction, Survey& fresh, Inspection& inspection) {
    // A plain drop inspects only the dependents that RESTRICT ignores, since RESTRICT itself
    // refuses for the others. A move has no such guard, so it inspects all dependents. So does a
    // drop of mixed kinds of object, where the dependencies decide the order of the statements.
    const bool plain = !Moves(batch_.step) && std::ranges::all_of(tables_, [this](Oid oid) {
      return DropTurnOf(oid) == DropTurn::kAsPlanned;
    });
    const Depth depth = plain ? Depth::kIgnoredByRestrict : Depth::kDependents;
    ASSIGN_OR_RETURN(inspection, Resurvey(transaction, depth, fresh));
    RETURN_IF_ERROR(Check(fresh, inspection));
    for (size_t i = 0; i < tables_.size(); ++i) {
      if (fresh.Find(tables_[i])->table.name != names_[i]) return SchemaRenamed();
    }
    return absl::OkStatus();
  }

  absl::Status Lock(Transaction& transaction) {
    if (batch_.patient) {
      RETURN_IF_ERROR(SetTimeouts(transaction, PatientWait(plan_.server)));
      RETURN_IF_ERROR(transaction.Lock(lockable_, LockMode::kAgainstVacuum));
    }
    if (!live_.empty()) {
      // Queueing behind a long transaction would stall the application for nothing.
      RETURN_IF_ERROR(FindBusy(transaction.catalog(), policy_->limits.max_stall,
                               [](const LiveTable& table) { return !table.untouched; }));
      if (outcome_.busy_live_table != 0)
        return GiveUp(Ending::kLiveTableBusy, outcome_.busy_because);
      deadline_ = clock_.Now() + StallAllowance(policy_->limits);
    }
    RETURN_IF_ERROR(LockLiveTables(transaction));
    RETURN_IF_ERROR(SetTimeouts(transaction, brief_));
    RETURN_IF_ERROR(transaction.Lock(lockable_, LockMode::kExclusiveNoWait));
    // LOCK on a view would also lock the live tables that the view reads. So the DROP or the move
    // itself locks the view. That statement must not queue behind a reader, so we give up now if
    // anyone has the view locked.
    std::vector<Oid> relations;
    std::ranges::copy_if(unlockable_, std::back_inserter(relations), IsRelation);
    return GiveUpIfLocked(transaction.catalog(), relations);
  }

  // Locks the live tables one by one, so that a failure shows which table is busy. Once a busy
  // table is known, we lock it first and the others in the same statement. Between two statements,
  // the application would lock the next table and then queue behind us for the first.
  absl::Status LockLiveTables(Transaction& transaction) {
    // The live tables that LOCK can take. DROP locks the others, under the same timeouts.
    std::vector<LiveTable> tables;
    std::ranges::copy_if(live_, std::back_inserter(tables), &LiveTable::lockable);
    const auto busy = std::ranges::find(tables, batch_.lock_first, &LiveTable::oid);
    const size_t at_once = busy == tables.end() ? 1 : tables.size();
    std::ranges::rotate(tables, busy);
    for (const std::span<const LiveTable> some : Chunks<LiveTable>(tables, at_once)) {
      std::vector<TableName> names;
      std::ranges::transform(some, std::back_inserter(names), &LiveTable::name);
      suspect_ = some.back().oid;
      RETURN_IF_ERROR(SetTimeouts(transaction, brief_));
      RETURN_IF_ERROR(transaction.Lock(names, LockMode::kExclusive));
    }
    suspect_ = 0;
    return absl::OkStatus();
  }

  // Gives up if another session has locked any of the objects. A lock of autovacuum does not count
  // here: the statement that meets that lock fails, and the batch is then retried with a wait that
  // is long enough for autovacuum to give way.
  absl::Status GiveUpIfLocked(Catalog& catalog, Oids objects) {
    if (objects.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::vector<Blocker> blockers, catalog.Blockers(objects));
    for (const Blocker& blocker : blockers) {
      if (!blocker.autovacuum) outcome_.objections.push_back(MakeObjection(plan_, blocker));
    }
    return GiveUpIfObjected();
  }

  // Prevents anyone from leasing the batch's objects in SQL until the batch ends. For a table that
  // the batch has locked, the table's lock does this already.
  absl::Status StopLeasesInSql(Transaction& transaction, const Survey& fresh) const {
    if (!unlockable_.empty()) RETURN_IF_ERROR(transaction.ShutOutLeases(unlockable_));
    if (!opens_ && lockable_.size() == tables_.size()) return absl::OkStatus();
    return transaction.store().LockMarks(LeasedAmong(fresh, subjects_));
  }

  // Asks the registries again if the batch decides on objects that were not locked when it first
  // asked: schemas, views, and the tables in the later steps of a chain.
  absl::Status AskRegistriesAgain(Transaction& transaction, Survey& fresh,
                                  const Inspection& inspection) {
    if (!fresh.asked_registries() || (!opens_ && unlockable_.empty())) return absl::OkStatus();
    RETURN_IF_ERROR(ConsultRegistries(transaction, fresh, final_registry_check_));
    const absl::Status status = Check(fresh, inspection);
    outcome_.registry_changed = !status.ok();
    return status;
  }

  // Runs each rule's `on_collect`. The rows that this SQL locks stay locked until the commit, and
  // the application may wait for them, so max_stall applies from here on.
  absl::Status NotifyRegistries(Transaction& transaction, const Survey& fresh) {
    for (const auto& [rule, names] : NamesTakenAway(fresh, subjects_)) {
      deadline_ = std::min(deadline_, clock_.Now() + StallAllowance(policy_->limits));
      RETURN_IF_ERROR(SetTimeouts(transaction, brief_));
      const absl::Status status = transaction.registry().Notify(rule->on_collect, names);
      if (status.ok()) continue;
      return {status.code(),
              fmt::format("on_collect of {} failed: {}", rule->title(), Message(status))};
    }
    return absl::OkStatus();
  }

  // Drops or renames the batch's whole schemas. This is the batch's last DDL, because from here on
  // the batch can block a session that creates an object in one of those schemas.
  absl::Status RemoveSchemas(Transaction& transaction, const Survey& fresh,
                             std::span<const MarkedTable> moved) {
    std::vector<Schema> schemas;
    std::vector<Oid> oids;
    for (Oid oid : tables_) {
      if (DropTurnOf(oid) != DropTurn::kLast) continue;
      schemas.push_back({oid, fresh.Find(oid)->table.name.schema});
      oids.push_back(oid);
    }
    if (schemas.empty() || batch_.step == Step::kBeginDrop) return absl::OkStatus();
    RETURN_IF_ERROR(SetTimeouts(transaction, brief_));
    if (batch_.step == Step::kDrop) return DropSchemas(transaction, schemas);
    RETURN_IF_ERROR(RenameSchemas(transaction, fresh, moved));
    // No lock has prevented other sessions from creating or dropping a member since the schemas
    // were checked.
    ASSIGN_OR_RETURN(std::vector<Oid> contents, ListContents(transaction.catalog(), subjects_));
    std::ranges::sort(contents);
    if (contents != contents_)
      return absl::AbortedError(
          "a schema's contents changed under the batch, so it was rolled back");
    // A transaction that is already working in a schema would continue after the rename, and could
    // commit rows afterwards.
    return GiveUpIfLocked(transaction.catalog(), oids);
  }

  absl::StatusOr<Inspection> Resurvey(Transaction& transaction, Depth depth, Survey& fresh) {
    std::vector<Oid> witnesses = WitnessesOf(batch_, plan_);
    ASSIGN_OR_RETURN(contents_, ListContents(transaction.catalog(), subjects_));
    std::ranges::sort(contents_);
    witnesses.insert(witnesses.end(), contents_.begin(), contents_.end());
    RETURN_IF_ERROR(SurveyMore(transaction, fresh, witnesses, {.usage = Moves(batch_.step)}));
    CarryOverBudgets(plan_.survey, fresh);
    RETURN_IF_ERROR(ConsultRegistries(transaction, fresh, Thoroughness::kQueries));
    ASSIGN_OR_RETURN(Inspection inspection, transaction.catalog().Inspect(subjects_, depth));
    RETURN_IF_ERROR(AddReferenceTies(transaction.catalog(), fresh, subjects_, inspection.ties));
    RETURN_IF_ERROR(SurveyDependents(transaction, fresh, inspection.ties));
    CompleteTies(fresh, inspection.ties);
    return inspection;
  }

  absl::StatusOr<std::vector<Oid>> FindSchemas(Transaction& transaction) const {
    std::set<TableName> names;
    for (const TableName& name : names_) names.insert({name.schema});
    return transaction.catalog().Find(Lookup::kObject, std::vector(names.begin(), names.end()));
  }

  absl::Status Check(Survey& fresh, const Inspection& inspection) {
    outcome_.objections = Confirm(batch_, plan_, fresh, inspection.ties);
    return GiveUpIfObjected();
  }

  absl::Status GiveUpIfObjected() {
    if (outcome_.objections.empty()) return absl::OkStatus();
    return GiveUp(Ending::kObjected, outcome_.objections.front().advice.cause);
  }

  absl::StatusOr<std::vector<MarkedTable>> Remove(Transaction& transaction, const Survey& fresh,
                                                  std::span<const Tie> ties) {
    // An autovacuum of a table's TOAST table blocks only these statements, and not the earlier
    // LOCK. So a patient batch has to wait here too.
    const absl::Duration lock_wait =
        batch_.patient && live_.empty() ? PatientWait(plan_.server) : brief_;
    const auto checkpoint = [&] { return SetTimeouts(transaction, lock_wait); };
    switch (batch_.step) {
      case Step::kQuarantine:
      case Step::kMoveAside:
        return MoveToQuarantine(transaction, fresh, tables_, ties, run_.id, checkpoint);
      case Step::kBeginDrop:
        return std::vector<MarkedTable>();
      case Step::kDrop:
        break;
    }
    std::vector<const Group*> groups;
    groups.reserve(batch_.groups.size());
    for (int index : batch_.groups) groups.push_back(&plan_.groups.all[index]);
    RETURN_IF_ERROR(DropGroups(transaction, fresh, groups, ties, checkpoint));
    return std::vector<MarkedTable>();
  }

  // Blames a live table for the batch's failure, if a transaction of at least this age has
  // locked it.
  absl::Status FindBusy(Catalog& catalog, absl::Duration age,
                        absl::FunctionRef<bool(const LiveTable&)> among) {
    std::vector<Oid> oids;
    for (const LiveTable& table : live_) {
      if (among(table)) oids.push_back(table.oid);
    }
    ASSIGN_OR_RETURN(const std::vector<Blocker> blockers, catalog.Blockers(oids));
    if (!blockers.empty() && blockers.front().age >= age) {
      Blame(blockers.front().table, HeldBy(blockers.front()));
    }
    return absl::OkStatus();
  }

  void Blame(Oid live_table, const std::string& how) {
    const auto table = std::find_if(live_.begin(), live_.end(),
                                    [&](const LiveTable& live) { return live.oid == live_table; });
    outcome_.busy_live_table = live_table;
    outcome_.busy_because = LocksLiveTable(table->name, how);
  }

  // Runs after the rollback, and looks for the tables that caused the failure.
  absl::Status Diagnose(Transaction& transaction) {
    Survey fresh = EmptySurvey();
    ASSIGN_OR_RETURN(const Inspection inspection, Resurvey(transaction, Depth::kDependents, fresh));
    outcome_.objections = Confirm(batch_, plan_, fresh, inspection.ties);
    if (!outcome_.objections.empty()) return absl::OkStatus();
    if (suspect_ != 0 && absl::IsNotFound(outcome_.error)) {
      Blame(suspect_, "has been renamed or dropped since the plan was made");
      return absl::OkStatus();
    }
    if (!absl::IsAborted(outcome_.error)) return absl::OkStatus();
    if (suspect_ == 0) RETURN_IF_ERROR(FindLocked(transaction.catalog()));
    if (!outcome_.objections.empty() || live_.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(
        FindBusy(transaction.catalog(), absl::ZeroDuration(), [this](const LiveTable& table) {
          return suspect_ == 0 ? !table.lockable && !table.untouched : table.oid == suspect_;
        }));
    if (outcome_.busy_live_table == 0 && suspect_ != 0) Blame(suspect_, "was in use");
    return absl::OkStatus();
  }

  absl::Status FindLocked(Catalog& catalog) {
    // Maps each due table that the batch locks to the batch's tables whose removal needs that lock.
    absl::flat_hash_map<Oid, std::vector<Oid>> needed_by;
    for (int index : batch_.groups) {
      const Group& group = plan_.groups.all[index];
      for (Oid oid : group.tables) needed_by[oid].push_back(oid);
      for (Oid oid : group.touched) needed_by[oid].push_back(group.tables.front());
    }
    std::vector<Oid> oids = tables_;
    for (Oid oid : batch_.touched) {
      if (needed_by.contains(oid)) oids.push_back(oid);
    }
    ASSIGN_OR_RETURN(const std::vector<Blocker> blockers, catalog.Blockers(oids));
    for (const Blocker& blocker : blockers) {
      for (Oid oid : needed_by[blocker.table]) {
        const std::string what = oid == blocker.table
                                     ? "it"
                                     : Display(plan_.survey.Find(blocker.table)->table.known_as()) +
                                           ", which its drop locks";
        Objection& objection = outcome_.objections.emplace_back(MakeObjection(
            plan_, oid, Reason::kLocked, Describe(blocker) + " holds a lock on " + what));
        objection.vacuum_yields = blocker.yields;
      }
    }
    return absl::OkStatus();
  }

  ManagedDatabase& database_;
  const Clock& clock_;
  // The policy in force, which may be newer than the plan's policy.
  const std::shared_ptr<const Policy> policy_;
  const Plan& plan_;
  const Batch& batch_;
  const Run& run_;
  const Thoroughness final_registry_check_;
  const bool opens_;
  const std::vector<Oid> tables_;
  const std::vector<Oid> subjects_;
  const std::vector<LiveTable>& live_;
  const absl::Duration brief_;

  std::vector<TableName> names_;  // The name that the batch expects each of `tables_` to have.
  std::vector<TableName> lockable_;
  // Objects in this batch that LOCK cannot take, such as views. Someone can still lease them in
  // SQL, so the batch shuts leases out separately.
  std::vector<Oid> unlockable_;
  // The sorted contents of the batch's whole schemas, as they were at the last check.
  std::vector<Oid> contents_;
  absl::Time deadline_ = absl::InfiniteFuture();
  Oid suspect_ = 0;  // The live table that we were locking.

  bool committing_ = false;
  Outcome outcome_;
};

}  // namespace

Outcome Attempt(ManagedDatabase& database, const Plan& plan, const Batch& batch, const Run& run,
                Handover handover) {
  Outcome outcome = Attempter(database, plan, batch, run, Thoroughness::kQueries).Execute(handover);
  if (!outcome.registry_changed) return outcome;
  // An `only_in` query that reads the catalog stops naming a schema as soon as the batch has
  // removed that schema. The rollback has undone the removal. So if a second attempt passes its
  // first check of the registries, it was the batch itself that changed the answer, and that
  // attempt need not run `only_in` again after the removal.
  return Attempter(database, plan, batch, run, Thoroughness::kOnlyUnlessIn)
      .Execute({handover.still_wanted, [] {}});
}

}  // namespace tablegc
