#pragma once

#include "service/core/database/registry.h"
#include "service/postgres/conninfo.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// The way to registries in other databases of the server. They have a pool of their own, because
// whoever asks one already holds a connection of the main pool.
struct OtherDatabases {
  Pool& pool;
  const Conninfo& server;
};

class PostgresRegistry final : public Registry {
 public:
  PostgresRegistry(Session& session, OtherDatabases others) : session_(session), others_(others) {}

  absl::StatusOr<Answer> Ask(const Question& question) override;
  absl::StatusOr<std::optional<std::string>> Rehearse(const std::string& statement) override;
  absl::Status Notify(const std::string& statement, std::span<const TableName> names,
                      const std::string& if_it_fails) override;

  // Has the server ask each query of this database again. Fails if an answer has changed.
  absl::Status ExpectSameAnswers(const std::string& otherwise);

  // A query that has been asked, with its one parameter, and the rows that it returned.
  struct Asked {
    std::string sql;
    std::vector<std::string> names;
    std::vector<std::string> rows;  // Each row is a schema, a dot and a name.
  };

 private:
  std::vector<Asked> asked_;
  Session& session_;
  const OtherDatabases others_;
};

}  // namespace tablegc::postgres
