// The methods of PostgresStore that search users' tables for newly written rows.

#include <algorithm>

#include "common/status.h"
#include "fmt/format.h"
#include "service/postgres/literals.h"
#include "service/postgres/sql.h"
#include "service/postgres/store.h"

namespace tablegc::postgres {
namespace {

// The transaction becomes read-only, since planning a query may run a function of the table's
// owner. With row_security off, a query fails if a policy would hide rows from it.
constexpr char kBeforeReading[] =
    "SET LOCAL transaction_read_only = on; SET LOCAL row_security = off;";

struct RowQuery {
  Oid table = 0;
  std::string text;
  bool readable = false;
};

// There is no query for a table that no longer exists, that has no sighting, or whose rows are all
// in its partitions.
absl::StatusOr<std::vector<RowQuery>> MakeRowQueries(Session& session, Oids tables,
                                                     Writers writers) {
  return session.All(sql::kWrittenWhileIdle, {tables, writers == Writers::kAlsoOpenAtTheMove},
                     [](Row& row) { return RowQuery{row.Id(), row.Text(), row.Bool()}; });
}

}  // namespace

absl::StatusOr<FilledTables> PostgresStore::FindFilled(Oids tables) {
  FilledTables filled;
  RETURN_IF_ERROR(session_.Query(sql::kFilledTables, {tables}, [&](Row& row) {
    const Oid table = row.Id();
    (row.Bool() ? filled.small : filled.others).push_back(table);
  }));
  return filled;
}

absl::StatusOr<std::vector<Oid>> PostgresStore::ScreenForNewRows(Oids tables) {
  ASSIGN_OR_RETURN(const std::vector<RowQuery> queries,
                   MakeRowQueries(session_, tables, Writers::kBegunSince));
  if (queries.empty()) return std::vector<Oid>();
  Columns columns;
  for (const RowQuery& query : queries) columns.AddRow(query.table, query.text);
  return session_.All(
      fmt::format("{} {}; SELECT unnest(current_setting('tablegc.uncleared')::oid[])",
                  kBeforeReading, DoBlock(WithLiterals(sql::kScreenRows, {columns}))),
      {}, &Row::Id);
}

absl::StatusOr<bool> PostgresStore::WasWrittenWhileIdle(
    Oid table, Writers writers, absl::FunctionRef<absl::Status()> checkpoint) {
  ASSIGN_OR_RETURN(const std::vector<RowQuery> queries,
                   MakeRowQueries(session_, {&table, 1}, writers));
  if (queries.empty()) return false;
  if (!queries.front().readable) {
    return absl::PermissionDeniedError("row-level security or a revoked SELECT right hides them");
  }
  RETURN_IF_ERROR(session_.ExecuteEach(sql::kPrepareIndexes, {table}));
  // The cursor also returns one in 500 of the old rows, so that no fetch takes long.
  RETURN_IF_ERROR(
      session_.Execute(fmt::format("{} DECLARE table_rows NO SCROLL CURSOR FOR SELECT is_new"
                                   " FROM ({}) t(is_new) WHERE is_new OR random() < 0.002",
                                   kBeforeReading, queries.front().text)));

  constexpr int kAtOnce = 10;
  const SteadyClock clock;
  absl::Time next_look = absl::InfinitePast();
  while (true) {
    ASSIGN_OR_RETURN(
        const std::vector<bool> is_new,
        session_.All(fmt::format("FETCH {} FROM table_rows", kAtOnce), {}, &Row::Bool));
    if (std::ranges::count(is_new, true) > 0) return true;
    if (std::ssize(is_new) < kAtOnce) return false;
    if (clock.Now() < next_look) continue;
    RETURN_IF_ERROR(checkpoint());
    ASSIGN_OR_RETURN(const bool in_the_way, session_.One(sql::kBlocksOthers, {}, &Row::Bool));
    if (in_the_way) return absl::AbortedError("another session wanted its lock");
    next_look = clock.Now() + session_.bounds().lock_wait;
  }
}

}  // namespace tablegc::postgres
