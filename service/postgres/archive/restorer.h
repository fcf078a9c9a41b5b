#pragma once

#include <vector>

#include "service/core/database/dumper.h"
#include "service/postgres/archive/direct_connection.h"
#include "service/postgres/archive/dump_reader.h"

namespace tablegc::postgres {

// Implements ArchiveSession::Load().
absl::StatusOr<std::vector<Loaded>> LoadUnits(DirectConnection& connection, DumpReader& reader,
                                              const ArchiveLimits& limits,
                                              const LoadRequest& request);

}  // namespace tablegc::postgres
