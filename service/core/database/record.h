#pragma once

#include <span>
#include <string>
#include <variant>

#include "service/core/database/configuration.h"
#include "service/core/database/control_state.h"
#include "service/core/database/model.h"
#include "service/core/database/run.h"
#include "service/core/database/table.h"

// The changes that Store::Write() makes to the `tablegc` schema. The structs hold references, so
// the caller must keep their arguments alive.

namespace tablegc {

struct MarkedTable {
  TableId id;
  TableName name;
  Marks marks;
};

namespace record {

// Replaces the stored configuration of that name.
struct SaveConfiguration {
  const StoredConfiguration& configuration;
};

// Sets StoredConfiguration::used_at to now.
struct TouchConfiguration {
  const std::string& name;
};

struct ForgetConfiguration {
  const std::string& name;
};

// Stores the term, the archive, the registry and the flag of each table's quarantine, and leaves
// the rest of the mark as it is. A quarantine that has ended, or whose mark is locked, is skipped.
struct TightenQuarantines {
  std::span<const MarkedTable> tables;
};

// A verdict, as owners see it in SQL.
struct Prospect {
  const Table* table;
  std::string_view state;
  Reason reason;
  std::optional<Action> action;
  std::string_view rule;
  absl::Time due_at;
};

// Replaces the stored verdicts whose OIDs are above `after` and up to `until`.
struct SaveOutlook {
  Oid after;
  Oid until;
  std::span<const Prospect> prospects;
};

// Sets ControlState::alive_at to now. After a restart or a failover, the store also skips some run
// ids, because the latest runs may have been lost and their ids must not be used again.
struct ReportIn {
  Absence absence;
};

struct SetPaused {
  bool paused;
  std::string note;
};

// Forgets the tables that no longer exist. Deletes ledger rows and runs older than `retention`,
// unless the run still has tables in quarantine. If a table has been renamed, clears the name in
// its sighting, so that the table counts as renamed even if it gets the old name back. Drops empty
// quarantine schemas.
struct Tidy {
  absl::Duration retention;
};

// Stores each table's mark of this kind, or removes it if the table has none. What
// TightenQuarantines has stored for the same quarantine stays in force.
struct SaveMarks {
  MarkKind kind;
  std::span<const MarkedTable> tables;
};

// Stores each sighting if MergeSighting() would. The merge has to be atomic with the write, so each
// back end does it. While a table keeps its name, its use is never forgotten: `used` stays set, and
// neither `idle_since` nor `used_at` moves backwards.
struct SaveSightings {
  std::span<const StoredSighting> sightings;
  // The tables have just been restored, so the sightings also replace those from the quarantine.
  bool restored = false;
};

// Records that tablegc itself may read the rows of these tables from now until `lasting` has
// passed, so that surveys do not take those reads for use.
struct NoteOwnReading {
  Oids tables;
  absl::Duration lasting;
};

// Records that the standbys in `names` are streaming now, and that the configuration has no
// connection through which it could count their reads.
struct NoteUnseenStandbys {
  const std::string& configuration;
  std::span<const std::string> names;
};

// Records that every table that was in these schemas at `time` has a sighting. Those sightings
// include the reads of each NoteOwnReading that had ended by then, so such notes are deleted.
struct SaveSurvey {
  std::span<const std::string> schema_globs;
  absl::Time time;
};

// Completes a request that this transaction has claimed.
struct SaveRequest {
  const std::string& id;
  Oids tables;
};

struct Append {
  std::span<const LedgerEntry> entries;
};

// Stores the run, which also shows that the run is alive. Leaves Run::cancel_requested as it is.
struct SaveRun {
  const Run& run;
};

struct RequestCancel {
  RunId run;
};

// Marks runs as interrupted, and takes their counts from the ledger. This applies to the runs of
// `live.instance` that started outside the times in `live`, and to any run that has not been saved
// for `silence`.
struct InterruptRuns {
  const LiveRuns& live;
  absl::Duration silence;
};

struct SaveModel {
  const StoredModel& model;
};

}  // namespace record

using Record =
    std::variant<record::SaveConfiguration, record::TouchConfiguration, record::ForgetConfiguration,
                 record::TightenQuarantines, record::SaveOutlook, record::ReportIn,
                 record::SetPaused, record::Tidy, record::SaveMarks, record::SaveSightings,
                 record::SaveSurvey, record::SaveRequest, record::Append, record::SaveRun,
                 record::RequestCancel, record::InterruptRuns, record::SaveModel,
                 record::NoteOwnReading, record::NoteUnseenStandbys>;

}  // namespace tablegc
