#pragma once

#include <span>
#include <string>

#include "service/core/database/dumper.h"
#include "service/postgres/archive/direct_connection.h"

namespace tablegc::postgres {

struct ProgramLogin {
  std::string conninfo;  // Without any secret.
  std::string password;
};

// Implements ArchiveSession::Write(), except that a failure can leave a draft behind.
absl::StatusOr<ArchiveFile> WriteArchive(DirectConnection& connection, const ProgramLogin& login,
                                         const std::string& place,
                                         std::span<const ArchivedTable> tables,
                                         Heartbeat heartbeat);

}  // namespace tablegc::postgres
