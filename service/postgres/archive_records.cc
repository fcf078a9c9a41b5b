#include "service/postgres/archive_records.h"

#include "service/postgres/migrations.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// A state that this program does not know is one to leave alone.
Archive ReadArchive(Row& row) {
  return {row.Int(),
          row.Enum<ArchiveState>().value_or(ArchiveState::kComplete),
          {row.Text(), row.Int(), row.Text()},
          row.Text(),
          row.Text(),
          row.Time(),
          row.Text(),
          row.Time(),
          row.Texts()};
}

ArchivedTable ReadArchivedTable(Row& row) {
  ArchivedTable table = {row.Int(),
                         {row.Id(), Bare(row.Id())},
                         row.Enum<Kind>().value_or(Kind::kOther),
                         row.Name(),
                         row.Name(),
                         row.Text(),
                         row.Int(),
                         {row.Id(), row.Name()},
                         row.Int()};
  if (Attachment up = {row.Id(), row.Name(), row.Text()}; up.parent != 0)
    table.attachment = std::move(up);
  return table;
}

}  // namespace

absl::StatusOr<std::vector<std::pair<Oid, Archiving>>> PostgresArchiveRecords::ReadProgress(
    Oids tables) {
  if (version_ < kVersion) return std::vector<std::pair<Oid, Archiving>>();
  return session_.All(sql::kArchiveProgress, {tables}, [](Row& row) {
    return std::pair<Oid, Archiving>{row.Id(),
                                     {row.Bool(),
                                      {.count = row.Int(), .epoch = row.Int(), .writes = row.Int()},
                                      row.Text(),
                                      row.Int()}};
  });
}

absl::StatusOr<std::vector<Archive>> PostgresArchiveRecords::Unsettled() {
  RETURN_IF_ERROR(session_.Execute(sql::kSettleArchives));
  return session_.All(sql::kReadArchives, {0}, ReadArchive);
}

absl::StatusOr<Archive> PostgresArchiveRecords::Get(int64_t id) {
  return session_.One(sql::kReadArchives, {id}, ReadArchive);
}

absl::StatusOr<int64_t> PostgresArchiveRecords::Begin(const Archive& archive,
                                                      std::span<const ArchivedTable> tables) {
  Columns rows;
  for (const ArchivedTable& table : tables) {
    const Attachment up = table.attachment.value_or(Attachment{});
    rows.AddRow(table.id.oid, table.id.row_type, table.kind, table.name.schema, table.name.table,
                table.origin.schema, table.origin.table, table.owner, table.run, table.root.oid,
                table.root.name.schema, table.root.name.table, table.bytes, table.usage.count,
                table.usage.epoch, table.usage.writes, up.parent, up.parent_name.schema,
                up.parent_name.table, up.bound);
  }
  return session_.One(sql::kBeginArchive,
                      {archive.file.place, archive.rule, archive.instance, rows}, &Row::Int);
}

absl::Status PostgresArchiveRecords::Save(const Archive& archive, ArchiveState from) {
  ASSIGN_OR_RETURN(const bool saved,
                   session_.One(sql::kSaveArchive,
                                {archive.id, from, archive.state, archive.file.bytes,
                                 archive.file.sha256, archive.error},
                                &Row::Bool));
  return saved ? absl::OkStatus()
               : absl::AbortedError("another instance has taken over the archive");
}

absl::StatusOr<std::vector<ArchivedTable>> PostgresArchiveRecords::Find(const ArchiveQuery& query) {
  const TableName origin = query.origin.value_or(TableName{});
  return session_.All(sql::kFindArchived, {origin.schema, origin.table, query.oid, query.run},
                      ReadArchivedTable);
}

absl::Status PostgresArchiveRecords::Outdate(Oids tables) {
  return session_.Execute(sql::kOutdateArchived, {tables});
}

absl::Status PostgresArchiveRecords::NoteRestored(int64_t archive, Oids tables) {
  return session_.Execute(
      "UPDATE tablegc.archived SET restored = true WHERE archive = $1 AND id = ANY ($2::bigint[])",
      {archive, tables});
}

}  // namespace tablegc::postgres
