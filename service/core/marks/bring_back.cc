#include "service/core/marks/bring_back.h"

#include <algorithm>
#include <ranges>
#include <type_traits>

#include "absl/container/flat_hash_set.h"
#include "common/log.h"
#include "service/core/marks/ages.h"
#include "service/core/marks/return_steps.h"
#include "service/core/marks/signposts.h"
#include "service/core/plan/sizer.h"
#include "service/core/plan/stall.h"
#include "service/core/units/lineage.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

// The most parts in one transaction, if that transaction makes the users of a live table wait.
constexpr size_t kMaxStallingParts = 25;
constexpr int kTries = 3;
constexpr absl::Duration kWaitForDetacher = absl::Seconds(5);

bool IsTransient(const absl::Status& error) {
  return absl::IsAborted(error) || absl::IsDeadlineExceeded(error) ||
         absl::IsResourceExhausted(error) || absl::IsUnavailable(error);
}

class Returner {
 public:
  explicit Returner(ManagedDatabase& database) : database_(database) {}

  absl::StatusOr<BroughtBack> Execute(Oids tables) && {
    RETURN_IF_ERROR(database_.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
      return Read(transaction, tables);
    }));
    SettleDetaches();
    RETURN_IF_ERROR(InBatches(Pieces(), AttachPieces));
    RETURN_IF_ERROR(InBatches(Moves(), MoveBack));
    // If this fails, the tables count as younger than they are, which can only delay their
    // collection.
    GiveAgesBack(database_, survey_).IgnoreError();
    if (std::ranges::any_of(survey_.entries,
                            [](const Entry& entry) { return entry.table.signpost() != nullptr; }))
      TendSignposts(database_);
    return std::move(result_);
  }

 private:
  // Tables that must return in the same transaction. Several parts may share a transaction.
  struct Part {
    std::vector<Oid> tables;
    Oid unit = 0;
    // If the server refuses the part, this table and its descendants stay in quarantine.
    Oid blamed = 0;
    // True if the part attaches `blamed` to the parent that it was detached from.
    bool attaches = false;
  };

  absl::Status Read(Transaction& transaction, Oids tables) {
    ASSIGN_OR_RETURN(survey_, SurveyUnits(transaction, database_.policy(), tables));
    std::vector<Oid> returning;
    for (const Entry& entry : survey_.entries) {
      if (ReturningMark(&entry)) returning.push_back(entry.oid());
      if (entry.leads_unit()) units_.push_back(survey_.UnitOf(entry).members);
    }
    ASSIGN_OR_RETURN(inspection_, transaction.catalog().Inspect(returning, Depth::kDependents));
    for (const Tie& tie : inspection_.ties) {
      if (tie.kind == TieKind::kLocks && !ReturningMark(survey_.Find(tie.other))) {
        refers_to_live_.insert(tie.table);
      }
    }
    server_ = *database_.condition().Get().server;
    ASSIGN_OR_RETURN(const ServerLoad server_load, transaction.catalog().ReadServerLoad());
    const CostModel model = database_.model().Get();
    // A restore takes only half of the lock budget, since a run may be using its own
    // budget meanwhile.
    budget_ = Sizer(model, survey_.policy->limits, server_, server_load).lock_budget() / 2;
    return absl::OkStatus();
  }

  // Opens the Detacher. An advisory lock allows only one per database, and a run, a survey or
  // another restore may hold that lock. We poll instead of queueing for it, because tablegc cancels
  // a detach that blocks another session.
  absl::StatusOr<std::unique_ptr<Detacher>> AwaitDetacher() {
    const Limits& limits = survey_.policy->limits;
    const Clock& clock = database_.context().clock;
    const absl::Time deadline = clock.Now() + kWaitForDetacher;
    while (true) {
      const bool last_try = clock.Now() >= deadline;
      auto detacher = database_.OpenDetacher({limits.max_stall, limits.retry_for});
      if (last_try || !absl::IsAborted(detacher.status())) return detacher;
      clock.Sleep(absl::Milliseconds(100));
    }
  }

  // A partition that is half detached has to be detached fully before it can be attached again.
  void SettleDetaches() {
    for (const Entry& entry : survey_.entries) {
      const Quarantine* mark = ReturningMark(&entry);
      if (mark == nullptr || !mark->detaching() || !mark->back.refusal.empty()) continue;
      const auto detacher = AwaitDetacher();
      const absl::Status status =
          detacher.ok() ? (*detacher)->Settle(entry.oid()) : detacher.status();
      if (status.ok()) continue;
      stopped_.insert(survey_.UnitOf(entry).root());
      result_.failures.push_back({entry.oid(), entry.table.known_as(), status});
    }
  }

  // Returns the unit's tables that are to return, each after its parents. If a table is refused,
  // its descendants stay in quarantine with it. So do the other parents of those descendants, since
  // a query on such a parent would read a table in quarantine.
  std::vector<const Entry*> Returning(Oids unit) {
    std::vector<const Entry*> entries;
    for (Oid oid : unit) {
      if (ReturningMark(survey_.Find(oid))) entries.push_back(survey_.Find(oid));
    }
    const auto is_refused = [this](Oid oid) { return refused_.contains(oid); };
    const auto stays = [&](const Entry* entry) {
      if (ReturningMark(entry)->back.refusal.empty() && !is_refused(entry->oid()) &&
          std::ranges::none_of(Above(entry->table), is_refused)) {
        return false;
      }
      refused_.insert(entry->oid());
      refused_.insert(entry->table.parents.begin(), entry->table.parents.end());
      return true;
    };
    while (std::erase_if(entries, stays) > 0) continue;
    return entries;
  }

  // Returns a part for each detached table whose former parent is returning too. Parents come
  // first, since attaching a table locks all of its descendants. Default partitions come last,
  // since attaching any other partition would scan the default partition.
  std::vector<Part> Pieces() {
    std::vector<Part> parts;
    for (Oids unit : units_) {
      for (const Entry* entry : Returning(unit)) {
        if (IsView(entry->table.kind)) continue;
        if (!ReturningMark(survey_.Find(entry->table.former_parent()))) continue;
        parts.push_back({{entry->oid()}, unit.front(), entry->oid(), /*attaches=*/true});
      }
    }
    std::ranges::stable_partition(parts, [this](const Part& part) {
      return survey_.Find(part.blamed)->table.quarantine()->attachment->bound != "DEFAULT";
    });
    return parts;
  }

  // Returns the parts that move tables out of quarantine. Each table moves before its parents, so
  // that a query which finds a parent under its old name also finds all of the parent's rows.
  std::vector<Part> Moves() {
    std::vector<Part> parts;
    for (Oids unit : units_) {
      const std::vector<const Entry*> entries = Returning(unit);
      if (entries.empty()) continue;
      const Entry& root = *entries.front();
      Part last = {.unit = unit.front(),
                   .blamed = root.oid(),
                   .attaches = root.table.former_parent() != 0 && !IsView(root.table.kind)};
      const bool whole = Locks(unit) <= budget_ && !last.attaches && !RefersToLive(unit);
      for (const Entry* entry : std::views::reverse(entries)) {
        if (whole || HandlingOf(survey_, *entry).is_root()) {
          last.tables.push_back(entry->oid());
        } else {
          parts.push_back({{entry->oid()}, last.unit, last.blamed});
        }
      }
      parts.push_back(std::move(last));
    }
    return parts;
  }

  int64_t Locks(Oids tables) {
    int64_t locks = 0;
    for (Oid oid : tables) {
      locks += inspection_.footprints[oid].objects;
      if (survey_.Find(oid)->table.signpost()) locks += kLocksOfSignpost;
    }
    return locks;
  }

  bool RefersToLive(Oids tables) const {
    return std::ranges::any_of(tables, [this](Oid oid) { return refers_to_live_.contains(oid); });
  }

  bool JoinsLiveParent(const Part& part, ReturnStep step) const {
    return part.attaches && step == MoveBack;
  }

  // Whether users of a live table may wait for the part's transaction.
  bool Stalls(const Part& part, ReturnStep step) const {
    return JoinsLiveParent(part, step) || RefersToLive(part.tables);
  }

  // Groups the parts into transactions, and runs them. A part that is attached to a live parent has
  // a transaction to itself, so that the application waits for one such part at most.
  absl::Status InBatches(const std::vector<Part>& parts, ReturnStep step) {
    std::vector<const Part*> batch;
    int64_t locks = 0;
    for (const Part& part : parts) {
      const int64_t more = Locks(part.tables);
      const bool stalls = Stalls(part, step);
      const bool full = !batch.empty() &&
                        (JoinsLiveParent(part, step) || JoinsLiveParent(*batch.back(), step) ||
                         stalls != Stalls(*batch.back(), step) ||
                         (stalls && batch.size() == kMaxStallingParts) || locks + more > budget_);
      if (full) {
        RETURN_IF_ERROR(Try(std::exchange(batch, {}), step));
        locks = 0;
      }
      batch.push_back(&part);
      locks += more;
    }
    return Try(std::move(batch), step);
  }

  // Runs one batch. If the batch fails, each half is tried in turn, to find the part that is to
  // blame. A part's failure goes into `result_`; an error is returned only if the server is away.
  absl::Status Try(std::vector<const Part*> batch, ReturnStep step, int tries = 1) {
    std::erase_if(batch, [this](const Part* part) { return stopped_.contains(part->unit); });
    if (batch.empty()) return absl::OkStatus();
    std::vector<Oid> tables;
    for (const Part* part : batch)
      tables.insert(tables.end(), part->tables.begin(), part->tables.end());
    const Part& first = *batch.front();
    const bool stalls = Stalls(first, step);
    // The transaction is not durable, because a commit that waits for a standby keeps its
    // locks meanwhile.
    const auto take = [&] {
      return database_.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
        return LockAndTake(transaction, tables, step, stalls);
      });
    };
    const absl::StatusOr<Notes> notes = stalls ? AfterRest(take) : take();
    if (notes.ok()) {
      result_.notes.insert(result_.notes.end(), notes->begin(), notes->end());
      return absl::OkStatus();
    }
    const absl::Status& error = notes.status();
    // Unavailable need not mean that the server is away, since an event trigger can raise any
    // error. Reattaching shows whether the server still answers.
    if (absl::IsUnavailable(error)) RETURN_IF_ERROR(database_.Reattach());
    if (batch.size() > 1) {
      const auto middle = batch.begin() + std::ssize(batch) / 2;
      RETURN_IF_ERROR(Try({batch.begin(), middle}, step));
      return Try({middle, batch.end()}, step);
    }
    // A refusal is stored, and stands until a person acts. So an error counts as a refusal only if
    // a second try fails too.
    const bool again = IsTransient(error) ? stalls || absl::IsUnavailable(error) : tries == 1;
    if (tries == kTries || !again) return Fail(first, error, step);
    // The attach may have timed out while it scanned the partition, so prove the bound beforehand.
    // If that fails too, the next try says why the table cannot return.
    if (first.attaches && absl::IsDeadlineExceeded(error)) {
      AfterRest([&] { return ProveBound(first.blamed); }).IgnoreError();
    }
    return Try(std::move(batch), step, tries + 1);
  }

  // Runs `stall`, a transaction that makes the application wait, after a rest as long as the
  // previous such transaction took, up to RestBetweenBatches(). The rest lets the waiting queries
  // finish. Their waits would otherwise add up, as they reach one returning table after another.
  template <typename Stall>
  std::invoke_result_t<Stall> AfterRest(Stall stall) {
    const Clock& clock = database_.context().clock;
    clock.Sleep(rested_at_ - clock.Now());
    const absl::Time began = clock.Now();
    auto result = stall();
    const absl::Time ended = clock.Now();
    rested_at_ = ended + std::min(ended - began, RestBetweenBatches(survey_.policy->limits));
    return result;
  }

  // Adds and validates a constraint that proves the partition's bound. The scan happens here, where
  // nobody waits for it, so that attaching the partition needs no scan.
  absl::Status ProveBound(Oid oid) const {
    const Limits& limits = survey_.policy->limits;
    RETURN_IF_ERROR(database_.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
      RETURN_IF_ERROR(TakeRestoreTurn(transaction));
      ASSIGN_OR_RETURN(const Survey fresh, SurveyTables(transaction, survey_.policy, {&oid, 1}));
      const Entry* child = fresh.Find(oid);
      if (!ReturningMark(child) || child->table.former_parent() == 0) return absl::OkStatus();
      RETURN_IF_ERROR(transaction.Gather(
          {.lock_wait = BriefWait(limits, server_), .statement = StallAllowance(limits)}));
      return transaction.Apply(ddl::AddBoundProof{child->table, *ReturningMark(child)->attachment});
    }));
    return database_.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
      transaction.SetBounds({.lock_wait = PatientWait(server_), .statement = absl::Hours(1)});
      return transaction.Apply(ddl::CheckBoundProof{oid});
    });
  }

  // If the application has to wait for the transaction, we read everything first, and then send the
  // exclusive locks, the step and the commit in one round trip. The restore turn and the marks keep
  // other instances away from the tables meanwhile, and the weak lock keeps DDL away.
  absl::StatusOr<Notes> LockAndTake(Transaction& transaction, Oids tables, ReturnStep step,
                                    bool stalls) const {
    RETURN_IF_ERROR(TakeRestoreTurn(transaction));
    ASSIGN_OR_RETURN(const std::vector<Table> unlocked, transaction.catalog().Tables(tables, {}));
    std::vector<TableName> names;
    std::vector<TableName> moved;
    for (const Table& table : unlocked) {
      // A table whose name has changed has been restored meanwhile. It may have users again, so we
      // must not lock it.
      const bool unchanged = table.name == survey_.Find(table.id.oid)->table.name;
      if (!unchanged || !TraitsOf(table.kind).lockable) continue;
      names.push_back(table.name);
      // A table that was never moved may still have readers through its parent.
      if (table.name.schema.starts_with(kQuarantinePrefix)) moved.push_back(table.name);
    }
    transaction.SetBounds({.lock_wait = stalls ? PatientWait(server_) : absl::Seconds(1)});
    RETURN_IF_ERROR(
        transaction.Lock(names, stalls ? LockMode::kAgainstVacuum : LockMode::kExclusive));
    ASSIGN_OR_RETURN(const Survey fresh, SurveyTables(transaction, database_.policy(), tables));
    if (stalls) {
      const Limits& limits = survey_.policy->limits;
      RETURN_IF_ERROR(
          transaction.Gather({.lock_wait = BriefWait(limits, server_)}, StallAllowance(limits)));
      RETURN_IF_ERROR(transaction.Lock(moved, LockMode::kExclusive));
    }
    return step(transaction, fresh, survey_, tables);
  }

  absl::Status Fail(const Part& part, const absl::Status& error, ReturnStep step) {
    const Table& blamed = survey_.Find(part.blamed)->table;
    const bool too_slow = absl::IsDeadlineExceeded(error) && Stalls(part, step);
    const bool refused = too_slow || !IsTransient(error);
    absl::Status named =
        !too_slow ? error
                  : Refused(
                        "the restore would keep the users of a live table waiting for longer than "
                        "max_stall, as when a large default partition has to be scanned");
    if (const Table& own = survey_.Find(part.tables.front())->table;
        part.tables.size() == 1 && own.id != blamed.id) {
      named = {named.code(),
               fmt::format("for its member {}, {}", Display(own.known_as()), Message(named))};
    }
    result_.failures.push_back({part.blamed, blamed.known_as(), named, refused});
    // The rest of a tree returns without a piece that no longer fits it.
    if (!refused || step != AttachPieces) stopped_.insert(part.unit);
    if (!refused) return absl::OkStatus();
    refused_.insert(part.blamed);
    return database_.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
      RETURN_IF_ERROR(TakeRestoreTurn(transaction));
      return RecordRefusal(transaction, database_.policy(), part.blamed, Message(named));
    });
  }

  ManagedDatabase& database_;
  Survey survey_;
  Inspection inspection_;
  std::vector<Oids> units_;  // These spans point into `survey_`.
  // Returning tables that have a foreign key to a table which is not returning.
  absl::flat_hash_set<Oid> refers_to_live_;
  Server server_;
  int64_t budget_ = 0;
  absl::Time rested_at_ = absl::InfinitePast();
  // The units that this restore has given up on, each identified by its first table.
  absl::flat_hash_set<Oid> stopped_;
  absl::flat_hash_set<Oid> refused_;
  BroughtBack result_;
};

}  // namespace

absl::Status TakeRestoreTurn(Transaction& transaction) {
  return transaction.TakeTurn(Turn::kRestore);
}

absl::StatusOr<BroughtBack> BringBack(ManagedDatabase& database, Oids tables) {
  return Returner(database).Execute(tables);
}

void FinishRestores(ManagedDatabase& database) {
  if (database.policy()->is_sweep) return;
  const auto tables = database.Transact(TransactionMode::kRead, [](Transaction& transaction) {
    return transaction.store().FindMarked({.stage = Stage::kReturning});
  });
  if (!tables.ok() || tables->empty()) return;  // The next survey looks again.
  const absl::StatusOr<BroughtBack> result = BringBack(database, *tables);
  if (!result.ok()) {
    Log(LogLevel::kWarning, {.database = database.name()}, "cannot finish a restore: {}",
        Message(result.status()));
    return;
  }
  for (const std::string& note : result->notes)
    Log(LogLevel::kInfo, {.database = database.name()}, "{}", note);
  for (const BroughtBack::Failure& failure : result->failures) {
    Log(LogLevel::kWarning, {.database = database.name()}, "cannot finish the restore of {}: {}",
        Display(failure.name), Message(failure.error));
  }
}

}  // namespace tablegc
