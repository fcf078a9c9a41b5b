#pragma once

#include <span>

#include "service/core/database/catalog.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// Walks pg_depend from each of the tables, and adds footprints and ties to `inspection`. DROP also
// drops, and locks, the objects with an automatic or internal dependency on the table. Those
// objects are the table's footprint. Any other object with a normal dependency on the footprint
// makes DROP ... RESTRICT fail, and is a tie.
absl::Status ReadClosures(Session& session, Oids tables, Inspection& inspection);

// A cast is dropped with either of its types, but the tie of its function can lead to only one of
// them. If ReadClosures() has chosen a type that was not inspected, and so will stay, this makes
// the tie lead to the other type, provided that the other type was inspected.
void AssignCastsToInspectedTypes(std::span<Tie> ties);

}  // namespace tablegc::postgres
