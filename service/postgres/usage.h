#pragma once

#include <span>

#include "service/postgres/session.h"
#include "service/postgres/standbys.h"

namespace tablegc::postgres {

// Fills in the query's LAST_SCAN(relation), which is null before version 16, and its KEEPS_TIMES.
absl::StatusOr<std::string> WithLastScan(Session& session, const char* query);

// Adds the counts of calls to the usage of the sequences and functions among `objects`.
absl::Status ReadCalls(Session& session, std::span<Table> objects);

// Sets Table::usage, Table::traces and Table::unreported. Counters are per node, so a table's use
// is known only if every node has answered for it.
absl::Status ReadUsage(Session& session, Standbys& standbys, std::span<Table> tables);

}  // namespace tablegc::postgres
