#pragma once

#include <map>
#include <span>
#include <vector>

#include "service/core/database/dumper.h"
#include "service/postgres/archive/direct_connection.h"

namespace tablegc::postgres {

// Checks that a restore would give back every row of each unit, and puts any failure into the
// unit's proof. `archived_rows` has the count of rows in the archive for each table, by its name in
// quarantine. `simple_types` has the OIDs from simple_types.sql.
//
// An archive holds no large objects, so a table that refers to a large object fails. An archive
// does not hold the rows of a materialized view either, so a view with rows passes only if a
// refresh in the restored unit would produce the same rows.
absl::Status ProveRows(DirectConnection& connection, std::span<const ArchivedUnit> units,
                       const std::map<TableName, int64_t>& archived_rows, Oids simple_types,
                       std::vector<Proof>& proofs);

}  // namespace tablegc::postgres
