#pragma once

#include <span>

#include "service/postgres/session.h"
#include "service/postgres/standbys.h"

namespace tablegc::postgres {

// Replaces the placeholders in the query. LAST_SCAN(relation) becomes the time of the last scan, or
// null before version 16. KEEPS_TIMES becomes true from version 16 on.
absl::StatusOr<std::string> WithLastScan(Session& session, const char* query);

// Adds the counts of calls to the usage of the sequences and functions among `objects`.
absl::Status ReadCalls(Session& session, std::span<Table> objects);

// Sets Table::usage, Table::traces and Table::unreported. Counters are per node, so a table's use
// is known only if every node has answered for it.
absl::Status ReadUsage(Session& session, Standbys& standbys, std::span<Table> tables);

}  // namespace tablegc::postgres
