#pragma once

#include <cstdint>
#include <map>
#include <optional>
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

// Empty fields let everything through. Results come newest first.
struct HistoryQuery {
  int64_t before_id = 0;
  std::optional<TableName> table;  // Its own name, or its root's.
  RunId run = 0;
  absl::Duration max_age = absl::InfiniteDuration();
  int limit = 1;
  // The rows of one tree, event and run become one entry under the root's name, in the place of
  // the newest. A `table` that names a member still gives that member's rows.
  bool fold = false;
  bool marks = false;    // With holds, releases and the like.
  RunId undone_run = 0;  // Only the rows of the restores that undid this run.
};

// Empty fields let everything through. Released leases are left out. Results come newest first.
struct MarkQuery {
  MarkKind kind = MarkKind::kQuarantine;
  std::optional<std::string> owner;  // Of a lease.
  std::optional<TableName> origin;   // These are for quarantine.
  Oid oid = 0;
  RunId run = 0;
  std::optional<Stage> stage;
  Oids detached_from;
  bool to_be_archived = false;
  std::string origin_schema;
};

struct RunQuery {
  RunId id = 0;  // Only a query by id or by request id reads Run::listed.
  std::string request_id;
  RunId before_id = 0;
  int limit = 1;
};

// Store::Open() attaches this payload to its error if the schema only needs to be migrated.
inline constexpr char kNotMigrated[] = "tablegc/not_migrated";

// Which transactions' rows Store::WasWrittenWhileIdle() takes to be new.
enum class Writers : uint8_t {
  kBegunSince,         // Transactions that first wrote after the table's idle time began.
  kAlsoOpenAtTheMove,  // Also any that may still have been open when the table went into
                       // quarantine.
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

  // Includes marks of tables that this transaction has dropped. A mark with a word that this
  // program does not know is read as a hold. So is a hold on the schema that a table in quarantine
  // has come from.
  virtual absl::StatusOr<std::vector<MarkedTable>> ReadMarks(Oids tables) = 0;
  virtual absl::StatusOr<std::vector<Oid>> FindMarked(const MarkQuery& query) = 0;
  // Until this transaction ends, no other caller changes the leases or the quarantine of these
  // tables.
  virtual absl::Status LockMarks(Oids tables) = 0;
  // Makes every lease of `owner` last at least `ttl` from now; by default, their longest ttl.
  virtual absl::StatusOr<Renewal> Heartbeat(const std::string& owner,
                                            std::optional<absl::Duration> ttl) = 0;

  virtual absl::StatusOr<std::vector<StoredSighting>> ReadSightings(Oids tables) = 0;
  // Whether it has a row that was written after its sighting's `idle_since` was stored, or in
  // quarantine after its move. It reads the table whole, which adds to Usage::rows_read. A long
  // read ends with any error of `checkpoint`, and as Aborted if another session waits for its lock.
  // Once for each transaction.
  virtual absl::StatusOr<bool> WasWrittenWhileIdle(
      Oid table, Writers writers, absl::FunctionRef<absl::Status()> checkpoint) = 0;
  // Returns the tables among `tables` whose rows tablegc itself may have read lately, as
  // record::NoteOwnReading has recorded.
  virtual absl::StatusOr<std::vector<Oid>> FindReadByUs(Oids tables) = 0;
  // The time of the last NoteUnseenStandbys for each standby of this configuration.
  virtual absl::StatusOr<std::map<std::string, absl::Time>> ReadUnseenStandbys(
      const std::string& configuration) = 0;
  // Those that WasWrittenWhileIdle() can read at once, and that have rows.
  virtual absl::StatusOr<std::vector<Oid>> FindSmall(Oids tables) = 0;
  // Those that something has been added to in the same time: a member, a trigger, a label.
  virtual absl::StatusOr<std::vector<Oid>> FindAddedTo(Oids objects) = 0;
  // When this caller's latest run started. With none on record, when the store was installed, if it
  // outlasts the process.
  virtual absl::StatusOr<std::optional<absl::Time>> LastRunBy(const std::string& caller) = 0;
  // The latest SaveSurvey for each glob.
  virtual absl::StatusOr<std::map<std::string, absl::Time>> ReadSurveyTimes() = 0;

  // Returns the tables of an earlier request with this id, if there was one. Otherwise no other
  // transaction gets past this call with that id until this one has ended.
  virtual absl::StatusOr<std::optional<std::vector<Oid>>> ClaimRequest(const std::string& id) = 0;

  virtual absl::StatusOr<std::vector<LedgerEntry>> History(const HistoryQuery& query) = 0;
  // Those of `tables` that `run` has a ledger row with this event for.
  virtual absl::StatusOr<std::vector<Oid>> CollectedBy(RunId run, Event event, Oids tables) = 0;

  // AlreadyExists if a run has its request id.
  virtual absl::StatusOr<RunId> CreateRun(const Run& run) = 0;
  virtual absl::StatusOr<std::vector<Run>> Runs(const RunQuery& query) = 0;

  virtual absl::StatusOr<std::optional<StoredModel>> LoadModel() = 0;
};

}  // namespace tablegc
