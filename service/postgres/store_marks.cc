#include <algorithm>

#include "service/postgres/objects.h"
#include "service/postgres/spans.h"
#include "service/postgres/sql.h"
#include "service/postgres/store.h"

namespace tablegc::postgres {
namespace {

Hold ReadHold(Row row) {
  return {.since = row.Time(),
          .caller = row.Text(),
          .note = row.Text(),
          .lost = row.Int(),
          .run = row.Int(),
          .until = row.OptionalTime().value_or(absl::InfiniteFuture()),
          .restore_asked_by = row.Text()};
}

std::optional<Lease> ReadLease(Row row) {
  const bool names_action = !row.IsNull();
  const std::optional<Action> action = row.Enum<Action>();
  if (names_action && (!action || !Acts(*action))) return std::nullopt;
  std::vector<TakeAlong> take_along;
  for (const std::string& word : row.Words()) {
    const std::optional<TakeAlong> more = FromName<TakeAlong>(word);
    if (!more) return std::nullopt;
    take_along.push_back(*more);
  }
  const bool names_term = !row.IsNull();
  const absl::Duration keep_for = row.Duration();
  return Lease{.name = row.Name(),
               .owner = row.Text(),
               .end = row.Time(),
               .ttl = row.Duration(),
               .action = action,
               .keep_for = names_term ? std::optional(keep_for) : std::nullopt,
               .released = row.Bool(),
               .caller = row.Text(),
               .take_along = std::move(take_along),
               .taken_by = row.Text(),
               .parent = row.Id()};
}

std::optional<Quarantine> ReadQuarantine(Row row) {
  const std::optional<Stage> stage = row.Enum<Stage>();
  const std::optional<Action> action = row.Enum<Action>();
  const std::optional<Reason> reason = row.Enum<Reason>();
  if (!stage || !action || !Acts(*action) || !reason) return std::nullopt;
  Quarantine mark = {.origin = row.Name(),
                     .schema = row.Text(),
                     .run = row.Int(),
                     .since = row.Time(),
                     .keep_for = row.Duration(),
                     .released = row.Bool(),
                     .stage = *stage,
                     .action = *action,
                     .cause = {*reason, row.Text()},
                     .unit_size = row.Int(),
                     .lost = row.Int(),
                     .back = {.caller = row.Text(), .alone = row.Bool(), .refusal = row.Text()},
                     .archive_to = row.Text(),
                     .archived_by = row.Text(),
                     .leased_by = row.Text(),
                     .unless_in = row.Text(),
                     .flag = row.Text(),
                     .flag_lifted = row.Bool(),
                     .archive_waived = row.Bool()};
  if (TableName name = row.Name(); !name.schema.empty()) mark.back.new_name = std::move(name);
  if (Attachment up = {row.Id(), row.Name(), row.Text()}; up.parent != 0) {
    mark.attachment = std::move(up);
  }
  return mark;
}

// Reads one row of queries/read_marks.sql into `marks`. After the mark's kind, the row has the
// columns of a hold, of a lease and of a quarantine, and only the group for that kind is used.
//
// Returns false if the mark has a kind, action, stage or other word that this program does not
// know. The caller then treats the table as held.
bool ReadMark(Row& row, Marks& marks) {
  const std::optional<MarkKind> kind = row.Enum<MarkKind>();
  const Row hold = row.Take(7);
  const Row lease = row.Take(12);
  if (!kind) return false;
  switch (*kind) {
    case MarkKind::kHold:
      marks.hold = ReadHold(hold);
      return true;
    case MarkKind::kLease:
      marks.lease = ReadLease(lease);
      return marks.lease.has_value();
    case MarkKind::kQuarantine:
      marks.quarantine = ReadQuarantine(row.Take(row.fields_left()));
      return marks.quarantine.has_value();
  }
  return false;
}

// Adds the table's mark of this kind to `rows`. Returns false if the table has no such mark.
bool AddMark(MarkKind kind, const MarkedTable& table, Columns& rows) {
  const auto add = [&](const auto&... values) {
    rows.AddRow(Bare(table.id.oid), table.id.row_type, table.name.schema, table.name.table,
                values...);
    return true;
  };
  const auto& [hold, lease, quarantine] = table.marks;
  switch (kind) {
    case MarkKind::kHold:
      return hold && add(hold->since, hold->caller, hold->note, hold->lost, hold->run,
                         hold->until == absl::InfiniteFuture() ? Param() : Encode(hold->until),
                         NullIfEmpty(hold->restore_asked_by));
    case MarkKind::kLease:
      return lease && add(lease->name.schema, lease->name.table, lease->owner, lease->end,
                          lease->ttl, lease->action, lease->keep_for, lease->released,
                          lease->caller, Encode(lease->take_along), lease->taken_by, lease->parent);
    case MarkKind::kQuarantine:
      if (!quarantine) return false;
      const Quarantine& mark = *quarantine;
      const Attachment up = mark.attachment.value_or(Attachment{});
      const TableName new_name = mark.back.new_name.value_or(TableName{});
      return add(mark.origin.schema, mark.origin.table, mark.schema, mark.run, mark.since,
                 mark.keep_for, mark.released, mark.stage, mark.action, mark.cause.reason,
                 mark.cause.source, mark.unit_size, mark.back.caller, mark.back.alone,
                 mark.back.refusal, new_name.schema, new_name.table, up.parent,
                 up.parent_name.schema, up.parent_name.table, up.bound, mark.lost, mark.archive_to,
                 mark.archived_by, mark.leased_by, mark.unless_in, mark.flag, mark.flag_lifted,
                 mark.archive_waived);
  }
  return false;
}

}  // namespace

absl::StatusOr<std::vector<MarkedTable>> PostgresStore::ReadMarks(Oids tables) {
  std::vector<MarkedTable> marked;
  if (version_ == 0) return marked;
  // Each batch empties the server's caches, which makes the query below slow to plan. Most batches
  // have no marks at all. The marks of schemas are stored under OID 0.
  std::vector<Oid> keys = Relations(tables);
  keys.push_back(0);
  ASSIGN_OR_RETURN(
      const bool any,
      session_.One("SELECT EXISTS (SELECT FROM unnest($1::oid[], $2::oid[]) s(low, high), LATERAL"
                   " (SELECT FROM tablegc.marks WHERE relid BETWEEN low AND high OFFSET 0) m)",
                   {SpanColumns(keys)}, &Row::Bool));
  if (!any) return marked;
  std::string wanted =
      "SELECT relid::oid::bigint AS id, v.* FROM unnest($1::oid[], $2::oid[]) s(low, high), LATERAL"
      " (SELECT * FROM tablegc.valid_marks WHERE relid BETWEEN low AND high OFFSET 0) v";
  std::vector<Oid> schemas;
  std::ranges::copy_if(tables, std::back_inserter(schemas), IsSchema);
  const bool with_schemas = !schemas.empty();
  if (with_schemas)
    wanted += " UNION ALL SELECT * FROM tablegc.schema_marks WHERE id = ANY ($3::bigint[])";
  const auto read = [&](Row& row) {
    const TableId id = {row.Id(), Bare(row.Id())};
    if (marked.empty() || marked.back().id != id) marked.push_back({id});
    Marks& marks = marked.back().marks;
    if (!ReadMark(row, marks) && !marks.hold) {
      marks.hold = {.caller = "tablegc", .note = "it has a mark that this version cannot read"};
    }
  };
  RETURN_IF_ERROR(QuerySpans(session_,
                             fmt::format("WITH marks AS ({})\n{}", wanted, sql::kReadMarks), tables,
                             read, with_schemas ? Params(schemas) : Params()));
  return marked;
}

absl::StatusOr<std::set<std::string>> PostgresStore::ReadHeldSchemas() {
  ASSIGN_OR_RETURN(const std::vector<std::string> names,
                   AllIfInstalled(sql::kHeldSchemas, {}, &Row::Text));
  return std::set(names.begin(), names.end());
}

absl::StatusOr<std::vector<Oid>> PostgresStore::FindMarked(const MarkQuery& query) {
  const TableName origin = query.origin.value_or(TableName{});
  if (version_ == 0 || (!query.detached_from.empty() && Relations(query.detached_from).empty()))
    return std::vector<Oid>();
  // Most searches find nothing, and this query is much quicker to plan than the one below.
  ASSIGN_OR_RETURN(const bool any,
                   session_.One("SELECT EXISTS (SELECT FROM tablegc.marks WHERE kind = $1"
                                " AND ($2::text IS NULL OR stage = $2::text))",
                                {query.kind, query.stage}, &Row::Bool));
  if (!any) return std::vector<Oid>();
  return session_.All(sql::kFindMarked,
                      {query.kind, query.owner, origin.schema, origin.table, query.oid, query.run,
                       query.stage, Relations(query.detached_from), query.to_be_archived,
                       query.origin_schema, query.restore_asked},
                      &Row::Id);
}

absl::Status PostgresStore::LockMarks(Oids tables) {
  if (tables.empty()) return absl::OkStatus();
  std::vector<Oid> bare(tables.size());
  std::ranges::transform(tables, bare.begin(), Bare);
  RETURN_IF_ERROR(session_.Execute(sql::kLockUnleased, {bare, kAdvisoryKey}));
  return session_.Execute(sql::kLockMarks, {Relations(tables), BareSchemas(tables)});
}

absl::Status PostgresStore::Execute(const record::SaveMarks& save) {
  static constexpr std::array kQueries = {sql::kSaveHolds, sql::kSaveLeases, sql::kSaveQuarantines};
  static_assert(kQueries.size() == NamesOf(MarkKind{}).size());
  std::vector<Oid> all;
  std::vector<Oid> removed;
  Columns rows;
  for (const MarkedTable& table : save.tables) {
    all.push_back(table.id.oid);
    if (!AddMark(save.kind, table, rows)) removed.push_back(table.id.oid);
  }
  // This deletes the marks that are to be removed, and also the marks that came through a restore
  // of the database. Such a mark has the table's old OID in its key, so the upsert would not
  // replace it.
  RETURN_IF_ERROR(
      session_.Execute("DELETE FROM tablegc.marks WHERE relid = ANY ($2::oid[]) AND kind = $1"
                       " AND (bound_relid <> relid OR relid IN (SELECT unnest($3::oid[])))",
                       {save.kind, Relations(all), Relations(removed)}));
  if (std::ranges::any_of(all, IsSchema)) {
    // After a restore of the database, the mark of another schema may still carry the OID that this
    // schema has now. So the marks are bound to their present OIDs first.
    RETURN_IF_ERROR(session_.Execute("SELECT tablegc.bind_schema_marks()"));
    RETURN_IF_ERROR(session_.Execute(
        "DELETE FROM tablegc.marks WHERE relid = 0 AND kind = $1 AND bound_relid = ANY ($2::oid[])",
        {save.kind, BareSchemas(removed)}));
  }
  if (rows.empty()) return absl::OkStatus();
  return session_.Execute(kQueries.at(static_cast<size_t>(save.kind)), {rows});
}

absl::Status PostgresStore::Execute(const record::TightenQuarantines& tighten) {
  Columns rows;
  for (const MarkedTable& table : tighten.tables) {
    const Quarantine& mark = *table.marks.quarantine;
    rows.AddRow(IsSchema(table.id.oid) ? 0 : table.id.oid, mark.schema, mark.since, mark.keep_for,
                mark.archive_to, mark.archived_by, mark.unless_in, mark.flag);
  }
  return rows.empty() ? absl::OkStatus() : session_.Execute(sql::kTightenQuarantines, {rows});
}

absl::StatusOr<Renewal> PostgresStore::Heartbeat(const std::string& owner,
                                                 std::optional<absl::Duration> ttl) {
  Renewal renewal;
  RETURN_IF_ERROR(session_.Query(sql::kHeartbeat, {owner, ttl},
                                 [&](Row& row) { renewal = {row.Int(), row.Time()}; }));
  return renewal;
}

absl::StatusOr<std::optional<std::vector<Oid>>> PostgresStore::ClaimRequest(const std::string& id) {
  return session_.One(sql::kClaimRequest, {id}, [](Row& row) -> std::optional<std::vector<Oid>> {
    if (row.IsNull()) return std::nullopt;
    return row.Ids();
  });
}

absl::Status PostgresStore::Execute(const record::SaveRequest& save) {
  return session_.Execute("UPDATE tablegc.requests SET relids = $2 WHERE id = $1",
                          {save.id, save.tables});
}

}  // namespace tablegc::postgres
