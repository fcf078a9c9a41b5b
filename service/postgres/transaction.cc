#include "service/postgres/transaction.h"

#include "fmt/ranges.h"
#include "service/postgres/archive_records.h"
#include "service/postgres/bound_proof.h"
#include "service/postgres/catalog.h"
#include "service/postgres/expectations.h"
#include "service/postgres/literals.h"
#include "service/postgres/notices.h"
#include "service/postgres/objects.h"
#include "service/postgres/registry.h"
#include "service/postgres/signposts.h"
#include "service/postgres/sql.h"
#include "service/postgres/store.h"

namespace tablegc::postgres {
namespace {

// Formats `pattern` once for each name. {0} stands for the quoted name, and {1} for `second`.
std::vector<std::string> ForEach(std::span<const TableName> names, std::string_view pattern,
                                 const std::string& second = "") {
  std::vector<std::string> texts;
  for (const TableName& name : names) {
    texts.push_back(fmt::format(fmt::runtime(pattern), Quote(name), second));
  }
  return texts;
}

std::string_view Words(LockMode mode) {
  switch (mode) {
    case LockMode::kExclusive:
      break;
    case LockMode::kExclusiveNoWait:
      return "ACCESS EXCLUSIVE MODE NOWAIT";
    case LockMode::kAgainstVacuum:
      return "SHARE UPDATE EXCLUSIVE MODE";
  }
  return "ACCESS EXCLUSIVE MODE";
}

class PostgresTransaction final : public Transaction {
 public:
  PostgresTransaction(std::unique_ptr<Session> session, Standbys& standbys, HeadroomGauge& gauge,
                      MentionReader& mentions, OtherDatabases others, std::atomic<int64_t>& version)
      : session_(std::move(session)),
        catalog_(*session_, standbys, gauge, mentions),
        store_(*session_, version),
        registry_(*session_, others),
        archives_(*session_, version),
        signposts_(*session_, standbys, version),
        notices_(*session_, version) {}

  Catalog& catalog() override { return catalog_; }
  Store& store() override { return store_; }
  void HangUp() override { session_->HangUp(); }
  Registry& registry() override { return registry_; }
  ArchiveRecords& archives() override { return archives_; }
  Signposts& signposts() override { return signposts_; }
  NoticeRecords& notices() override { return notices_; }
  void SetBounds(const Bounds& bounds) override { session_->SetBounds(bounds); }
  absl::Status Commit() override { return session_->Commit(); }

  absl::Status Gather(const Bounds& bounds, absl::Duration total) override {
    return session_->Gather(bounds, total);
  }
  std::optional<Timing> GatheredTiming() const override { return session_->gathered_timing(); }

  absl::Status Expect(const Expectation& condition, const std::string& otherwise) override {
    return CheckExpectation(*session_, registry_, condition, otherwise);
  }
  absl::StatusOr<std::optional<Seals>> TakeSeals(const SealScope& scope) override {
    return ReadSeals(*session_, scope);
  }

  absl::Status TakePlaces(Places places) override {
    return session_->Execute(sql::kTakePlaces,
                             {kAdvisoryKey, kFirstPlaceSlot, places == Places::kBoth});
  }

  absl::Status TakeTurn(Turn turn) override {
    if (turn == Turn::kBatch) {
      return session_->Execute(
          DoBlock(WithLiterals(sql::kAwaitTurn, {kAdvisoryKey, kBatchSlot, kWaitForTurn})));
    }
    // The transaction gets its id before it makes its checks, as in queries/take_places.sql.
    return session_->Execute("SELECT pg_current_xact_id() FROM pg_advisory_xact_lock($1, $2)",
                             {kAdvisoryKey, turn == Turn::kRestore ? kRestoreSlot : kArchiveSlot});
  }

  absl::Status EnterGate(GateSide side) override {
    return session_->Execute(side == GateSide::kBatch ? "LOCK tablegc.gate IN SHARE MODE"
                                                      : "LOCK tablegc.gate IN ROW EXCLUSIVE MODE");
  }

