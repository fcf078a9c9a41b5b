#include "service/core/collect/attempt.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "fmt/format.h"
#include "service/core/collect/bookkeeping.h"
#include "service/core/collect/diagnosis.h"
#include "service/core/collect/removal.h"
#include "service/core/marks/quarantine.h"
#include "service/core/marks/signposts.h"
#include "service/core/plan/stall.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

constexpr char kDumpStarted[] = "pg_dump has started";
constexpr char kChangedMeanwhile[] = "it changed while its batch was getting ready";

class Attempter {
 public:
  // `final_registry_check` says which of the registries' queries are run again after the batch has
  // removed its tables.
  Attempter(const BatchScope& scope, Handover handover, Thoroughness final_registry_check)
      : scope_(scope),
        handover_(handover),
        final_registry_check_(final_registry_check),
        clock_(scope.database.context().clock),
        plan_(scope.plan),
        batch_(scope.batch),
        limits_(scope.policy->limits),
        stalls_(!scope.live.empty()),
        check_(scope) {}

  Outcome Execute() && {
    const absl::Status status = Transact();
    if (status.ok() || outcome_.ending != Ending::kCommitted) return std::move(outcome_);
    if (!check_.objections().empty()) {
      outcome_.ending = Ending::kObjected;
      outcome_.objections = check_.objections();
      return std::move(outcome_);
    }
    if (absl::IsAborted(status) && Message(status).find(kDumpStarted) != std::string::npos)
      return {.ending = Ending::kPutOff, .error = status};
    Outcome diagnosed = Diagnose(scope_, status);
    // The statement that follows COMMIT in the same string can time out although the batch has
    // committed. The diagnosis then objects to tables that we have removed, so the ledger decides.
    if (committing_ && absl::IsDeadlineExceeded(status) && diagnosed.ending == Ending::kObjected)
      return {.ending = Ending::kInDoubt, .error = status};
    return diagnosed;
  }

 private:
  // Returns an error that rolls the batch back with this outcome.
  absl::Status GiveUp(Outcome outcome) {
    outcome_ = std::move(outcome);
    return absl::AbortedError("the batch gives up");
  }

  // The comments give the numbers of the steps in attempt.h.
  absl::Status Transact() {
    ASSIGN_OR_RETURN(const std::unique_ptr<Transaction> owned,
                     scope_.database.Begin(TransactionMode::kWrite));
    Transaction& transaction = *owned;
    RETURN_IF_ERROR(
        UnlessNoTurn(transaction.TakePlaces(batch_.shares_budget ? Places::kOne : Places::kBoth)));
    RETURN_IF_ERROR(FindNames(transaction.catalog()));
    const bool staged = CanBeStaged();
    if (!staged) RETURN_IF_ERROR(TakeTurn(transaction));
    const absl::Time started = clock_.Now();
    RETURN_IF_ERROR(stalls_ ? CheckUnderSeals(transaction) : CheckUnderLocks(transaction));  // 1, 2
    RETURN_IF_ERROR(WriteLedger(transaction.store(), plan_, batch_, scope_.run, fresh()));
    if (Moves(batch_.step)) {
      ASSIGN_OR_RETURN(destinations_, CreateQuarantineSchemas(transaction, fresh(), scope_.tables));
    }

    const absl::Time ready = clock_.Now();
    if (staged) {
      RETURN_IF_ERROR(TakeTurn(transaction));  // 3
      handover_.finishing();
    }
    const absl::Time working = clock_.Now();
    if (staged) RETURN_IF_ERROR(check_.CheckUnprotectedAgain(transaction));
    RETURN_IF_ERROR(stalls_ ? BeginStall(transaction) : transaction.Gather(BoundsOfRemoval()));
    ASSIGN_OR_RETURN(const std::vector<MarkedTable> moved, Remove(transaction));  // 4
    RETURN_IF_ERROR(CheckInGate(transaction));                                    // 5
    if (!staged && !stalls_) handover_.finishing();
    RETURN_IF_ERROR(FinishInGate(transaction, moved));  // 6

    const absl::Time committing = clock_.Now();
    committing_ = true;
    RETURN_IF_ERROR(transaction.Commit());
    outcome_.timing = {committing - working, clock_.Now() - committing};
    if (stalls_) outcome_.timing = transaction.GatheredTiming().value_or(outcome_.timing);
    outcome_.timing.checks = ready - started;
    return absl::OkStatus();
  }

