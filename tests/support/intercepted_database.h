#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "common/status.h"
#include "service/core/database/database.h"

namespace tablegc {

// The hook runs on the caller's thread before each call to the database that can fail. It receives
// the name of the method or of the change: "Begin", "Lock", "Drop", "SaveMarks", "Commit" and so
// on. The hook may do anything, including using the database. If the hook returns an error, the
// call is not made and fails with that error.
using Hook = std::function<absl::Status(std::string_view call)>;

// The hook is also called with this name after a commit has taken effect. An error from the hook
// then simulates a commit whose reply was lost.
inline constexpr std::string_view kCommitted = "Committed";

#define TABLEGC_INTERCEPT(target, method, arguments) \
  RETURN_IF_ERROR(hook_(#method));                   \
  return (target).method arguments

class InterceptedTransaction final : public Transaction, Catalog, Store {
 public:
  InterceptedTransaction(std::unique_ptr<Transaction> inner, const Hook& hook)
      : inner_(std::move(inner)), hook_(hook) {}

  Catalog& catalog() override { return *this; }
  Store& store() override { return *this; }
  Registry& registry() override { return inner_->registry(); }
  ArchiveRecords& archives() override { return inner_->archives(); }
  Signposts& signposts() override { return inner_->signposts(); }
  NoticeRecords& notices() override { return inner_->notices(); }
  void SetBounds(const Bounds& bounds) override { inner_->SetBounds(bounds); }

  absl::Status Commit() override {
    RETURN_IF_ERROR(hook_("Commit"));
    RETURN_IF_ERROR(inner_->Commit());
    return hook_(kCommitted);
  }

  absl::Status Gather(const Bounds& bounds, absl::Duration total) override {
    TABLEGC_INTERCEPT(*inner_, Gather, (bounds, total));
  }
  std::optional<Timing> GatheredTiming() const override { return inner_->GatheredTiming(); }
  absl::Status Expect(const Expectation& condition, const std::string& otherwise) override {
    TABLEGC_INTERCEPT(*inner_, Expect, (condition, otherwise));
  }
  absl::StatusOr<std::optional<Seals>> TakeSeals(const SealScope& scope) override {
    TABLEGC_INTERCEPT(*inner_, TakeSeals, (scope));
  }
  absl::Status TakePlaces(Places places) override {
    TABLEGC_INTERCEPT(*inner_, TakePlaces, (places));
  }
  absl::Status LockLive(std::span<const LiveLock> tables) override {
    TABLEGC_INTERCEPT(*inner_, LockLive, (tables));
  }
  absl::Status TakeTurn(Turn turn) override { TABLEGC_INTERCEPT(*inner_, TakeTurn, (turn)); }
  absl::Status EnterGate(GateSide side) override { TABLEGC_INTERCEPT(*inner_, EnterGate, (side)); }
  absl::Status Lock(std::span<const TableName> tables, LockMode mode) override {
    TABLEGC_INTERCEPT(*inner_, Lock, (tables, mode));
  }
  absl::Status ShutOutLeases(Oids objects) override {
    TABLEGC_INTERCEPT(*inner_, ShutOutLeases, (objects));
  }
  absl::Status Apply(const Ddl& change) override {
    static constexpr auto kNames =
        Names("Drop", "DropObjects", "DropParts", "RenameSchemas", "Move", "MoveStatistics",
              "Rename", "Detach", "Attach", "AddBoundProof", "CheckBoundProof", "DropBoundProofs",
              "Reserve", "CreateProbes");
    static_assert(kNames.size() == std::variant_size_v<Ddl>);
    RETURN_IF_ERROR(hook_(kNames.at(change.index())));
    return inner_->Apply(change);
  }
  absl::StatusOr<std::string> CreateQuarantineSchema(const std::string& like) override {
    TABLEGC_INTERCEPT(*inner_, CreateQuarantineSchema, (like));
  }

 private:
  absl::StatusOr<Server> ReadServer() override {
    TABLEGC_INTERCEPT(inner_->catalog(), ReadServer, ());
  }
  absl::StatusOr<ServerLoad> ReadServerLoad() override {
    TABLEGC_INTERCEPT(inner_->catalog(), ReadServerLoad, ());
  }
  absl::StatusOr<Health> ReadHealth() override {
    TABLEGC_INTERCEPT(inner_->catalog(), ReadHealth, ());
  }
  absl::StatusOr<std::vector<Schema>> Schemas() override {
    TABLEGC_INTERCEPT(inner_->catalog(), Schemas, ());
  }
  absl::StatusOr<std::vector<Oid>> Find(Lookup lookup, std::span<const TableName> names) override {
    TABLEGC_INTERCEPT(inner_->catalog(), Find, (lookup, names));
  }
  absl::StatusOr<std::vector<Oid>> List(const Listing& listing) override {
    TABLEGC_INTERCEPT(inner_->catalog(), List, (listing));
  }
  absl::StatusOr<std::vector<Table>> Tables(Oids tables, Wanted wanted) override {
    TABLEGC_INTERCEPT(inner_->catalog(), Tables, (tables, wanted));
  }
  absl::StatusOr<Inspection> Inspect(Oids tables, Depth depth) override {
    TABLEGC_INTERCEPT(inner_->catalog(), Inspect, (tables, depth));
  }
  absl::StatusOr<std::vector<Blocker>> Blockers(Oids tables) override {
    TABLEGC_INTERCEPT(inner_->catalog(), Blockers, (tables));
  }
  absl::StatusOr<std::vector<std::string>> FindUnseenStandbys() override {
    TABLEGC_INTERCEPT(inner_->catalog(), FindUnseenStandbys, ());
  }
  absl::StatusOr<Mentions> ReadMentions() override {
    TABLEGC_INTERCEPT(inner_->catalog(), ReadMentions, ());
  }
  absl::StatusOr<int> DumpPid() override { TABLEGC_INTERCEPT(inner_->catalog(), DumpPid, ()); }

  absl::Status Open(Opening opening) override {
    TABLEGC_INTERCEPT(inner_->store(), Open, (opening));
  }
  absl::Status Write(const Record& record) override {
    static constexpr auto kNames =
        Names("SaveConfiguration", "TouchConfiguration", "ForgetConfiguration",
              "TightenQuarantines", "SaveOutlook", "ReportIn", "SetPaused", "Tidy", "SaveMarks",
              "SaveSightings", "SaveSurvey", "SaveRequest", "Append", "SaveRun", "RequestCancel",
              "InterruptRuns", "SaveModel", "NoteOwnReading", "NoteUnseenStandbys");
    static_assert(kNames.size() == std::variant_size_v<Record>);
    RETURN_IF_ERROR(hook_(kNames.at(record.index())));
    return inner_->store().Write(record);
  }
  absl::StatusOr<ControlState> ReadControlState() override {
    TABLEGC_INTERCEPT(inner_->store(), ReadControlState, ());
  }
  absl::StatusOr<std::vector<MarkedTable>> ReadMarks(Oids tables) override {
    TABLEGC_INTERCEPT(inner_->store(), ReadMarks, (tables));
  }
  absl::StatusOr<std::set<std::string>> ReadHeldSchemas() override {
    TABLEGC_INTERCEPT(inner_->store(), ReadHeldSchemas, ());
  }
  absl::Status LockMarks(Oids tables) override {
    TABLEGC_INTERCEPT(inner_->store(), LockMarks, (tables));
  }
  absl::StatusOr<std::vector<Oid>> FindMarked(const MarkQuery& query) override {
    TABLEGC_INTERCEPT(inner_->store(), FindMarked, (query));
  }
  absl::StatusOr<Renewal> Heartbeat(const std::string& owner,
                                    std::optional<absl::Duration> ttl) override {
    TABLEGC_INTERCEPT(inner_->store(), Heartbeat, (owner, ttl));
  }
  absl::StatusOr<std::vector<StoredSighting>> ReadSightings(Oids tables) override {
    TABLEGC_INTERCEPT(inner_->store(), ReadSightings, (tables));
  }
  absl::StatusOr<std::optional<absl::Time>> LastRunBy(const std::string& caller) override {
    TABLEGC_INTERCEPT(inner_->store(), LastRunBy, (caller));
  }
  absl::StatusOr<FilledTables> FindFilled(Oids tables) override {
    TABLEGC_INTERCEPT(inner_->store(), FindFilled, (tables));
  }
  absl::StatusOr<std::vector<Oid>> ScreenForNewRows(Oids tables) override {
    TABLEGC_INTERCEPT(inner_->store(), ScreenForNewRows, (tables));
  }
  absl::StatusOr<std::vector<Oid>> FindAddedTo(Oids objects) override {
    TABLEGC_INTERCEPT(inner_->store(), FindAddedTo, (objects));
  }
  absl::StatusOr<bool> WasWrittenWhileIdle(Oid table, Writers writers,
                                           absl::FunctionRef<absl::Status()> checkpoint) override {
    TABLEGC_INTERCEPT(inner_->store(), WasWrittenWhileIdle, (table, writers, checkpoint));
  }
  absl::StatusOr<std::vector<Oid>> FindReadByUs(Oids tables) override {
    TABLEGC_INTERCEPT(inner_->store(), FindReadByUs, (tables));
  }
  absl::StatusOr<std::map<std::string, absl::Time>> ReadUnseenStandbys(
      const std::string& configuration) override {
    TABLEGC_INTERCEPT(inner_->store(), ReadUnseenStandbys, (configuration));
  }
  absl::StatusOr<std::vector<StoredConfiguration>> ReadConfigurations() override {
    TABLEGC_INTERCEPT(inner_->store(), ReadConfigurations, ());
  }
  absl::StatusOr<std::map<std::string, absl::Time>> ReadSurveyTimes() override {
    TABLEGC_INTERCEPT(inner_->store(), ReadSurveyTimes, ());
  }
  absl::StatusOr<std::optional<std::vector<Oid>>> ClaimRequest(const std::string& id) override {
    TABLEGC_INTERCEPT(inner_->store(), ClaimRequest, (id));
  }
  absl::StatusOr<std::vector<LedgerEntry>> History(const HistoryQuery& query) override {
    TABLEGC_INTERCEPT(inner_->store(), History, (query));
  }
  absl::StatusOr<std::vector<Oid>> CollectedBy(RunId run, Event event, Oids tables) override {
    TABLEGC_INTERCEPT(inner_->store(), CollectedBy, (run, event, tables));
  }
  absl::StatusOr<RunId> CreateRun(const Run& run) override {
    TABLEGC_INTERCEPT(inner_->store(), CreateRun, (run));
  }
  absl::StatusOr<std::vector<Run>> Runs(const RunQuery& query) override {
    TABLEGC_INTERCEPT(inner_->store(), Runs, (query));
  }
  absl::StatusOr<std::optional<StoredModel>> LoadModel() override {
    TABLEGC_INTERCEPT(inner_->store(), LoadModel, ());
  }

  const std::unique_ptr<Transaction> inner_;
  const Hook& hook_;
};

// Lets a test act, or fail a call, at any point of what the service does to a database.
class InterceptedDatabase final : public Database {
 public:
  InterceptedDatabase(std::unique_ptr<Database> inner, Hook hook)
      : inner_(std::move(inner)), hook_(std::move(hook)) {}

  absl::StatusOr<std::unique_ptr<Transaction>> Begin(TransactionMode mode) override {
    RETURN_IF_ERROR(hook_("Begin"));
    ASSIGN_OR_RETURN(std::unique_ptr<Transaction> transaction, inner_->Begin(mode));
    return std::make_unique<InterceptedTransaction>(std::move(transaction), hook_);
  }

  Dumper& dumper() override { return inner_->dumper(); }
  absl::StatusOr<std::unique_ptr<Detacher>> OpenDetacher(DetachLimits limits) override {
    TABLEGC_INTERCEPT(*inner_, OpenDetacher, (std::move(limits)));
  }
  absl::Status VacuumCatalogs() override { TABLEGC_INTERCEPT(*inner_, VacuumCatalogs, ()); }

 private:
  const std::unique_ptr<Database> inner_;
  const Hook hook_;
};

#undef TABLEGC_INTERCEPT

}  // namespace tablegc
