#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/database/run.h"
#include "service/core/database/table.h"

// What the database records about archives. The files themselves are behind Dumper.
namespace tablegc {

enum class ArchiveState : uint8_t { kWriting, kFailed, kComplete, kExpired };
constexpr auto NamesOf(ArchiveState) { return Names("writing", "failed", "complete", "expired"); }

// How this database is related to the one that wrote an archive.
enum class Claim : uint8_t {
  kOwner,
  // This is the same database of the same cluster, but the server has started since the archive was
  // written. A restart, a failover and a physical copy all look like that.
  kSuccessor,
  kNone,  // This database is a logical copy, or nothing is known about the writer.
};
constexpr auto NamesOf(Claim) { return Names("owner", "successor", "none"); }

struct ArchiveFile {
  std::string place;  // A path, or one of rclone's such as remote:bucket/name.dump.
  int64_t bytes = 0;
  std::string sha256;
};

struct Archive {
  int64_t id = 0;
  ArchiveState state = ArchiveState::kWriting;
  ArchiveFile file;
  std::string rule;
  std::string instance;  // The instance that writes the file.
  absl::Time saved_at;   // While the file is being written, this record is saved every second.
  std::string error;     // Set if the state is kFailed.
  // Since this time, none of the archive's tables has been in quarantine.
  absl::Time unneeded_since = absl::InfiniteFuture();
  std::vector<std::string> schemas;  // The schemas that its tables came from.
  Claim claim = Claim::kOwner;
  // The value of keep_archives_for that the owner last applied to this archive.
  absl::Duration keep_for = absl::InfiniteDuration();
  // A unit that is too large for one dump takes several archives. In every archive but the first,
  // this field holds the id of the first. The last archive contains the unit's root.
  int64_t part_of = 0;
};

// The record of one object in an archive. The record remains after the object is dropped.
struct ArchivedTable {
  int64_t archive = 0;
  TableId id;
  Kind kind = Kind::kTable;
  TableName name;  // Its name in quarantine, which is also its name in the file.
  TableName origin;
  std::string owner;
  RunId run = 0;  // The run that quarantined it.
  LedgerRoot root;
  int64_t bytes = 0;
  Usage usage;  // Its counters before the dump, plus the dump's own scan.
  std::optional<Attachment> attachment;
};

// One generation of a table, a tree or a whole schema. The root's name in quarantine identifies it.
struct ArchivedUnit {
  std::vector<ArchivedTable> members;    // The root comes first.
  std::map<int64_t, ArchiveFile> files;  // By ArchivedTable::archive.
  // Older archives of the same generation, newest first, that were written before the server's
  // counters were reset. If a crash caused the reset, only these archives have the rows of an
  // unlogged table.
  std::vector<ArchiveFile> before_a_reset;
  std::string rule;
  bool returned = false;  // It has been restored before.
  std::string doubt;      // Why the archive may lack something that the unit had. Usually empty.
  // The relations that the unit refers to and that have lost their names since the dump. The key is
  // the old name. The value is the relation's present name, or is empty if the relation was dropped
  // and another relation has taken the old name.
  std::map<TableName, TableName> displaced;

  const ArchivedTable& root() const { return members.front(); }
  bool is_schema() const { return root().kind == Kind::kSchema; }
  // The members that have a mark of their own in quarantine. A whole schema has one mark for all of
  // its contents.
  std::span<const ArchivedTable> marked_members() const {
    return std::span(members).first(is_schema() ? 1 : members.size());
  }
};

// Selects units that have a complete archive and are no longer in quarantine. A unit matches if one
// of its members matches all the fields that are set.
struct ArchiveQuery {
  std::vector<TableName> names;  // Original names, or names in quarantine.
  Oid oid = 0;
  RunId run = 0;
  std::string schema;  // A schema that the member came from, or was in during its quarantine.
  bool not_restored = false;
};

// What the proof of an archive has found out about one of its objects.
struct ProofRecord {
  int64_t archive = 0;
  Oid table = 0;
  std::string fingerprint;  // See ArchiveSession::Fingerprints().
  std::string failure;      // Empty if the object's unit has passed.
};

// Describes what has happened to an object that an archived definition refers to by name.
struct Whereabouts {
  bool exists = false;
  bool may_be_archived = false;  // Some archive has objects from this schema.
  // If the name is a name in quarantine, this is the name that a restore gave the object. Otherwise
  // this is the name that the object now has in quarantine.
  std::optional<TableName> moved;
};

// Reads and writes the records of archives, within one Transaction.
class ArchiveRecords {
 public:
  virtual ~ArchiveRecords() = default;

  // Returns how far the latest attempt to archive each table has got. A table is left out unless
  // that attempt included the table in the schema where it is now.
  virtual absl::StatusOr<std::vector<std::pair<Oid, Archiving>>> ReadProgress(Oids tables) = 0;
  // How many locks pg_dump takes for each of these objects.
  virtual absl::StatusOr<std::vector<int64_t>> CountDumpLocks(Oids tables) = 0;

  // Makes this server the owner of the archives that `former_server` owned, and returns the text
  // that identifies this server. A process that has worked on both servers has followed the
  // database through a restart or a failover.
  virtual absl::StatusOr<std::string> TakeOverFrom(const std::string& former_server) = 0;
  // How many complete archives this database has no claim to.
  virtual absl::StatusOr<int64_t> CountUnclaimed() = 0;

  // Returns the archives that are unfinished, have failed, or may expire. The call first records
  // which archives have no table left in quarantine.
  virtual absl::StatusOr<std::vector<Archive>> Unsettled() = 0;
  virtual absl::StatusOr<Archive> Get(int64_t id) = 0;

  // Returns the new archive's id.
  virtual absl::StatusOr<int64_t> Begin(const Archive& archive,
                                        std::span<const ArchivedTable> tables) = 0;
  // Returns Aborted if the stored state is not `from`, which means that another instance has given
  // up on the archive.
  virtual absl::Status Save(const Archive& archive, ArchiveState from) = 0;
  // Records the proofs. An object that has passed gets a row in the ledger. For an object that has
  // failed, the proof may be repeated after `retry_in`.
  virtual absl::Status SaveProofs(std::span<const ProofRecord> proofs, absl::Duration retry_in) = 0;

  // Marks the latest archives of these tables as outdated, so that the tables are archived again.
  virtual absl::Status Outdate(Oids tables) = 0;

  // The newest generation comes first.
  virtual absl::StatusOr<std::vector<ArchivedUnit>> Find(const ArchiveQuery& query) = 0;
  virtual absl::StatusOr<std::vector<Whereabouts>> Locate(std::span<const TableName> names) = 0;

  // Records that these units are in quarantine again, so that no later call resumes loading them.
  virtual absl::Status NoteLoaded(std::span<const TableName> roots) = 0;
  // Records the names that restored objects get. Each pair holds an object's name in quarantine and
  // its name after the restore.
  virtual absl::Status NoteReturning(std::span<const std::pair<TableName, TableName>> names) = 0;
};

}  // namespace tablegc