  absl::Status Lock(std::span<const TableName> tables, LockMode mode) override {
    if (tables.empty()) return absl::OkStatus();
    return session_->ExecuteAll(
        {fmt::format("LOCK {} IN {}", fmt::join(ForEach(tables, "ONLY {0}"), ", "), Words(mode))});
  }

  // The server's own message for a lock timeout does not name the table.
  absl::Status LockLive(std::span<const LiveLock> tables) override {
    if (tables.empty()) return absl::OkStatus();
    std::string locks;
    for (const LiveLock& table : tables) {
      locks += fmt::format("busy := {}; LOCK ONLY {} IN ACCESS EXCLUSIVE MODE; ",
                           Literal(table.busy_message()), Quote(table.name));
    }
    return session_->Execute(
        DoBlock(fmt::format("DECLARE busy text; BEGIN {}EXCEPTION WHEN lock_not_available OR"
                            " undefined_table OR invalid_schema_name"
                            " THEN RAISE lock_not_available USING MESSAGE = busy; END",
                            locks)));
  }

  absl::Status ShutOutLeases(Oids objects) override {
    return session_->Expect(sql::kShutOutLeases,
                            {Relations(objects), BareSchemas(objects), kAdvisoryKey},
                            "a job is taking a lease on it");
  }

  absl::Status Apply(const Ddl& change) override {
    return std::visit([this](const auto& which) { return Execute(which); }, change);
  }

  absl::StatusOr<std::string> CreateQuarantineSchema(const std::string& like) override {
    ASSIGN_OR_RETURN(const int64_t number,
                     session_->One("SELECT nextval('tablegc.quarantine_numbers')", {}, &Row::Int));
    std::string name = fmt::format("{}{}", kQuarantinePrefix, number);
    RETURN_IF_ERROR(session_->ExecuteDdl({"CREATE SCHEMA " + Quote(name)}));
    RETURN_IF_ERROR(session_->ExecuteEach(sql::kCopySchemaUsage, {like, name}));
    return name;
  }

 private:
  absl::Status Execute(const ddl::Drop& drop) {
    return session_->ExecuteDdl({fmt::format("DROP {} {} RESTRICT", TraitsOf(drop.kind).keyword,
                                             fmt::join(ForEach(drop.names, "{0}"), ", "))});
  }

  absl::Status Execute(const ddl::DropObjects& drop) {
    return session_->ExecuteEach(WithObjects(sql::kDropObjects), {ByCatalog(drop.objects)});
  }

  absl::Status Execute(const ddl::DropParts& drop) {
    return session_->ExecuteEach(sql::kDropParts, {ByCatalog(drop.parts)});
  }

  absl::Status Execute(const ddl::RenameSchemas& rename) {
    std::vector<std::string> statements;
    statements.reserve(rename.from.size());
    for (size_t i = 0; i < rename.from.size(); ++i) {
      statements.push_back(
          fmt::format("ALTER SCHEMA {} RENAME TO {}", Quote(rename.from[i]), Quote(rename.to[i])));
    }
    return session_->ExecuteDdl(std::move(statements));
  }

  absl::Status Execute(const ddl::Move& move) {
    return session_->ExecuteDdl(
        ForEach(move.tables, "ALTER TABLE {0} SET SCHEMA {1}", Quote(move.schema)));
  }

  absl::Status Execute(const ddl::MoveStatistics& move) {
    return session_->ExecuteEach(sql::kMoveStatistics, {move.tables, kQuarantinePrefix});
  }

  absl::Status Execute(const ddl::Rename& rename) {
    const auto& [table, target] = rename;
    RETURN_IF_ERROR(
        session_->ExecuteEach(sql::kRenameCompanions, {table.id.oid, target.schema, target.table}));
    if (table.name.table == target.table) return absl::OkStatus();
    return session_->ExecuteDdl(
        {fmt::format("ALTER TABLE {} RENAME TO {}", Quote(table.name), Quote(target.table))});
  }

