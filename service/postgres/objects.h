#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "service/core/database/oid.h"
#include "service/postgres/session.h"
#include "service/postgres/values.h"

// These functions turn Oid values, which include their catalog, into parameters for queries.
namespace tablegc::postgres {

inline constexpr uint32_t kRelationCatalog = 1259;  // pg_class, on every server.

// These two pick the relations or the schemas from a mixed list, and return the server's own OIDs.
std::vector<Oid> Relations(Oids oids);
std::vector<Oid> BareSchemas(Oids oids);

// Returns the objects that are neither relations nor schemas, such as types and routines.
std::vector<Oid> OtherObjects(Oids oids);

// Returns two query parameters: the schemas of the names, and the names within those schemas.
Columns NameColumns(std::span<const TableName> names);

// Returns two query parameters: the catalogs of the objects, and their OIDs in those catalogs.
Columns ByCatalog(Oids oids);

// Reads a row of queries/objects.sql for each object in `oids` that is not a relation.
absl::Status QueryObjects(Session& session, Oids oids, RowReader read);

// Makes queries/object_catalogs.sql known to the query, as `objects`.
std::string WithObjects(std::string_view query);

}  // namespace tablegc::postgres
