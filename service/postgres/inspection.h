#pragma once

#include "absl/status/statusor.h"
#include "service/core/database/catalog.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// Implements Catalog::Inspect().
absl::StatusOr<Inspection> InspectTables(Session& session, Oids tables, Depth depth);

}  // namespace tablegc::postgres