  absl::Status Execute(const ddl::Detach& detach) {
    const std::string child = Quote(detach.child);
    const std::string parent = Quote(detach.from.parent_name);
    if (detach.from.bound.empty())
      return session_->ExecuteDdl({fmt::format("ALTER TABLE {} NO INHERIT {}", child, parent)});
    // An interrupted DETACH CONCURRENTLY can only be completed with FINALIZE. The query uses
    // to_jsonb() because version 13 has no column inhdetachpending.
    return session_->ExecuteEach(
        "SELECT $1::text || CASE WHEN bool_or((to_jsonb(i) ->> 'inhdetachpending')::boolean)"
        " THEN ' FINALIZE' ELSE '' END FROM pg_inherits i WHERE inhrelid = to_regclass($2)",
        {fmt::format("ALTER TABLE {} DETACH PARTITION {}", parent, child), child});
  }

  absl::Status Execute(const ddl::Attach& attach) {
    return session_->ExecuteDdl({fmt::format(
        fmt::runtime(attach.to.bound.empty() ? "ALTER TABLE {0} INHERIT {1}"
                                             : "ALTER TABLE {1} ATTACH PARTITION {0} {2}"),
        Quote(attach.child), Quote(attach.to.parent_name), attach.to.bound)});
  }

  absl::Status Execute(const ddl::AddBoundProof& add) {
    return AddBoundProof(*session_, add.child, add.to);
  }
  absl::Status Execute(const ddl::CheckBoundProof& check) {
    return CheckBoundProof(*session_, check.child);
  }
  absl::Status Execute(const ddl::DropBoundProofs& drop) {
    return DropBoundProofs(*session_, Relations(drop.tables));
  }

  absl::Status Execute(const ddl::Reserve& reserve) {
    if (!reserve.keep) return session_->ExecuteDdl({"DROP TABLE tablegc.reserve"});
    ASSIGN_OR_RETURN(std::vector<std::string> create,
                     session_->All(sql::kCreateReserve, {}, &Row::Text));
    if (create.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(session_->ExecuteDdl(std::move(create)));
    return session_->ExecuteEach(sql::kGrantToDatabaseOwner, {});
  }

  absl::Status Execute(const ddl::CreateProbes& probes) {
    const auto& [names, shape] = probes;
    constexpr int kRowsPerPage = 22;  // With the fillfactor of 10 that is used below.
    std::string_view create = "CREATE TABLE {0} (a int)";
    if (shape.typical) {
      create =
          "CREATE TABLE {0} (id bigserial PRIMARY KEY, note text, at timestamptz DEFAULT now())";
    } else if (shape.pages > 0) {  // Unlogged, so that no standby or subscriber gets its rows.
      create =
          "CREATE UNLOGGED TABLE {0} WITH (fillfactor = 10, autovacuum_enabled = off)"
          " AS SELECT generate_series(1, {1})";
    }
    RETURN_IF_ERROR(
        session_->ExecuteDdl(ForEach(names, create, std::to_string(shape.pages * kRowsPerPage))));
    return session_->ExecuteEach(sql::kGrantToDatabaseOwner, {});
  }

  const std::unique_ptr<Session> session_;
  PostgresCatalog catalog_;
  PostgresStore store_;
  PostgresRegistry registry_;
  PostgresArchiveRecords archives_;
  PostgresSignposts signposts_;
  PostgresNoticeRecords notices_;
};

}  // namespace

std::unique_ptr<Transaction> MakeTransaction(std::unique_ptr<Session> session, Standbys& standbys,
                                             HeadroomGauge& gauge, MentionReader& mentions,
                                             OtherDatabases others, std::atomic<int64_t>& version) {
  return std::make_unique<PostgresTransaction>(std::move(session), standbys, gauge, mentions,
                                               others, version);
}

}  // namespace tablegc::postgres
