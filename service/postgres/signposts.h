#pragma once

#include <atomic>

#include "service/core/database/signposts.h"
#include "service/postgres/session.h"
#include "service/postgres/standbys.h"

namespace tablegc::postgres {

// migrations/003_protections.sql explains how a signpost is made.
class PostgresSignposts final : public Signposts {
 public:
  // `version` is 0 while there is no `tablegc` schema.
  PostgresSignposts(Session& session, Standbys& standbys, const std::atomic<int64_t>& version)
      : session_(session), standbys_(standbys), version_(version) {}

  absl::Status Order(std::span<const std::pair<TableName, std::string>> tables) override;
  absl::StatusOr<std::vector<std::pair<TableName, Signpost>>> Read(
      std::span<const TableName> tables) override;
  absl::StatusOr<std::vector<SignpostChore>> FindChores() override;
  absl::Status PutUp(std::span<const TableName> tables) override;
  absl::Status TakeDown(std::span<const TableName> tables) override;
  absl::Status NoteFailure(const TableName& table, const std::string& failure) override;
  absl::Status FreeNames(std::span<const TableName> names) override;

 private:
  Session& session_;
  Standbys& standbys_;
  const std::atomic<int64_t>& version_;
};

}  // namespace tablegc::postgres
