#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "service/core/database/mentions.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// Returns the names in the queries that pg_stat_statements has recorded for this database.
absl::StatusOr<MentionIndex> ReadStatementMentions(Session& session);

// Reads the Mentions of one database. Every batch asks for them, so the bodies of the functions
// are searched again only when one of them has changed. Thread-safe.
class MentionReader {
 public:
  absl::StatusOr<Mentions> Read(Session& session);

 private:
  absl::StatusOr<std::shared_ptr<const MentionIndex>> OfFunctions(Session& session,
                                                                  const std::string& version);

  std::mutex mutex_;  // Guards what follows.
  std::string version_;
  std::shared_ptr<const MentionIndex> functions_;
};

}  // namespace tablegc::postgres
