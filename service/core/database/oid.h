#pragma once

#include <cstdint>
#include <span>

namespace tablegc {

// The server's OIDs are unique only within one catalog: after pg_upgrade a schema and a table often
// share one. So ours have the catalog's own OID in their upper half, except for the relations that
// rules select. 0 is no object.
using Oid = uint64_t;
using Oids = std::span<const Oid>;

inline constexpr uint32_t kSchemaCatalog = 2615;  // pg_namespace, on every server.

constexpr Oid MakeOid(uint32_t catalog, uint32_t bare) { return Oid{catalog} << 32 | bare; }
constexpr uint32_t CatalogOf(Oid oid) { return oid >> 32; }
// As the server has it.
constexpr uint32_t Bare(Oid oid) { return static_cast<uint32_t>(oid); }

constexpr bool IsRelation(Oid oid) { return CatalogOf(oid) == 0; }
constexpr bool IsSchema(Oid oid) { return CatalogOf(oid) == kSchemaCatalog; }

}  // namespace tablegc