  const Survey& fresh() const { return check_.fresh(); }

  // Whether the batch's checks stay true while it waits for its turn. Under `keep_last` a verdict
  // rests on the newer tables of the family, which the batch does not lock.
  bool CanBeStaged() const {
    const auto rests_on_others = [this](Oid oid) {
      const Rule* rule = plan_.survey.Find(oid)->verdict.rule;
      return rule != nullptr && rule->keep_last > 0;
    };
    return batch_.shares_budget && !batch_.patient && !scope_.opens &&
           lockable_.size() == scope_.tables.size() &&
           std::ranges::none_of(scope_.tables, rests_on_others);
  }

  absl::Status UnlessNoTurn(const absl::Status& status) {
    if (!absl::IsAborted(status)) return status;
    return GiveUp(
        {.ending = Ending::kNoTurn, .error = absl::AbortedError("another batch has the turn")});
  }

  absl::Status TakeTurn(Transaction& transaction) {
    RETURN_IF_ERROR(UnlessNoTurn(transaction.TakeTurn(Turn::kBatch)));
    ASSIGN_OR_RETURN(const ControlState control, transaction.store().ReadControlState());
    if (!control.paused && handover_.still_wanted()) return absl::OkStatus();
    return GiveUp({.ending = Ending::kUnwanted});
  }

  // Finds the present name of each table, and sorts the tables by whether LOCK can take them. An
  // earlier step may have moved the tables of a chain since the plan was made.
  absl::Status FindNames(Catalog& catalog) {
    absl::flat_hash_map<Oid, TableName> present;
    const auto in_chain = [this](int group) { return plan_.groups.all[group].chain != 0; };
    if (!Moves(batch_.step) && std::ranges::any_of(batch_.groups, in_chain)) {
      ASSIGN_OR_RETURN(std::vector<Table> tables, catalog.Tables(scope_.tables, {}));
      for (Table& table : tables) present[table.id.oid] = std::move(table.name);
    }
    std::set<TableName> schemas;
    for (Oid oid : scope_.tables) {
      const auto found = present.find(oid);
      const Entry& planned = *plan_.survey.Find(oid);
      names_.push_back(found == present.end() ? planned.table.name : found->second);
      schemas.insert({names_.back().schema});
      const bool needs_no_lock =
          Moves(batch_.step) && !HandlingOf(plan_.survey, planned).locked_to_leave;
      if (needs_no_lock || planned.table.kind == Kind::kOther) continue;
      if (TraitsOf(planned.table.kind).lockable) {
        lockable_.push_back(names_.back());
      } else {
        unlockable_.push_back(oid);
      }
    }
    schema_names_.assign(schemas.begin(), schemas.end());
    return absl::OkStatus();
  }

  absl::Status CheckUnderLocks(Transaction& transaction) {
    RETURN_IF_ERROR(check_.ReadUnprotected(transaction));
    if (scope_.opens) RETURN_IF_ERROR(CheckChain(transaction));
    RETURN_IF_ERROR(WaitForAutovacuum(transaction));
    transaction.SetBounds(brief_);
    RETURN_IF_ERROR(transaction.Lock(lockable_, LockMode::kExclusiveNoWait));
    return CheckOwn(transaction);
  }

