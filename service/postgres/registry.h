#pragma once

#include "service/core/database/registry.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

class PostgresRegistry final : public Registry {
 public:
  explicit PostgresRegistry(Session& session) : session_(session) {}

  absl::StatusOr<Answer> Ask(const Question& question) override;
  absl::StatusOr<std::optional<std::string>> Rehearse(const std::string& statement) override;
  absl::Status Notify(const std::string& statement, std::span<const TableName> names) override;

 private:
  Session& session_;
};

}  // namespace tablegc::postgres
