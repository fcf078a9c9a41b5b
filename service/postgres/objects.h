#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "service/core/database/oid.h"
#include "service/postgres/session.h"
#include "service/postgres/values.h"

// Between our OIDs, which know their catalog, and the parameters of queries.
namespace tablegc::postgres {

inline constexpr uint32_t kRelationCatalog = 1259;  // pg_class, on every server.

// These two select from a mixed list, and give the server's own OIDs.
std::vector<Oid> Relations(Oids oids);
std::vector<Oid> BareSchemas(Oids oids);

// Two parameters: their catalogs, and their OIDs there.
Columns ByCatalog(Oids oids);

// Reads a row of queries/objects.sql for each of these that is no relation.
absl::Status QueryObjects(Session& session, Oids oids, RowReader read);

// Makes queries/object_catalogs.sql known to the query, as `objects`.
std::string WithObjects(std::string_view query);

}  // namespace tablegc::postgres