  absl::Status CheckUnderSeals(Transaction& transaction) {
    // Queueing behind a long transaction would stall the application for nothing.
    ASSIGN_OR_RETURN(std::optional<Outcome> busy,
                     FindBusyLiveTable(scope_, transaction.catalog(), limits_.max_stall,
                                       [](const LiveTable& table) { return !table.untouched; }));
    if (busy) return GiveUp(*std::move(busy));
    if (WaitsForOwnTables())
      RETURN_IF_ERROR(
          check_.CheckNotLocked(transaction.catalog(), scope_.tables, limits_.max_stall));
    RETURN_IF_ERROR(WaitForAutovacuum(transaction));
    ASSIGN_OR_RETURN(seals_, check_.TakeSeals(transaction));
    RETURN_IF_ERROR(check_.ReadUnprotected(transaction));
    if (scope_.opens) RETURN_IF_ERROR(CheckChain(transaction));
    RETURN_IF_ERROR(CheckOwn(transaction));
    return check_.CheckChainsNotHeld(transaction);
  }

  // The users of a live table also lock the batch's tables, to check foreign keys. Unless the batch
  // locks that live table first, a busy application would almost always be in the way of NOWAIT.
  bool WaitsForOwnTables() const { return !std::ranges::all_of(scope_.live, &LiveTable::lockable); }

  absl::Status WaitForAutovacuum(Transaction& transaction) const {
    if (!batch_.patient) return absl::OkStatus();
    transaction.SetBounds({.lock_wait = PatientWait(plan_.server), .idle = kIdleInBatch});
    return transaction.Lock(lockable_, LockMode::kAgainstVacuum);
  }

  // Checks every table of the chain that this batch opens. Anything that would prevent the removal
  // of the last table then stops the chain before its first table is removed.
  absl::Status CheckChain(Transaction& transaction) {
    RETURN_IF_ERROR(check_.CheckTables(transaction, Depth::kDependents));
    // A short transaction will have ended before the chain reaches the table that it has locked.
    return check_.CheckNotLocked(transaction.catalog(), scope_.subjects, limits_.max_stall);
  }

  absl::Status CheckOwn(Transaction& transaction) {
    Catalog& catalog = transaction.catalog();
    // LOCK on a view would also lock the live tables that the view reads. So the DROP or the move
    // itself locks the view. That statement must not queue behind a reader, so we give up now if
    // anyone has the view locked.
    std::vector<Oid> views;
    std::ranges::copy_if(unlockable_, std::back_inserter(views), IsRelation);
    RETURN_IF_ERROR(check_.CheckNotLocked(catalog, views));
    ASSIGN_OR_RETURN(schemas_, catalog.Find(Lookup::kObject, schema_names_));
    if (scope_.opens) return absl::OkStatus();
    RETURN_IF_ERROR(check_.CheckTables(transaction, DepthOfCheck()));
    for (size_t i = 0; i < names_.size(); ++i) {
      if (fresh().Find(scope_.tables[i])->table.name != names_[i])
        return absl::AbortedError(kSchemaRenamed);
    }
    return absl::OkStatus();
  }

  DropTurn DropTurnOf(Oid oid) const {
    return HandlingOf(plan_.survey, *plan_.survey.Find(oid)).drop_turn;
  }

  // A plain drop inspects only the dependents that RESTRICT ignores, since RESTRICT itself refuses
  // for the others. A move has no such guard, so it inspects all dependents. So does a drop of
  // mixed kinds of object, where the dependencies decide the order of the statements.
  Depth DepthOfCheck() const {
    const bool plain = !Moves(batch_.step) && std::ranges::all_of(scope_.tables, [this](Oid oid) {
      return DropTurnOf(oid) == DropTurn::kAsPlanned;
    });
    return plain ? Depth::kIgnoredByRestrict : Depth::kDependents;
  }

