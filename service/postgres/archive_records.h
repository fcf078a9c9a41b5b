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
  absl::StatusOr<std::vector<Archive>> Unsettled() override;
  absl::StatusOr<Archive> Get(int64_t id) override;
  absl::StatusOr<int64_t> Begin(const Archive& archive,
                                std::span<const ArchivedTable> tables) override;
  absl::Status Save(const Archive& archive, ArchiveState from) override;
  absl::StatusOr<std::vector<ArchivedTable>> Find(const ArchiveQuery& query) override;
  absl::Status Outdate(Oids tables) override;
  absl::Status NoteRestored(int64_t archive, Oids tables) override;

 private:
  Session& session_;
  const std::atomic<int64_t>& version_;
};

}  // namespace tablegc::postgres
