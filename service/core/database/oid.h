#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

namespace tablegc {

// The server's OIDs are unique only within one catalog: after pg_upgrade a schema and a table often
// share an OID. So an Oid has the catalog's own OID in its upper half. For the relations that rules
// select, the upper half is zero. The value 0 means no object.
using Oid = uint64_t;
using Oids = std::span<const Oid>;

inline constexpr uint32_t kSchemaCatalog = 2615;  // pg_namespace, on every server.

constexpr Oid MakeOid(uint32_t catalog, uint32_t bare) { return Oid{catalog} << 32 | bare; }
constexpr uint32_t CatalogOf(Oid oid) { return oid >> 32; }
// Returns the OID as the server has it, without the catalog.
constexpr uint32_t Bare(Oid oid) { return static_cast<uint32_t>(oid); }

constexpr bool IsRelation(Oid oid) { return CatalogOf(oid) == 0; }
constexpr bool IsSchema(Oid oid) { return CatalogOf(oid) == kSchemaCatalog; }

inline std::vector<Oid> SchemasAmong(Oids objects) {
  std::vector<Oid> schemas;
  std::ranges::copy_if(objects, std::back_inserter(schemas), IsSchema);
  return schemas;
}

}  // namespace tablegc
