#include "service/embedded/database.h"

#include <algorithm>
#include <optional>

#include "common/status.h"
#include "service/embedded/bound.h"
#include "service/embedded/catalog.h"
#include "service/embedded/store.h"
#include "service/embedded/without_sql.h"

namespace tablegc::embedded {
namespace {

class EmbeddedTransaction final : public Transaction {
 public:
  explicit EmbeddedTransaction(DatabaseState& state) : session_(state, "tablegc") {}

  Catalog& catalog() override { return *catalog_; }
  Store& store() override { return *store_; }
  void SetBounds(const Bounds& bounds) override { session_.SetBounds(bounds); }
  Registry& registry() override { return NoRegistry(); }
  ArchiveRecords& archives() override { return NoArchiveRecords(); }
  Signposts& signposts() override { return NoSignposts(); }
  NoticeRecords& notices() override { return NoNotices(); }

  absl::Status Commit() override { return session_.Commit(); }

  // Calls cost no round trip here, so statements run at once instead of being gathered into a
  // script, and the caller needs no seals.
  absl::Status Gather(const Bounds& bounds, absl::Duration total) override {
    session_.SetBounds(bounds);
    deadline_ = session_.Now() + total;
    return absl::OkStatus();
  }
  absl::StatusOr<std::optional<Seals>> TakeSeals(const SealScope& /*scope*/) override {
    return std::nullopt;
  }

  absl::Status Expect(const Expectation& condition, const std::string& otherwise) override {
    ASSIGN_OR_RETURN(
        const bool holds,
        std::visit([this](const auto& which) { return this->Holds(which); }, condition));
    return holds ? absl::OkStatus() : absl::AbortedError(otherwise);
  }

  absl::Status TakePlaces(Places places) override {
    const auto take = [this](int place) {
      return session_.Lock(Lockable::kPlace, place, Mode::kAccessExclusive);
    };
    if (places == Places::kBoth) {
      RETURN_IF_ERROR(take(0));
      return take(1);
    }
    const Bounds usual = session_.bounds();
    session_.SetBounds({.lock_wait = absl::ZeroDuration()});
    const bool free = take(0).ok() || take(1).ok();
    session_.SetBounds(usual);
    return free ? absl::OkStatus() : take(0);
  }

  absl::Status TakeTurn(Turn turn) override {
    const absl::Duration each_wait = session_.bounds().lock_wait;
    for (absl::Duration waited = each_wait;; waited += each_wait) {
      absl::Status status =
          session_.Lock(Lockable::kTurn, static_cast<uint64_t>(turn), Mode::kAccessExclusive);
      if (!absl::IsAborted(status) || turn != Turn::kBatch || waited >= kWaitForTurn ||
          session_.node().locks.IsInTheWay(session_.pid()))
        return status;
    }
  }

  absl::Status EnterGate(GateSide side) override {
    return session_.Lock(Lockable::kGate, 0,
                         side == GateSide::kBatch ? Mode::kShare : Mode::kRowExclusive);
  }

  absl::Status Lock(std::span<const TableName> tables, LockMode mode) override {
    const Mode strength =
        mode == LockMode::kAgainstVacuum ? Mode::kShareUpdateExclusive : Mode::kAccessExclusive;
    return session_.Lock(tables, strength, mode != LockMode::kExclusiveNoWait).status();
  }

  absl::Status LockLive(std::span<const LiveLock> tables) override {
    for (const LiveLock& table : tables) {
      absl::Status status = Lock({&table.name, 1}, LockMode::kExclusive);
      if (absl::IsAborted(status) || absl::IsNotFound(status))
        return absl::AbortedError(table.busy_message());
      RETURN_IF_ERROR(status);
    }
    return absl::OkStatus();
  }

  // The embedded database has no SQL, so every lease goes through EnterGate(), and no further lock
  // is required.
  absl::Status ShutOutLeases(Oids /*objects*/) override { return absl::OkStatus(); }

  absl::Status Apply(const Ddl& change) override {
    if (session_.Now() >= deadline_) return absl::DeadlineExceededError("max_stall has run out");
    return std::visit([this](const auto& which) { return this->Execute(which); }, change);
  }

  absl::StatusOr<std::string> CreateQuarantineSchema(const std::string& /*like*/) override {
    std::string name =
        fmt::format("{}{}", kQuarantinePrefix, ++session_.database().last_quarantine_schema);
    session_.Look().relations.CreateSchema(name);
    return name;
  }

 private:
  absl::StatusOr<bool> Holds(const expect::Gone& gone) {
    ASSIGN_OR_RETURN(const std::vector<Oid> left,
                     catalog_->List(listing::StillThere{gone.objects}));
    return left.empty();
  }
  absl::StatusOr<bool> Holds(const expect::Named& named) {
    ASSIGN_OR_RETURN(const std::vector<Oid> found, catalog_->Find(Lookup::kObject, named.names));
    return std::ranges::equal(found, named.objects);
  }
  absl::StatusOr<bool> Holds(const expect::NoDump& /*no_dump*/) {
    ASSIGN_OR_RETURN(const int dump, catalog_->DumpPid());
    return dump == 0;
  }
  static absl::StatusOr<bool> Holds(const expect::Intact& /*intact*/) {
    return absl::InternalError("the embedded database gives out no seals");
  }
  // No registry ever answers here.
  static absl::StatusOr<bool> Holds(const expect::SameAnswers& /*same*/) { return true; }

