#include "service/postgres/archive_records.h"

#include <map>
#include <set>

#include "service/postgres/objects.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// A state that this program does not know is read as kComplete, so that the archive is left alone
// and not cleaned up as unfinished.
Archive ReadArchive(Row& row) {
  return {row.Int(),
          row.Enum<ArchiveState>().value_or(ArchiveState::kComplete),
          {row.Text(), row.Int(), row.Text()},
          row.Text(),
          row.Text(),
          row.Time(),
          row.Text(),
          row.Time(),
          row.Texts(),
          row.Enum<Claim>().value_or(Claim::kNone),
          row.Duration(),
          row.Int()};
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
  if (version_ == 0) return std::vector<std::pair<Oid, Archiving>>();
  return session_.All(sql::kArchiveProgress, {tables}, [](Row& row) {
    return std::pair<Oid, Archiving>{
        row.Id(),
        {row.Bool(),
         {.count = row.Int(), .epoch = row.Int(), .writes = row.Int(), .index_scans = row.Int()},
         row.Text(),
         row.Int(),
         row.Int(),
         row.Bool(),
         row.Text(),
         row.Time()}};
  });
}

absl::StatusOr<std::vector<int64_t>> PostgresArchiveRecords::CountDumpLocks(Oids tables) {
  return session_.All(sql::kDumpLocks, {tables}, &Row::Int);
}

absl::StatusOr<std::string> PostgresArchiveRecords::TakeOverFrom(const std::string& former_server) {
  return session_.One(sql::kTakeOverArchives, {former_server}, &Row::Text);
}

absl::StatusOr<int64_t> PostgresArchiveRecords::CountUnclaimed() {
  if (version_ == 0) return 0;
  return session_.One(
      "SELECT count(*) FROM tablegc.archives WHERE state = 'complete'"
      " AND owner_database IS DISTINCT FROM (SELECT tablegc.this_database())",
      {}, &Row::Int);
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
                table.usage.epoch, table.usage.writes, table.usage.index_scans, up.parent,
                up.parent_name.schema, up.parent_name.table, up.bound);
  }
  return session_.One(
      sql::kBeginArchive,
      {archive.file.place, archive.rule, archive.instance, archive.keep_for, archive.part_of, rows},
      &Row::Int);
}

absl::Status PostgresArchiveRecords::Save(const Archive& archive, ArchiveState from) {
  ASSIGN_OR_RETURN(const bool saved,
                   session_.One(sql::kSaveArchive,
                                {archive.id, from, archive.state, archive.file.bytes,
                                 archive.file.sha256, archive.error, archive.keep_for},
                                &Row::Bool));
  return saved ? absl::OkStatus()
               : absl::AbortedError("another instance has taken over the archive");
}

absl::Status PostgresArchiveRecords::SaveProofs(std::span<const ProofRecord> proofs,
                                                absl::Duration retry_in) {
  Columns rows(4);
  for (const ProofRecord& proof : proofs)
    rows.AddRow(proof.archive, proof.table, proof.fingerprint, proof.failure);
  return session_.Execute(sql::kSaveProofs, {rows, retry_in});
}

absl::Status PostgresArchiveRecords::Outdate(Oids tables) {
  return session_.Execute(sql::kOutdateArchived, {tables});
}

absl::StatusOr<std::vector<ArchivedUnit>> PostgresArchiveRecords::Find(const ArchiveQuery& query) {
  std::vector<ArchivedUnit> units;
  if (version_ == 0) return units;
  // The ids of earlier archives, for each unit.
  std::map<size_t, std::set<Oid, std::greater<>>> earlier;

  RETURN_IF_ERROR(session_.Query(
      sql::kFindArchived,
      {NameColumns(query.names), query.oid, query.run, query.schema, query.not_restored},
      [&](Row& row) {
        ArchivedTable member = ReadArchivedTable(row);
        ArchivedUnit& unit = row.Bool() ? units.emplace_back() : units.back();
        unit.rule = row.Text();
        unit.returned = row.Bool();
        unit.files[member.archive] = {row.Text(), row.Int(), row.Text()};
        unit.members.push_back(std::move(member));
        for (Oid id : row.Ids()) earlier[units.size() - 1].insert(id);
        if (std::string doubt = row.Text(); !doubt.empty()) unit.doubt = std::move(doubt);
        const std::vector<std::string> names = row.Texts();
        for (size_t i = 0; i + 3 < names.size(); i += 4)
          unit.displaced[{names[i], names[i + 1]}] = {names[i + 2], names[i + 3]};
      }));
  std::map<Oid, ArchiveFile> files;
  for (const auto& [unit, ids] : earlier) {
    for (Oid id : ids) {
      if (!files.contains(id)) {
        ASSIGN_OR_RETURN(const Archive archive, Get(static_cast<int64_t>(id)));
        files[id] = archive.file;
      }
      units[unit].before_a_reset.push_back(files.at(id));
    }
  }
  return units;
}

absl::StatusOr<std::vector<Whereabouts>> PostgresArchiveRecords::Locate(
    std::span<const TableName> names) {
  return session_.All(sql::kLocateNames, {NameColumns(names)}, [](Row& row) {
    Whereabouts where = {row.Bool(), row.Bool()};
    if (!row.IsNull()) where.moved = row.Name();
    return where;
  });
}

absl::Status PostgresArchiveRecords::NoteLoaded(std::span<const TableName> roots) {
  return session_.Execute(sql::kNoteLoaded, {NameColumns(roots)});
}

absl::Status PostgresArchiveRecords::NoteReturning(
    std::span<const std::pair<TableName, TableName>> names) {
  Columns rows(4);
  for (const auto& [from, to] : names) rows.AddRow(from.schema, from.table, to.schema, to.table);
  return session_.Execute(sql::kNoteReturning, {rows});
}

}  // namespace tablegc::postgres
