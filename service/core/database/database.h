#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/database/archives.h"
#include "service/core/database/catalog.h"
#include "service/core/database/ddl.h"
#include "service/core/database/dumper.h"
#include "service/core/database/registry.h"
#include "service/core/database/store.h"

// The seam between the collector and a database. Errors mean the same on every back end:
//
//   Unavailable         the server is away, read-only or out of space; waiting may help
//   Aborted             a lock was not to be had
//   DeadlineExceeded    a statement ran out of time
//   ResourceExhausted   the lock table is full
//   NotFound            a table or schema of that name does not exist
//   AlreadyExists       a name is taken
//   FailedPrecondition  something depends on the object
//   PermissionDenied, Unauthenticated, and Unknown for the rest

namespace tablegc {

// An Unavailable error can say that its cause is a full disk.
inline constexpr char kDiskFull[] = "tablegc/disk_full";
inline bool IsDiskFull(const absl::Status& error) {
  return error.GetPayload(kDiskFull).has_value();
}

enum class TransactionMode : uint8_t {
  kRead,
  kWrite,    // Its commit never waits for a standby, so it cannot stall with its locks held.
  kDurable,  // Its commit survives whatever the server's own commits survive.
};

// The server enforces these, so they hold even if this process freezes.
struct Bounds {
  absl::Duration lock_wait = absl::Seconds(5);  // For each lock.
  absl::Duration statement = absl::Seconds(60);
  absl::Duration idle = absl::Seconds(30);  // Between statements; then the session ends.
  // For all statements from now to the commit, and the gaps between them.
  absl::Duration total = absl::InfiniteDuration();
};

enum class LockMode : uint8_t {
  kExclusive,
  kExclusiveNoWait,
  kAgainstVacuum,  // Conflicts with vacuum and DDL. Waiting for it delays no reader or writer.
};

// The gate orders changes of marks against batches. Many callers, or many batches, can be inside
// at once, but never both kinds; each stays until its transaction ends.
enum class GateSide : uint8_t { kCaller, kBatch };

// Of each kind, one transaction of all instances has the turn. It passes on when that transaction's
// locks go, which is before a commit scans the pool and unlinks files.
enum class Turn : uint8_t { kBatch, kRestore, kArchive };

// One transaction at READ COMMITTED, for one thread. After any error it can only be destroyed,
// which rolls it back.
class Transaction {
 public:
  virtual ~Transaction() = default;

  virtual Catalog& catalog() = 0;
  virtual Store& store() = 0;

  // Its connection is closed afterwards, instead of being used again.
  virtual void HangUp() {}

  // Null on a back end that runs no SQL, and has no rows to archive.
  virtual Registry* registry() { return nullptr; }
  virtual ArchiveRecords* archives() { return nullptr; }

  // Applies to the calls that follow.
  virtual void SetBounds(const Bounds& bounds) = 0;

  virtual absl::Status TakeTurn(Turn turn) = 0;
  virtual absl::Status EnterGate(GateSide side) = 0;

  // Locks these tables only, not their children.
  virtual absl::Status Lock(std::span<const TableName> tables, LockMode mode) = 0;

  // A lease in SQL locks its table. For the kinds that have no such lock, this stands in: Aborted
  // if an open transaction has leased one of these, and none can until this transaction ends.
  virtual absl::Status ShutOutLeases(Oids objects) = 0;

  virtual absl::Status Apply(const Ddl& change) = 0;

  // Returns the name of a new schema, which the same roles may use as may use `like`.
  virtual absl::StatusOr<std::string> CreateQuarantineSchema(const std::string& like) = 0;

  // Unavailable means that the commit may have happened: read the ledger before trying again.
  virtual absl::Status Commit() = 0;
};

// One database of one server. Thread-safe. It must outlive its transactions.
class Database {
 public:
  virtual ~Database() = default;

  virtual absl::StatusOr<std::unique_ptr<Transaction>> Begin(TransactionMode mode) = 0;

  // Vacuums the catalogs that drops fill with dead rows, where our role may, without waiting for
  // locks or truncating.
  virtual absl::Status VacuumCatalogs() = 0;

  virtual Dumper* dumper() { return nullptr; }  // As Transaction::archives().
};

}  // namespace tablegc
