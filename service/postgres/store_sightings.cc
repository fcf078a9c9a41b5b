#include <algorithm>

#include "common/status.h"
#include "fmt/format.h"
#include "service/postgres/objects.h"
#include "service/postgres/spans.h"
#include "service/postgres/sql.h"
#include "service/postgres/store.h"

namespace tablegc::postgres {
namespace {

StoredSighting ReadSighting(Row& row) {
  StoredSighting stored = {{row.Id(), Bare(row.Id())}, row.Name(), {row.Time()}};
  const bool idle_from_the_start = row.IsNull();
  stored.sighting.idle_since = row.Time();
  if (idle_from_the_start) stored.sighting.idle_since = stored.sighting.first_seen;
  stored.sighting.renamed = row.Bool();
  stored.sighting.used = row.Bool();
  stored.sighting.used_at = row.OptionalTime().value_or(absl::InfinitePast());
  if (row.IsNull()) return stored;
  const auto next = [&row] { return row.OptionalInt().value_or(Usage::kUnknown); };
  stored.sighting.usage =
      Usage{row.Int(), row.Int(), row.Int(), next(), next(), next(), next(), next(), next()};
  return stored;
}

}  // namespace

absl::StatusOr<std::vector<StoredSighting>> PostgresStore::ReadSightings(Oids tables) {
  std::vector<StoredSighting> sightings;
  if (version_ == 0) return sightings;
  sightings.reserve(tables.size());
  RETURN_IF_ERROR(QuerySpans(session_, sql::kReadSightings, tables,
                             [&](Row& row) { sightings.push_back(ReadSighting(row)); }));
  return sightings;
}

absl::Status PostgresStore::Execute(const record::SaveSightings& save) {
  Columns rows;
  for (const auto& [id, name, seen] : save.sightings) {
    const auto part = [&usage = seen.usage](int64_t Usage::* field) {
      return usage && (*usage).*field != Usage::kUnknown ? std::optional((*usage).*field)
                                                         : std::nullopt;
    };
    rows.AddRow(Bare(id.oid), id.row_type, name.schema, name.table, seen.first_seen,
                seen.idle_since, part(&Usage::count), part(&Usage::epoch), part(&Usage::dumps),
                seen.renamed, seen.used, part(&Usage::writes), CatalogOf(id.oid),
                part(&Usage::deletes), part(&Usage::index_scans), part(&Usage::rows_read),
                part(&Usage::calls), part(&Usage::polls),
                seen.used_at == absl::InfinitePast() ? Param() : Encode(seen.used_at));
  }
  return rows.empty()
             ? absl::OkStatus()
             : session_.Execute(sql::kSaveSightings, {rows, kQuarantinePrefix, save.restored});
}

absl::Status PostgresStore::Execute(const record::NoteOwnReading& note) {
  return session_.Execute(sql::kNoteOwnReading, {note.tables, note.lasting});
}

absl::StatusOr<std::vector<Oid>> PostgresStore::FindReadByUs(Oids tables) {
  return AllIfInstalled(
      "SELECT relid FROM tablegc.sightings WHERE read_until IS NOT NULL INTERSECT SELECT "
      "unnest($1::oid[])",
      {Relations(tables)}, &Row::Id);
}

absl::Status PostgresStore::Execute(const record::NoteUnseenStandbys& note) {
  return session_.Execute(
      "INSERT INTO tablegc.unseen_standbys SELECT DISTINCT $1::text, unnest($2::text[]), now()"
      " ON CONFLICT (configuration, name) DO UPDATE SET seen_at = excluded.seen_at",
      {note.configuration, note.names});
}

absl::StatusOr<std::map<std::string, absl::Time>> PostgresStore::ReadUnseenStandbys(
    const std::string& configuration) {
  ASSIGN_OR_RETURN(const auto rows,
                   AllIfInstalled("SELECT name, date_part('epoch', seen_at) FROM "
                                  "tablegc.unseen_standbys WHERE configuration = $1",
                                  {configuration}, [](Row& row) {
                                    return std::pair<std::string, absl::Time>{row.Text(),
                                                                              row.Time()};
                                  }));
  return std::map(rows.begin(), rows.end());
}

absl::StatusOr<std::vector<Oid>> PostgresStore::FindAddedTo(Oids objects) {
  return session_.All(sql::kAddedTo, {ByCatalog(objects)}, &Row::Id);
}

absl::StatusOr<std::map<std::string, absl::Time>> PostgresStore::ReadSurveyTimes() {
  std::map<std::string, absl::Time> times;
  if (version_ == 0) return times;
  RETURN_IF_ERROR(session_.Query("SELECT schema_glob, date_part('epoch', at) FROM tablegc.surveys",
                                 {}, [&](Row& row) { times.insert({row.Text(), row.Time()}); }));
  return times;
}

absl::Status PostgresStore::Execute(const record::SaveSurvey& save) {
  RETURN_IF_ERROR(session_.Execute(
      "UPDATE tablegc.sightings SET read_until = NULL WHERE read_until < $1", {save.time}));
  return session_.Execute(sql::kSaveSurvey, {save.schema_globs, save.time});
}

}  // namespace tablegc::postgres