  // Takes all of the batch's locks, and confirms that nothing has changed since it was checked.
  absl::Status BeginStall(Transaction& transaction) {
    std::vector<LiveLock> live;
    for (const LiveTable& table : scope_.live) {
      if (table.lockable) live.push_back({table.oid, table.name});
    }
    std::ranges::rotate(live, std::ranges::find(live, batch_.lock_first, &LiveLock::oid));
    RETURN_IF_ERROR(transaction.Gather(brief_, StallAllowance(limits_)));
    RETURN_IF_ERROR(transaction.LockLive(live));
    RETURN_IF_ERROR(transaction.Lock(
        lockable_, WaitsForOwnTables() ? LockMode::kExclusive : LockMode::kExclusiveNoWait));
    if (!seals_) {
      return scope_.opens ? absl::OkStatus()
                          : BatchCheck(scope_).CheckTables(transaction, DepthOfCheck());
    }
    RETURN_IF_ERROR(transaction.Expect(expect::Intact{seals_->tables}, kChangedMeanwhile));
    return transaction.Expect(expect::SameAnswers{}, kChangedMeanwhile);
  }

  // An autovacuum of a table's TOAST table blocks only the DROP or the move, and not the earlier
  // LOCK. So a patient batch has to wait there too.
  Bounds BoundsOfRemoval() const {
    Bounds bounds = brief_;
    if (batch_.patient) bounds.lock_wait = PatientWait(plan_.server);
    return bounds;
  }

  absl::StatusOr<std::vector<MarkedTable>> Remove(Transaction& transaction) {
    std::vector<MarkedTable> moved;
    if (Moves(batch_.step)) {
      ASSIGN_OR_RETURN(moved, MoveToQuarantine(transaction, fresh(), scope_.tables, check_.ties(),
                                               scope_.run.id, destinations_, scope_.detached != 0));
      RETURN_IF_ERROR(WriteBaselines(transaction.store(), fresh(), moved));
      RETURN_IF_ERROR(OrderSignposts(transaction, fresh(), moved));
    } else if (batch_.step == Step::kDrop) {
      std::vector<const Group*> groups;
      groups.reserve(batch_.groups.size());
      for (int index : batch_.groups) groups.push_back(&plan_.groups.all[index]);
      RETURN_IF_ERROR(DropGroups(transaction, fresh(), groups, check_.ties()));
    }
    return moved;
  }

  absl::Status CheckInGate(Transaction& transaction) {
    if (!stalls_) transaction.SetBounds({.lock_wait = absl::Seconds(1), .idle = kIdleInBatch});
    RETURN_IF_ERROR(transaction.EnterGate(GateSide::kBatch));
    // A table's lock prevents a lease in SQL. Views, schemas and the later tables of a chain are
    // not locked, so we shut out their leases and lock their marks.
    if (!unlockable_.empty()) RETURN_IF_ERROR(transaction.ShutOutLeases(unlockable_));
    if (scope_.opens || lockable_.size() < scope_.tables.size())
      RETURN_IF_ERROR(transaction.store().LockMarks(LeasedAmong(fresh(), scope_.subjects)));
    RETURN_IF_ERROR(seals_ ? transaction.Expect(expect::Intact{seals_->marks}, kChangedMeanwhile)
                           : check_.CheckMarks(transaction));
    // The server may resolve a name from its cache, and so hit the planned table even though its
    // schema has meanwhile been given a name that we do not manage.
    return transaction.Expect(expect::Named{schema_names_, schemas_}, kSchemaRenamed);
  }

  absl::Status FinishInGate(Transaction& transaction, std::span<const MarkedTable> moved) {
    RETURN_IF_ERROR(WriteMarks(transaction.store(), plan_, batch_, scope_.run.id, fresh(), moved));
    RETURN_IF_ERROR(RemoveSchemas(transaction, moved));
    // Schemas, views and the later tables of a chain were not locked when the registries were
    // asked.
    if (scope_.opens || !unlockable_.empty()) {
      const absl::Status status = check_.AskRegistriesAgain(transaction, final_registry_check_);
      outcome_.registry_changed = !check_.objections().empty();
      RETURN_IF_ERROR(status);
    }
    RETURN_IF_ERROR(NotifyRegistries(transaction));
    // A pg_dump that has already listed these tables would fail when it tries to lock them.
    return transaction.Expect(expect::NoDump{}, kDumpStarted);
  }

