#pragma once

#include <atomic>

#include "service/core/database/notices.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

class PostgresNoticeRecords final : public NoticeRecords {
 public:
  // `version` is 0 while there is no `tablegc` schema.
  PostgresNoticeRecords(Session& session, const std::atomic<int64_t>& version)
      : session_(session), version_(version) {}

  absl::StatusOr<std::vector<Notice>> Read(Oids tables) override;
  absl::StatusOr<std::vector<Oid>> Reserve(std::span<const Topic> topics, absl::Time known_until,
                                           absl::Duration lasting) override;
  absl::Status Settle(std::span<const Topic> topics, const std::string& failure) override;
  absl::Status Withdraw(std::span<const Topic> topics) override;

 private:
  Session& session_;
  const std::atomic<int64_t>& version_;
};

}  // namespace tablegc::postgres