  absl::Status Execute(const ddl::Drop& drop) {
    if (drop.kind != Kind::kSchema) return session_.Drop(drop.names);
    const Session::View view = session_.Look();
    for (const TableName& name : drop.names)
      RETURN_IF_ERROR(view.relations.DropSchema(name.schema));
    return absl::OkStatus();
  }

  absl::Status Execute(const ddl::RenameSchemas& rename) {
    const Session::View view = session_.Look();
    for (size_t i = 0; i < rename.from.size(); ++i) {
      RETURN_IF_ERROR(view.relations.RenameSchema(rename.from[i].schema, rename.to[i].schema));
    }
    return absl::OkStatus();
  }

  absl::Status Execute(const ddl::Move& move) {
    for (const TableName& table : move.tables)
      RETURN_IF_ERROR(Rename(table, {move.schema, table.table}));
    return absl::OkStatus();
  }

  // These changes have no effect here: the embedded database has only tables and views, no rows to
  // scan and no disk to fill.
  static absl::Status Execute(const ddl::DropObjects& /*drop*/) { return absl::OkStatus(); }
  static absl::Status Execute(const ddl::DropParts& /*drop*/) { return absl::OkStatus(); }

  static absl::Status Execute(const ddl::AddBoundProof& /*add*/) { return absl::OkStatus(); }
  static absl::Status Execute(const ddl::CheckBoundProof& /*check*/) { return absl::OkStatus(); }
  static absl::Status Execute(const ddl::DropBoundProofs& /*drop*/) { return absl::OkStatus(); }
  static absl::Status Execute(const ddl::Reserve& /*reserve*/) { return absl::OkStatus(); }
  static absl::Status Execute(const ddl::MoveStatistics& /*move*/) { return absl::OkStatus(); }

  absl::Status Execute(const ddl::Rename& rename) {
    return Rename(rename.table.name, {rename.table.name.schema, rename.target.table});
  }

  absl::Status Execute(const ddl::Detach& detach) {
    return session_.Detach(detach.child, detach.from.parent_name, !detach.from.bound.empty());
  }

  absl::Status Execute(const ddl::Attach& attach) {
    std::optional<Bound> bound;
    if (!attach.to.bound.empty()) {
      ASSIGN_OR_RETURN(bound, Bound::Parse(attach.to.bound));
    }
    return session_.Attach(attach.child, attach.to.parent_name, bound);
  }

  absl::Status Execute(const ddl::CreateProbes& probes) {
    const auto& [names, probe] = probes;
    const TableShape shape = {.indexes = probe.typical ? 1 : 0,
                              .toast = probe.typical,
                              .sequence = probe.typical,
                              .pages = probe.pages};
    const Session::View view = session_.Look();
    for (const TableName& name : names) RETURN_IF_ERROR(view.relations.CreateTable(name, shape));
    return absl::OkStatus();
  }

  absl::Status Rename(const TableName& name, const TableName& new_name) {
    ASSIGN_OR_RETURN(const std::vector<Oid> oids,
                     session_.Lock({&name, 1}, Mode::kAccessExclusive));
    if (name == new_name) return absl::OkStatus();
    return session_.Look().relations.Rename(oids.front(), new_name);
  }

  Session session_;
  absl::Time deadline_ = absl::InfiniteFuture();
  const std::unique_ptr<Catalog> catalog_ = MakeCatalog(session_);
  const std::unique_ptr<Store> store_ = MakeStore(session_);
};

class EmbeddedDatabase final : public Database {
 public:
  explicit EmbeddedDatabase(std::shared_ptr<DatabaseState> state) : state_(std::move(state)) {}

  absl::StatusOr<std::unique_ptr<Transaction>> Begin(TransactionMode /*mode*/) override {
    return std::make_unique<EmbeddedTransaction>(*state_);
  }

  Dumper& dumper() override { return NoDumper(); }

  absl::StatusOr<std::unique_ptr<Detacher>> OpenDetacher(DetachLimits /*limits*/) override {
    return absl::UnimplementedError("test mode does not support DETACH PARTITION CONCURRENTLY");
  }

  // This catalog keeps no dead rows.
  absl::Status VacuumCatalogs() override { return absl::OkStatus(); }

 private:
  const std::shared_ptr<DatabaseState> state_;
};

}  // namespace

std::unique_ptr<Database> MakeDatabase(std::shared_ptr<DatabaseState> state) {
  return std::make_unique<EmbeddedDatabase>(std::move(state));
}

}  // namespace tablegc::embedded
