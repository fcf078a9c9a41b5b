#include "service/postgres/archive/row_proof.h"

#include "common/chunks.h"
#include "common/status.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// The count of the rows, and a sum of their hashes that does not depend on their order.
std::string Digest(const std::string& source) {
  return fmt::format(
      "(SELECT ROW(count(*), sum(hashtextextended(ROW(t.*)::text COLLATE \"C\", 0)))::text FROM "
      "{})",
      source);
}

// Whether the view's query still returns the rows that the view holds. The query scans the unit's
// tables. The transaction records those scans as our own before the session reports them, so they
// do not count as use.
absl::StatusOr<bool> QueryMatchesStoredRows(DirectConnection& connection, const ArchivedTable& view,
                                            const std::string& query,
                                            const std::vector<Oid>& relations) {
  std::vector<std::string> scans;
  RETURN_IF_ERROR(connection.Query(sql::kOwnScans, {relations}, [&](Row& row) {
    scans = {row.Text(), row.Text(), row.Text()};
  }));
  RETURN_IF_ERROR(
      connection.Execute("SAVEPOINT query; SET LOCAL transaction_read_only = on; SET LOCAL "
                         "enable_seqscan = on; SET LOCAL enable_bitmapscan = on"));
  const absl::StatusOr<std::vector<std::string>> same = connection.Texts(
      fmt::format("SELECT {} = {}", Digest(Quote(view.name) + " t TABLESAMPLE SYSTEM (100)"),
                  Digest("(" + query + ") t")));
  RETURN_IF_ERROR(connection.Execute("ROLLBACK TO query"));
  RETURN_IF_ERROR(connection.Execute(sql::kAddOwnScans, {scans[0], scans[1], scans[2]}));
  RETURN_IF_ERROR(same.status());
  return same->front() == "t";
}

absl::Status CheckMaterializedView(DirectConnection& connection, const ArchivedTable& view,
                                   const ArchivedUnit& unit) {
  std::vector<Oid> relations;
  for (const ArchivedTable& member : unit.members) {
    if (IsRelation(member.id.oid)) relations.push_back(member.id.oid);
  }
  std::string query;
  std::string doubt;
  RETURN_IF_ERROR(connection.Query(sql::kViewSources, {view.id.oid, relations}, [&](Row& row) {
    query = row.Text();
    doubt = text::Printable(row.Text());
  }));
  if (doubt.empty()) {
    RETURN_IF_ERROR(connection.Execute("BEGIN"));
    const absl::StatusOr<bool> same = QueryMatchesStoredRows(connection, view, query, relations);
    RETURN_IF_ERROR(connection.Execute("COMMIT"));
    RETURN_IF_ERROR(same.status());
    if (*same) return absl::OkStatus();
    doubt = "gives other rows now";
  }
  return Refused(
      "an archive cannot hold the rows of a materialized view, and a refresh would not bring them "
      "back: its query {}",
      doubt);
}

struct Counted {
  int64_t rows = 0;
  std::string fault;  // Why some row could not be restored as it is. Empty if all can.
};

// Runs some queries of count_rows.sql in one round trip.
absl::StatusOr<std::vector<Counted>> Count(DirectConnection& connection,
                                           const std::string& queries) {
  std::vector<Counted> counts;
  RETURN_IF_ERROR(
      connection.Query(queries, {}, [&](Row& row) { counts.push_back({row.Int(), row.Text()}); }));
  return counts;
}

absl::StatusOr<Counted> CountAlone(DirectConnection& connection, const std::string& query,
                                   const ArchivedTable& table) {
  ASSIGN_OR_RETURN(const std::vector<std::string> prepare,
                   connection.Texts(sql::kPrepareIndexes, {table.id.oid}));
  for (const std::string& statements : prepare) {
    absl::Status status = connection.Execute("BEGIN; " + statements);
    status.Update(connection.Execute("ROLLBACK"));
    RETURN_IF_ERROR(status);
  }
  ASSIGN_OR_RETURN(const std::vector<Counted> counts, Count(connection, query));
  return counts.front();
}

absl::Status CheckRelation(DirectConnection& connection, const absl::StatusOr<Counted>& counted,
                           const ArchivedTable& table, const ArchivedUnit& unit, int64_t archived) {
  RETURN_IF_ERROR(counted.status());
  const auto& [rows, fault] = *counted;
  if (!fault.empty()) return Refused("{}", text::Printable(fault));
  if (table.kind == Kind::kMaterializedView)
    return rows == 0 ? absl::OkStatus() : CheckMaterializedView(connection, table, unit);
  if (rows == archived) return absl::OkStatus();
  return absl::DataLossError(fmt::format("it has {}, and the archive has {}",
                                         text::Plural(rows, "row"), text::FormatCount(archived)));
}

}  // namespace

absl::Status ProveRows(DirectConnection& connection, std::span<const ArchivedUnit> units,
                       const std::map<TableName, int64_t>& archived_rows, Oids simple_types,
                       std::vector<Proof>& proofs) {
  std::vector<Oid> oids;
  std::vector<std::pair<size_t, const ArchivedTable*>> tables;
  for (size_t unit = 0; unit < units.size(); ++unit) {
    for (const ArchivedTable& member : units[unit].members) {
      if (!IsRelation(member.id.oid)) continue;
      oids.push_back(member.id.oid);
      tables.emplace_back(unit, &member);
    }
  }
  constexpr size_t kAtOnce = 50;  // Counting locks each table and its indexes.
  for (const Oids some : Chunks<Oid>(oids, kAtOnce)) {
    std::vector<size_t> places;
    std::vector<std::string> queries;
    RETURN_IF_ERROR(connection.Query(sql::kCountRows, {some, simple_types}, [&](Row& row) {
      places.push_back(some.data() - oids.data() + row.Int());
      queries.push_back(row.Text());
    }));
    // If one of the queries fails, each is run alone.
    const absl::StatusOr<std::vector<Counted>> together =
        Count(connection, fmt::format("{}", fmt::join(queries, ";")));
    for (size_t i = 0; i < places.size(); ++i) {
      const auto [unit, table] = tables[places[i]];
      Proof& proof = proofs[unit];
      if (!proof.failure.empty()) continue;
      const auto archived = archived_rows.find(table->name);
      const absl::Status status = CheckRelation(
          connection, together.ok() ? (*together)[i] : CountAlone(connection, queries[i], *table),
          *table, units[unit], archived == archived_rows.end() ? 0 : archived->second);
      if (absl::IsUnavailable(status) || absl::IsCancelled(status)) return status;
      if (status.ok()) continue;
      proof.failure = fmt::format("for {}, {}", Display(table->origin), Message(status));
      proof.file_at_fault = absl::IsDataLoss(status);
    }
  }
  return absl::OkStatus();
}

}  // namespace tablegc::postgres
