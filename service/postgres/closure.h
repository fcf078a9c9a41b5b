#pragma once

#include "service/core/database/catalog.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// Walks pg_depend from each of the tables, and adds footprints and ties to `inspection`. DROP also
// drops, and locks, the objects with an automatic or internal dependency on the table. Those
// objects are the table's footprint. Any other object with a normal dependency on the footprint
// makes DROP ... RESTRICT fail, and is a tie.
absl::Status ReadClosures(Session& session, Oids tables, Inspection& inspection);

}  // namespace tablegc::postgres