  // Runs each rule's `on_collect`. The rows that this SQL locks stay locked until the commit, and
  // the application may wait for them. So max_stall applies from here on, unless it applies
  // already.
  absl::Status NotifyRegistries(Transaction& transaction) {
    const auto taken = NamesTakenAway(fresh(), scope_.subjects);
    if (!taken.empty() && !stalls_)
      RETURN_IF_ERROR(transaction.Gather(brief_, StallAllowance(limits_)));
    for (const auto& [rule, names] : taken) {
      RETURN_IF_ERROR(transaction.registry().Notify(
          rule->on_collect, names, fmt::format("on_collect of {} failed: ", rule->title())));
    }
    return absl::OkStatus();
  }

  // Drops or renames the batch's whole schemas. This is the batch's last DDL, because from here on
  // the batch can block a session that creates an object in one of those schemas.
  absl::Status RemoveSchemas(Transaction& transaction, std::span<const MarkedTable> moved) {
    std::vector<Schema> schemas;
    std::vector<Oid> oids;
    for (Oid oid : scope_.tables) {
      if (DropTurnOf(oid) != DropTurn::kLast) continue;
      schemas.push_back({oid, fresh().Find(oid)->table.name.schema});
      oids.push_back(oid);
    }
    if (schemas.empty() || batch_.step == Step::kBeginDrop) return absl::OkStatus();
    transaction.SetBounds(brief_);
    if (batch_.step == Step::kDrop) return DropSchemas(transaction, schemas);
    RETURN_IF_ERROR(RenameSchemas(transaction, fresh(), moved));
    // No lock has prevented other sessions from creating or dropping a member since the schemas
    // were checked.
    ASSIGN_OR_RETURN(std::vector<Oid> contents,
                     ListContents(transaction.catalog(), scope_.subjects));
    std::ranges::sort(contents);
    if (contents != check_.contents())
      return absl::AbortedError(
          "a schema's contents changed while the batch was running, so the batch was rolled back");
    // A transaction that is already working in a schema would continue after the rename, and could
    // commit rows afterwards.
    return check_.CheckNotLocked(transaction.catalog(), oids);
  }

  const BatchScope& scope_;
  const Handover handover_;
  const Thoroughness final_registry_check_;
  const Clock& clock_;
  const Plan& plan_;
  const Batch& batch_;
  const Limits& limits_;
  const bool stalls_;  // The users of a live table wait for the batch.
  const Bounds brief_ = {.lock_wait = BriefWait(limits_, plan_.server), .idle = kIdleInBatch};
  BatchCheck check_;

  std::vector<TableName> names_;  // The name that the batch expects each of its tables to have.
  std::vector<TableName> lockable_;
  // Objects in this batch that LOCK cannot take, such as views. Someone can still lease them in
  // SQL, so the batch shuts leases out separately.
  std::vector<Oid> unlockable_;
  // The schemas in `names_`, and the OIDs that they had when the tables were checked.
  std::vector<TableName> schema_names_;
  std::vector<Oid> schemas_;
  QuarantineSchemas destinations_;
  std::optional<Seals> seals_;

  bool committing_ = false;
  Outcome outcome_;
};

}  // namespace

Outcome Attempt(const BatchScope& scope, Handover handover) {
  Outcome outcome = Attempter(scope, handover, Thoroughness::kQueries).Execute();
  if (!outcome.registry_changed) return outcome;
  // An `only_in` query that reads the catalog stops naming a schema as soon as the batch has
  // removed that schema. The rollback has undone the removal. So if a second attempt passes its
  // first check of the registries, it was the batch itself that changed the answer, and that
  // attempt need not run `only_in` again after the removal.
  const auto nothing = [] {};
  return Attempter(scope, {handover.still_wanted, nothing}, Thoroughness::kOnlyUnlessIn).Execute();
}

}  // namespace tablegc
