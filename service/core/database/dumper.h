#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "service/core/database/archives.h"

// The seam to the files of archives: writing them, proving them and loading them.
namespace tablegc {

// Long work calls this again and again. An error ends the work.
using Heartbeat = absl::FunctionRef<absl::Status()>;

struct ArchiveLimits {
  int64_t locks = 0;       // The most locks for a transaction that can be split.
  int64_t most_locks = 0;  // The most locks for a statement that cannot be split.
  absl::Duration max_stall;
};

// The outcome of proving one unit's archive.
struct Proof {
  std::string failure;         // Names the object and the cause. Empty if the unit has passed.
  bool file_at_fault = false;  // The fault is in the file, so only a new dump can help.
  std::vector<std::string> fingerprints;  // For each member.
};

struct LoadRequest {
  std::span<const ArchivedUnit> units;
  // For names that the units refer to, the names that those objects have now.
  std::map<TableName, TableName> aliases;
  bool rows_only = false;  // Make plain tables with the rows, and nothing else.
};

// The outcome of loading one unit.
struct Loaded {
  absl::Status status;               // If this is an error, the unit must not be restored.
  std::vector<std::string> missing;  // A sentence for each part that could not be made.
  std::vector<std::string> notes;
};

// Returns the schema that LoadRequest::rows_only loads into instead of this quarantine schema. The
// name differs so that the remains of an ordinary load are not in the way.
inline std::string RowsOnlySchema(std::string schema) {
  return schema.insert(kQuarantinePrefix.size(), "0");
}

// Works on archives over a direct connection, for one thread. Whenever the work blocks another
// session, it releases its locks within `max_stall`. The call then returns Aborted, unless it can
// try again. An ArchiveSession does not count as a running pg_dump or as a busy session.
class ArchiveSession {
 public:
  virtual ~ArchiveSession() = default;

  // Dumps these tables. The file gets its name only once it is durable and has been read back.
  // FailedPrecondition if one of the tables is to blame.
  virtual absl::StatusOr<ArchiveFile> Write(const std::string& place,
                                            std::span<const ArchivedTable> tables,
                                            Heartbeat heartbeat) = 0;

  // Checks the files of units that are still in quarantine, counts their rows, rehearses their
  // restore and compares the result with the units. Nothing of the rehearsal is committed. The call
  // reads the units' rows, but in a way that the server does not count as a scan.
  virtual absl::StatusOr<std::vector<Proof>> Prove(std::span<const ArchivedUnit> units) = 0;

  // Returns a digest for each of these relations and schemas. The digest covers everything that an
  // archive holds of the object, except rows.
  virtual absl::StatusOr<std::vector<std::string>> Fingerprints(
      std::span<const TableName> names) = 0;

  // Waits until no other session is loading, and keeps others out until this session ends.
  virtual absl::Status TakeLoadingTurn() = 0;
  // Returns the qualified names by which the unit's definitions refer to objects outside the unit.
  virtual absl::StatusOr<std::set<TableName>> References(const ArchivedUnit& unit) = 0;
  // Finds the unit's object that had `name`, originally or in quarantine, and returns the object's
  // name in quarantine.
  virtual absl::StatusOr<std::optional<TableName>> FindIn(const ArchivedUnit& unit,
                                                          const TableName& name) = 0;
  // Creates the units again under their names in quarantine. The call commits piece by piece, and
  // resumes where an earlier call was interrupted.
  virtual absl::StatusOr<std::vector<Loaded>> Load(const LoadRequest& request) = 0;
};

// Thread-safe.
class Dumper {
 public:
  virtual ~Dumper() = default;

  // The session connects when it first needs to. It calls `checkpoint` again and again, and an
  // error ends its work.
  virtual std::unique_ptr<ArchiveSession> Open(const ArchiveLimits& limits,
                                               std::function<absl::Status()> checkpoint) = 0;

  // Reads the whole file. DataLoss if it is no longer there, or if its checksum differs.
  virtual absl::Status Verify(const ArchiveFile& file, Heartbeat heartbeat) = 0;

  // Checks that there is a direct connection, that the client programs fit the server's version,
  // and that a file can be written to the destination.
  virtual absl::Status Check(const std::string& destination) = 0;

  // Removes the unfinished file that an attempt has left at `place`. Unless `only_draft` is set,
  // also removes the finished file. Returns OK if there is nothing to remove.
  virtual absl::Status Remove(const std::string& place, bool only_draft) = 0;
};

}  // namespace tablegc
