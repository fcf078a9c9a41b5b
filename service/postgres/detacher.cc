#include "service/postgres/detacher.h"

#include "common/status.h"
#include "service/postgres/bound_proof.h"
#include "service/postgres/session.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// DETACH CONCURRENTLY cannot run in a transaction block, so only a setting of the session can limit
// its waits. That is why it needs a direct connection.
class PostgresDetacher final : public Detacher {
 public:
  PostgresDetacher(const DirectAccess& access, DetachLimits limits)
      : patience_(limits.patience),
        direct_(access, limits.max_stall, std::move(limits.checkpoint)) {}

  // The advisory lock belongs to the session that runs the DETACH. So if this process is killed,
  // nobody can begin to undo the detach before the server has ended that statement.
  absl::Status Open() {
    RETURN_IF_ERROR(direct_.Connect());
    DirectConnection& connection = direct_.connection();
    RETURN_IF_ERROR(connection.Execute(
        sql::kDetachSettings, {std::max<int64_t>(1, absl::ToInt64Milliseconds(patience_))}));
    ASSIGN_OR_RETURN(
        const std::vector<std::string> taken,
        connection.Texts("SELECT pg_try_advisory_lock($1, $2)", {kAdvisoryKey, kDetachSlot}));
    opened_ = taken.front() == "t";
    return opened_ ? absl::OkStatus()
                   : absl::AbortedError("tablegc is busy with the detach of a partition");
  }

  // The session would release the lock when it ends, but perhaps not before the next Open().
  ~PostgresDetacher() override {
    if (opened_) direct_.connection().Execute("SELECT pg_advisory_unlock_all()").IgnoreError();
  }

  absl::Status Detach(Oid partition) override {
    RETURN_IF_ERROR(direct_.connection().Execute(sql::kNoteOwnChecks, {partition}));
    RETURN_IF_ERROR(RunDdlFrom(sql::kDetachConcurrently, {partition, /*begin=*/true}));
    return Settle(partition);
  }

  absl::Status Settle(Oid partition) override {
    RETURN_IF_ERROR(RunDdlFrom(sql::kDetachConcurrently, {partition, /*begin=*/false}));
    return RunDdlFrom(sql::kRenameAddedCheck, {partition, kBoundProof});
  }

 private:
  // Runs the statements that the query returns, with the search_path that event triggers expect.
  absl::Status RunDdlFrom(const char* query, const Params& params) {
    DirectConnection& connection = direct_.connection();
    ASSIGN_OR_RETURN(const std::vector<std::string> paths,
                     connection.Texts(sql::kPathForEventTriggers));
    ASSIGN_OR_RETURN(const std::vector<std::string> statements, connection.Texts(query, params));
    for (const std::string& statement : statements) {
      for (const std::string& path : paths)
        RETURN_IF_ERROR(connection.Execute("SELECT set_config('search_path', $1, false)", {path}));
      RETURN_IF_ERROR(direct_.Explain(connection.Execute(statement)));
      RETURN_IF_ERROR(connection.Execute("SET search_path = pg_catalog, pg_temp"));
    }
    return absl::OkStatus();
  }

  const absl::Duration patience_;
  WatchedConnection direct_;
  bool opened_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Detacher>> MakeDetacher(const DirectAccess& access,
                                                       DetachLimits limits) {
  auto detacher = std::make_unique<PostgresDetacher>(access, std::move(limits));
  RETURN_IF_ERROR(detacher->Open());
  return detacher;
}

}  // namespace tablegc::postgres
