#pragma once

#include <span>
#include <vector>

#include "service/core/database/dumper.h"
#include "service/postgres/archive/direct_connection.h"
#include "service/postgres/archive/dump_reader.h"

namespace tablegc::postgres {

// Implements ArchiveSession::Prove().
absl::StatusOr<std::vector<Proof>> ProveUnits(DirectConnection& connection, DumpReader& reader,
                                              const ArchiveLimits& limits,
                                              std::span<const ArchivedUnit> units);

}  // namespace tablegc::postgres
