#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "service/core/database/record.h"

namespace tablegc {

struct Renewal {
  int64_t tables = 0;
  absl::Time end;
};

// A field that is left empty does not filter. Results come newest first.
struct HistoryQuery {
  int64_t before_id = 0;
  std::optional<TableName> table;  // Matches the table's own name, or the name of its root.
  RunId run = 0;
  absl::Duration max_age = absl::InfiniteDuration();
  int limit = 1;
  // Folds the rows of one tree, event and run into one entry under the root's name. The entry takes
  // the place of the newest row. If `table` names a member, that member's rows are still returned.
  bool fold = false;
  bool marks = false;    // Include changes of marks, such as holds and releases.
  RunId undone_run = 0;  // Only the rows of the restores that undid this run.
  // A folded entry is matched by its root's name, and a schema by its own name.
  std::string schema_glob;
  std::string name_glob;
  std::string rule;
  std::string role;  // The role that owned the table.
};

// A field that is left empty does not filter. Released leases are left out. Results come newest
// first.
struct MarkQuery {
  MarkKind kind = MarkKind::kQuarantine;
  std::optional<std::string> owner;  // The owner of a lease.
  std::optional<TableName> origin;   // This field and the following ones are for quarantine marks.
  Oid oid = 0;
  RunId run = 0;
  std::optional<Stage> stage;
  Oids detached_from;
  bool to_be_archived = false;
  std::string origin_schema;
  bool restore_asked = false;  // For holds: only those with Hold::restore_asked_by.
};

struct RunQuery {
  RunId id = 0;  // Only a query by id or by request id reads Run::listed.
  std::string request_id;
  RunId before_id = 0;
  int limit = 1;
};

// Store::Open() attaches this payload to its error if the schema only needs to be migrated.
inline constexpr char kNotMigrated[] = "tablegc/not_migrated";

// The tables that may have rows.
struct FilledTables {
  // These take at most 8 MB, or are locked so that their size is unknown.
  std::vector<Oid> small;
  std::vector<Oid> others;  // These are larger, or have rows that are hidden from our role.
};

// Which transactions' rows Store::WasWrittenWhileIdle() takes to be new.
enum class Writers : uint8_t {
  kBegunSince,  // Transactions that first wrote after the table's idle time began.
  // Also any transaction that may still have been open when the table went into quarantine.
  kAlsoOpenAtTheMove,
};

enum class Opening : uint8_t {
  kAsItIs,
  // Creates or migrates the schema, unless a FOR ALL TABLES publication would send its tables to
  // subscribers.
  kInstall,
  kInstallThoughPublished,
};

// The `tablegc` schema, within one Transaction. Reads see what others have committed by the time of
// the call, and need not see this transaction's own writes.
class Store {
 public:
  virtual ~Store() = default;

  // Checks that the schema, if it exists, is one that this program may use. A schema of an earlier
  // version is refused unless `opening` installs. Until the schema exists,
  // ReadControlState() and the reads of marks, sightings and the model find nothing.
  virtual absl::Status Open(Opening opening) = 0;

  virtual absl::Status Write(const Record& record) = 0;

  virtual absl::StatusOr<ControlState> ReadControlState() = 0;
  // In the order of their names.
  virtual absl::StatusOr<std::vector<StoredConfiguration>> ReadConfigurations() = 0;

  // The result includes the marks of tables that this transaction has dropped. A mark that contains
  // a word which this program does not know is returned as a hold.
  virtual absl::StatusOr<std::vector<MarkedTable>> ReadMarks(Oids tables) = 0;
  // The names that held schemas have, or have had since they were held.
  virtual absl::StatusOr<std::set<std::string>> ReadHeldSchemas() = 0;
  virtual absl::StatusOr<std::vector<Oid>> FindMarked(const MarkQuery& query) = 0;
  // Until this transaction ends, no other caller changes the leases or the quarantine of these
  // tables.
  virtual absl::Status LockMarks(Oids tables) = 0;
  // Makes every lease of `owner` last at least `ttl` from now. Without `ttl`, the longest ttl among
  // those leases applies.
  virtual absl::StatusOr<Renewal> Heartbeat(const std::string& owner,
                                            std::optional<absl::Duration> ttl) = 0;

  virtual absl::StatusOr<std::vector<StoredSighting>> ReadSightings(Oids tables) = 0;
  // Whether the table has a row that was written after its sighting's `idle_since` was stored. For
  // a table in quarantine, every row written after the move counts. The call reads the whole table,
  // which adds to Usage::rows_read. A long read ends with any error that `checkpoint` returns, or
  // with Aborted if another session waits for its lock. Call this at most once per transaction.
  virtual absl::StatusOr<bool> WasWrittenWhileIdle(
      Oid table, Writers writers, absl::FunctionRef<absl::Status()> checkpoint) = 0;
  // A faster way to ask WasWrittenWhileIdle(), with Writers::kBegunSince, about many tables.
  // Returns the tables that still have to be asked about one by one: those that have a new row,
  // take over 1 MB or cannot be read. It locks one table at a time. Call this at most once per
  // transaction.
  virtual absl::StatusOr<std::vector<Oid>> ScreenForNewRows(Oids tables) = 0;
  // Returns the tables among `tables` whose rows tablegc itself may have read lately, as
  // record::NoteOwnReading has recorded.
  virtual absl::StatusOr<std::vector<Oid>> FindReadByUs(Oids tables) = 0;
  // The time of the last NoteUnseenStandbys for each standby of this configuration.
  virtual absl::StatusOr<std::map<std::string, absl::Time>> ReadUnseenStandbys(
      const std::string& configuration) = 0;
  virtual absl::StatusOr<FilledTables> FindFilled(Oids tables) = 0;
  // Returns the objects that have gained a member, a trigger, an enum label or the like during the
  // period that WasWrittenWhileIdle() looks at.
  virtual absl::StatusOr<std::vector<Oid>> FindAddedTo(Oids objects) = 0;
  // Returns when this caller's latest run started. If there is no such run, returns when the store
  // was installed, provided that the store outlasts the process.
  virtual absl::StatusOr<std::optional<absl::Time>> LastRunBy(const std::string& caller) = 0;
  // The latest SaveSurvey for each glob.
  virtual absl::StatusOr<std::map<std::string, absl::Time>> ReadSurveyTimes() = 0;

  // Returns the tables of an earlier request with this id, if there was such a request. Otherwise
  // this transaction claims the id, and any other call with the same id waits until this
  // transaction ends.
  virtual absl::StatusOr<std::optional<std::vector<Oid>>> ClaimRequest(const std::string& id) = 0;

  virtual absl::StatusOr<std::vector<LedgerEntry>> History(const HistoryQuery& query) = 0;
  // Returns the tables among `tables` for which `run` has a ledger row with this event.
  virtual absl::StatusOr<std::vector<Oid>> CollectedBy(RunId run, Event event, Oids tables) = 0;

  // Returns AlreadyExists if another run has the same request id.
  virtual absl::StatusOr<RunId> CreateRun(const Run& run) = 0;
  virtual absl::StatusOr<std::vector<Run>> Runs(const RunQuery& query) = 0;

  virtual absl::StatusOr<std::optional<StoredModel>> LoadModel() = 0;
};

}  // namespace tablegc
