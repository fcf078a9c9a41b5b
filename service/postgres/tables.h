#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "service/core/database/catalog.h"
#include "service/postgres/session.h"
#include "service/postgres/standbys.h"

namespace tablegc::postgres {

// Implements Catalog::Tables().
absl::StatusOr<std::vector<Table>> ReadTables(Session& session, Standbys& standbys, Oids oids,
                                              Wanted wanted);

}  // namespace tablegc::postgres
