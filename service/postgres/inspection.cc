#include "service/postgres/inspection.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "common/chunks.h"
#include "service/postgres/closure.h"
#include "service/postgres/objects.h"
#include "service/postgres/spans.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// Small enough for the walk's hash tables to stay in the processor's cache.
constexpr size_t kTablesPerWalk = 5000;
constexpr size_t kFewTables = 500;  // Up to this many tables are all measured, since that is quick.

absl::Status ReadSilentTies(Session& session, Oids tables, std::vector<Tie>& ties) {
  const auto read = [&](Row& row) {
    ties.push_back({row.Id(), row.Enum<TieKind>().value_or(TieKind::kDependent), row.Text(),
                    row.Id(), row.Name(), row.Bool()});
  };
  RETURN_IF_ERROR(QuerySpans(session, sql::kTies, tables, read, {kQuarantinePrefix, tables}));

  ASSIGN_OR_RETURN(const auto installed, session.One(sql::kExtensionCatalogs, {}, [](Row& row) {
    return std::pair<bool, bool>{row.Bool(), row.Bool()};
  }));
  const auto claim = [&](const char* query, const std::string& extension) {
    return session.Query(query, {tables}, [&](Row& row) {
      ties.push_back({row.Id(), TieKind::kExtension, "extension " + extension + " manages it"});
    });
  };
  if (installed.first) RETURN_IF_ERROR(claim(sql::kTimescaledbTables, "timescaledb"));
  if (installed.second) RETURN_IF_ERROR(claim(sql::kCitusTables, "citus"));
  return absl::OkStatus();
}

// A schema's members have their own ties and footprints.
absl::Status InspectSchemas(Session& session, Oids schemas, Inspection& inspection) {
  constexpr int64_t kLocks = 2;  // One lock on the schema, and one that shuts out leases.
  for (Oid schema : schemas)
    inspection.footprints[MakeOid(kSchemaCatalog, schema)] = {.objects = kLocks};
  return session.Query(WithObjects(sql::kSchemaTies), {schemas}, [&](Row& row) {
    Tie& tie = inspection.ties.emplace_back(Tie{MakeOid(kSchemaCatalog, row.Id()),
                                                row.Enum<TieKind>().value_or(TieKind::kUnsupported),
                                                row.Text()});
    if (!row.IsNull()) tie.other = MakeOid(kSchemaCatalog, row.Id());
  });
}

absl::Status ReadExtensionTies(Session& session, Oids tables, std::vector<Tie>& ties) {
  return QuerySpans(session, sql::kExtensionMembers, tables, [&](Row& row) {
    ties.push_back({row.Id(), TieKind::kExtension, row.Text() + " owns it"});
  });
}

// Replaces estimated sizes with measured sizes. If the query fails, for example because a table is
// locked, the estimates remain.
absl::Status Measure(Session& session, Oids tables, bool all, Inspection& inspection) {
  const Bounds usual = session.bounds();
  session.SetBounds({.lock_wait = absl::Milliseconds(20), .statement = absl::Seconds(10)});
  RETURN_IF_ERROR(session.Execute("SAVEPOINT measuring"));
  absl::flat_hash_set<Oid> measured;
  const absl::Status status =
      session.Query(sql::kSizes, {SpanColumns(tables), tables, all}, [&](Row& row) {
        const auto known = inspection.footprints.find(row.Id());
        if (known == inspection.footprints.end() || row.IsNull()) return;
        known->second.pages = row.Int();
        measured.insert(known->first);
      });
  if (!status.ok()) RETURN_IF_ERROR(session.Execute("ROLLBACK TO measuring"));
  for (const auto& [oid, footprint] : inspection.footprints) {
    if (all && footprint.files > 0 && !measured.contains(oid)) inspection.estimated.push_back(oid);
  }
  session.SetBounds(usual);
  return session.Execute("RELEASE measuring");
}

}  // namespace

absl::StatusOr<Inspection> InspectTables(Session& session, Oids tables, Depth depth) {
  Inspection inspection;
  for (Oids chunk : Chunks(tables, kTablesPerWalk)) {
    if (depth != Depth::kIgnoredByRestrict) {
      RETURN_IF_ERROR(ReadExtensionTies(session, chunk, inspection.ties));
      std::vector<Oid> members;
      std::ranges::remove_copy_if(chunk, std::back_inserter(members), IsSchema);
      RETURN_IF_ERROR(ReadClosures(session, members, inspection));
    }
    RETURN_IF_ERROR(ReadSilentTies(session, Relations(chunk), inspection.ties));
  }
  AssignCastsToInspectedTypes(inspection.ties);
  if (const std::vector<Oid> schemas = BareSchemas(tables); !schemas.empty()) {
    RETURN_IF_ERROR(InspectSchemas(session, schemas, inspection));
  }
  if (depth < Depth::kMeasured) return inspection;
  const bool all = depth == Depth::kThorough || tables.size() <= kFewTables;
  RETURN_IF_ERROR(Measure(session, Relations(tables), all, inspection));
  return inspection;
}

}  // namespace tablegc::postgres
