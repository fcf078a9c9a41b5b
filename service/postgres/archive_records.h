#pragma once

#include <atomic>

#include "service/core/database/archives.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

class PostgresArchiveRecords final : public ArchiveRecords {
 public:
  // `version` is that of the `tablegc` schema.
  PostgresArchiveRecords(Session& session, const std::atomic<int64_t>& version)
      : session_(session), version_(version) {}

  absl::StatusOr<std::vector<std::pair<Oid, Archiving>>> ReadProgress(Oids tables) override;
  absl::StatusOr<std::vector<int64_t>> CountDumpLocks(Oids tables) override;
  absl::StatusOr<std::string> TakeOverFrom(const std::string& former_server) override;
  absl::StatusOr<int64_t> CountUnclaimed() override;
  absl::StatusOr<std::vector<Archive>> Unsettled() override;
  absl::StatusOr<Archive> Get(int64_t id) override;
  absl::StatusOr<int64_t> Begin(const Archive& archive,
                                std::span<const ArchivedTable> tables) override;
  absl::Status Save(const Archive& archive, ArchiveState from) override;
  absl::Status SaveProofs(std::span<const ProofRecord> proofs, absl::Duration retry_in) override;
  absl::Status Outdate(Oids tables) override;
  absl::StatusOr<std::vector<ArchivedUnit>> Find(const ArchiveQuery& query) override;
  absl::StatusOr<std::vector<Whereabouts>> Locate(std::span<const TableName> names) override;
  absl::Status NoteLoaded(std::span<const TableName> roots) override;
  absl::Status NoteReturning(std::span<const std::pair<TableName, TableName>> names) override;

 private:
  Session& session_;
  const std::atomic<int64_t>& version_;
};

}  // namespace tablegc::postgres
