#pragma once

#include <span>
#include <string>
#include <variant>

#include "service/core/database/configuration.h"
#include "service/core/database/control_state.h"
#include "service/core/database/model.h"
#include "service/core/database/run.h"
#include "service/core/database/table.h"

// The changes that Store::Write() makes to the `tablegc` schema. They borrow what they name.

namespace tablegc {

struct MarkedTable {
  TableId id;
  TableName name;
  Marks marks;
};

// What stands for the hold on the schema that a table in quarantine has come from.
inline Hold HoldOfOldSchema(const Quarantine& mark) {
  return {.since = mark.since,
          .caller = "tablegc",
          .note = "its old schema " + Display(mark.origin.schema) + " is held",
          .inherited = true};
}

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
// the rest of its mark as it is. It passes over a quarantine that has ended or is locked.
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

// Replaces those whose OIDs are above `after` and up to `until`.
struct SaveOutlook {
  Oid after;
  Oid until;
  std::span<const Prospect> prospects;
};

// Sets ControlState::alive_at to now. After a restart or a failover it skips ahead in the runs'
// ids, since the latest runs may have been lost.
struct ReportIn {
  Absence absence;
};

struct SetPaused {
  bool paused;
  std::string note;
};

// Forgets tables that are gone, and ledger rows and runs older than `retention` unless the
// run still has tables in quarantine. Clears the name in the sighting of a table that no longer
// bears it, so that it counts as renamed even if it gets that name back. Removes empty quarantine
// schemas.
struct Tidy {
  absl::Duration retention;
};

// Stores each table's mark of this kind, or removes it if the table has none. What
// TightenQuarantines has stored for the same quarantine stays in force.
struct SaveMarks {
  MarkKind kind;
  std::span<const MarkedTable> tables;
};

// As far as MayReplace() allows. Under one name, use is never forgotten: `used` stays set, and
// neither `idle_since` nor `used_at` goes back.
struct SaveSightings {
  std::span<const StoredSighting> sightings;
};

// From now until this much later, the rows that are counted as read in these tables may be ours.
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

// Every table that was in these schemas at that time has a sighting. Those sightings also include
// the counts of each NoteOwnReading that had ended by then, so it is forgotten.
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

// Also shows that the run is alive. Leaves Run::cancel_requested as it is.
struct SaveRun {
  const Run& run;
};

struct RequestCancel {
  RunId run;
};

// Marks runs as interrupted, with their counts from the ledger: those of `live.instance` that are
// not live, and those not saved for `silence`.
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
