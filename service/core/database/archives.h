#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "service/core/database/run.h"
#include "service/core/database/table.h"

// The seam to archives: the records in the database, and the programs that write and read the
// files.
namespace tablegc {

enum class ArchiveState : uint8_t { kWriting, kFailed, kComplete, kExpired };
constexpr auto NamesOf(ArchiveState) { return Names("writing", "failed", "complete", "expired"); }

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
  std::string instance;  // That writes it.
  absl::Time saved_at;   // That instance saves it every second meanwhile.
  std::string error;     // With kFailed.
  absl::Time unneeded_since =
      absl::InfiniteFuture();        // None of its tables is in quarantine any more.
  std::vector<std::string> schemas;  // The schemas that its tables came from.
};

// What an archive has of one object. It outlasts the object.
struct ArchivedTable {
  int64_t archive = 0;
  TableId id;
  Kind kind = Kind::kTable;
  TableName name;  // In quarantine, and so in the file.
  TableName origin;
  std::string owner;
  RunId run = 0;  // That quarantined it.
  LedgerRoot root;
  int64_t bytes = 0;
  Usage usage;  // Before the dump, but with the dump's own scan in its count.
  std::optional<Attachment> attachment;
};

// Fields that are set must all match. Results are of complete archives, and of objects that are
// gone.
struct ArchiveQuery {
  std::optional<TableName> origin;
  Oid oid = 0;
  RunId run = 0;  // Leaves out what has been brought back before.
};

// Within one Transaction.
class ArchiveRecords {
 public:
  virtual ~ArchiveRecords() = default;

  // For each of these that the latest attempt has included under its present name.
  virtual absl::StatusOr<std::vector<std::pair<Oid, Archiving>>> ReadProgress(Oids tables) = 0;

  // Those that are neither complete and needed, nor expired. It notes which are no longer needed.
  virtual absl::StatusOr<std::vector<Archive>> Unsettled() = 0;
  virtual absl::StatusOr<Archive> Get(int64_t id) = 0;

  // Returns its id.
  virtual absl::StatusOr<int64_t> Begin(const Archive& archive,
                                        std::span<const ArchivedTable> tables) = 0;
  // Aborted if another instance has given it up meanwhile. A complete one gets its ledger rows.
  virtual absl::Status Save(const Archive& archive, ArchiveState from) = 0;

  // They have to be archived again, with the rows that they have now.
  virtual absl::Status Outdate(Oids tables) = 0;

  // With their whole units.
  virtual absl::StatusOr<std::vector<ArchivedTable>> Find(const ArchiveQuery& query) = 0;
  virtual absl::Status NoteRestored(int64_t archive, Oids tables) = 0;
};

// Is called again and again while a program runs. An error ends the program.
using Heartbeat = absl::FunctionRef<absl::Status()>;

// A foreign key, as a statement that adds it.
struct DeferredKey {
  TableName table;
  std::string name;
  std::string statement;
};

struct Loaded {
  std::vector<DeferredKey> keys;
  std::string left_out;  // Why some grants, indexes or triggers are missing, if they are.
};

// Thread-safe. Nothing that these do counts as a running pg_dump, or as a busy session.
class Dumper {
 public:
  virtual ~Dumper() = default;

  // Dumps the quarantine schemas that `tables` are in, without `left_out`. The file gets its name
  // only once it is durable and has been read back. FailedPrecondition if one of the tables is to
  // blame.
  virtual absl::StatusOr<ArchiveFile> Write(const std::string& place,
                                            std::span<const ArchivedTable> tables,
                                            std::span<const TableName> left_out,
                                            Heartbeat heartbeat) = 0;

  // Makes these anew under the names that they have in the file, all or none, without their foreign
  // keys. DataLoss if the file is not the one that was written.
  virtual absl::StatusOr<Loaded> Load(const ArchiveFile& file,
                                      std::span<const ArchivedTable> tables, bool only_keys) = 0;

  // DataLoss if it is no longer there, or not of its size.
  virtual absl::Status Verify(const ArchiveFile& file) = 0;

  // Whether the programs are there and fit a server of this version, and the destination takes a
  // file.
  virtual absl::Status Check(const std::string& destination, int server_major) = 0;

  // Also what an attempt has left unfinished. OK if there is nothing.
  virtual absl::Status Remove(const std::string& place) = 0;
};

}  // namespace tablegc
