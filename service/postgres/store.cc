#include "service/postgres/store.h"

#include "service/postgres/migrations.h"
#include "service/postgres/objects.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {

// `version_` is never cleared. If the schema vanishes, reads must fail rather than find no holds.
absl::Status PostgresStore::Open(Opening opening) {
  ASSIGN_OR_RETURN(int64_t version, StoredVersion(session_, opening == Opening::kAsItIs));
  if (opening != Opening::kAsItIs && version < kVersion) {
    RETURN_IF_ERROR(Migrate(session_, opening == Opening::kInstallThoughPublished));
    version = kVersion;
  }
  if (version == 0 && version_ != 0) {
    return Refused(
        "schema tablegc has vanished, and the holds and leases with it. Restore it, or restart "
        "tablegcd with start_paused: true and put the holds back before you resume");
  }
  if (version < version_) {
    return Refused("schema tablegc has gone back to version {}. Restart tablegcd to migrate it",
                   version);
  }
  if (version != 0 && version < kVersion) {
    absl::Status error = Refused(
        "schema tablegc is at version {}, and this tablegc needs {}. A read-only command does not "
        "migrate it. To migrate the schema, start the service or run `tablegc migrate`; earlier "
        "releases then stop working on this database",
        version, kVersion);
    error.SetPayload(kNotMigrated, absl::Cord());
    return error;
  }
  version_ = version;
  return absl::OkStatus();
}

absl::Status PostgresStore::Write(const Record& record) {
  return std::visit([this](const auto& which) { return Execute(which); }, record);
}

absl::StatusOr<ControlState> PostgresStore::ReadControlState() {
  if (version_ == 0) {
    return session_.One("SELECT date_part('epoch', clock_timestamp())", {},
                        [](Row& row) { return ControlState{row.Time()}; });
  }
  return session_.One(sql::kControlState, {}, [](Row& row) {
    return ControlState{row.Time(), row.Time(), row.Time(), {row.Time(), row.Time()},
                        row.Bool(), row.Text(), row.Bool(), row.Bool(),
                        row.Int()};
  });
}

absl::Status PostgresStore::Execute(const record::ReportIn& report) {
  return session_.Execute(sql::kReportIn, {report.absence.since, report.absence.until});
}

absl::Status PostgresStore::Execute(const record::SaveOutlook& save) {
  constexpr size_t kWidth = 10;
  Columns rows(kWidth);
  for (const auto& [table, state, reason, action, rule, due_at] : save.prospects) {
    rows.AddRow(table->id.oid, table->name.schema, table->name.table,
                NullIfEmpty(table->quarantine() ? Display(table->known_as()) : ""), state, reason,
                action, NullIfEmpty(rule), due_at, table->marks().hold || table->marks().lease);
  }
  return session_.Execute(sql::kSaveOutlook, {save.after, save.until, rows});
}

absl::Status PostgresStore::Execute(const record::SetPaused& pause) {
  return session_.Execute("UPDATE tablegc.control SET paused = $1, pause_note = $2",
                          {pause.paused, pause.note});
}

absl::Status PostgresStore::Execute(const record::Tidy& tidy) {
  RETURN_IF_ERROR(session_.Execute(sql::kTidyHistory, {tidy.retention}));
  // An event trigger may refuse the DROP SCHEMA. An empty schema does no harm, so the survey
  // continues.
  RETURN_IF_ERROR(session_.Execute("SAVEPOINT emptying"));
  if (const absl::Status dropped = session_.ExecuteEach(
          sql::kEmptyQuarantineSchemas, {kQuarantinePrefix, kAdvisoryKey, kLoadingSlot});
      !dropped.ok()) {
    RETURN_IF_ERROR(session_.Execute("ROLLBACK TO emptying").ok() ? absl::OkStatus() : dropped);
  }
  RETURN_IF_ERROR(session_.Execute(sql::kTidyMarks));
  return session_.Execute(WithObjects(sql::kTidySightings));
}

}  // namespace tablegc::postgres
