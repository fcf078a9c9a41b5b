#include "service/postgres/objects.h"

#include <algorithm>
#include <iterator>

#include "common/status.h"
#include "fmt/format.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {

std::vector<Oid> Relations(Oids oids) {
  std::vector<Oid> relations;
  std::ranges::copy_if(oids, std::back_inserter(relations), IsRelation);
  return relations;
}

std::vector<Oid> BareSchemas(Oids oids) {
  std::vector<Oid> schemas;
  for (Oid oid : oids) {
    if (IsSchema(oid)) schemas.push_back(Bare(oid));
  }
  return schemas;
}

std::vector<Oid> OtherObjects(Oids oids) {
  std::vector<Oid> others;
  std::ranges::copy_if(oids, std::back_inserter(others),
                       [](Oid oid) { return !IsRelation(oid) && !IsSchema(oid); });
  return others;
}

Columns NameColumns(std::span<const TableName> names) {
  Columns columns(2);
  for (const TableName& name : names) columns.AddRow(name.schema, name.table);
  return columns;
}

Columns ByCatalog(Oids oids) {
  Columns columns(2);
  for (Oid oid : oids) columns.AddRow(CatalogOf(oid), Bare(oid));
  return columns;
}

absl::Status QueryObjects(Session& session, Oids oids, RowReader read) {
  // Schemas have a query of their own. Every batch reads its schemas, and should not have to open
  // and lock a dozen catalogs to do so.
  if (const std::vector<Oid> schemas = BareSchemas(oids); !schemas.empty()) {
    RETURN_IF_ERROR(session.Query(sql::kSchemaObjects, {schemas}, read));
  }
  const std::vector<Oid> others = OtherObjects(oids);
  return others.empty() ? absl::OkStatus()
                        : session.Query(WithObjects(sql::kObjects), {ByCatalog(others)}, read);
}

std::string WithObjects(std::string_view query) {
  // A query can have only one WITH clause, so the query's own clause is appended to ours.
  constexpr std::string_view kWith = "\nWITH ";
  const size_t own = query.find(kWith);
  return fmt::format(
      "WITH objects(catalog, keyword, oid, name, schema, owner) AS NOT MATERIALIZED ({}){}{}",
      sql::kObjectCatalogs, own == std::string_view::npos ? "\n" : ",\n",
      own == std::string_view::npos ? query : query.substr(own + kWith.size()));
}

}  // namespace tablegc::postgres
