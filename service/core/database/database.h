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
#include "service/core/database/detacher.h"
#include "service/core/database/dumper.h"
#include "service/core/database/expectation.h"
#include "service/core/database/model.h"
#include "service/core/database/notices.h"
#include "service/core/database/registry.h"
#include "service/core/database/signposts.h"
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
//   Cancelled           the API call that wanted the result has been abandoned: see errand.h
//   PermissionDenied, Unauthenticated, and Unknown for the rest

namespace tablegc {

// An Unavailable error can say that its cause is a full disk.
inline constexpr char kDiskFull[] = "tablegc/disk_full";
inline bool IsDiskFull(const absl::Status& error) {
  return error.GetPayload(kDiskFull).has_value();
}

enum class TransactionMode : uint8_t {
  kRead,
  kWrite,    // The commit never waits for a standby, so it cannot stall with locks held.
  kDurable,  // The commit survives whatever the server's other commits survive.
};

// Time limits for a transaction. The server enforces them, so they hold even if this process
// freezes.
struct Bounds {
  absl::Duration lock_wait = absl::Seconds(5);  // For each lock.
  absl::Duration statement = absl::Seconds(60);
  // The longest pause between statements. After that the server ends the session.
  absl::Duration idle = absl::Seconds(30);
};

enum class LockMode : uint8_t {
  kExclusive,
  kExclusiveNoWait,
  kAgainstVacuum,  // Conflicts with vacuum and DDL. Waiting for it delays no reader or writer.
};

// The gate is a lock that orders changes of marks against batches. Many callers or many batches can
// hold it at once, but never a caller and a batch together. Each holds the gate until its
// transaction ends.
enum class GateSide : uint8_t { kCaller, kBatch };

// For each kind of turn, only one transaction among all instances has the turn at a time. The turn
// passes on when that transaction releases its locks, which happens before its commit scans the
// buffer pool and unlinks files.
enum class Turn : uint8_t { kBatch, kRestore, kArchive };

// A batch takes a place before it locks anything, and a database has two places. So at most two
// batches hold locks at once: one has the turn, and the other is getting ready for its turn.
enum class Places : uint8_t { kOne, kBoth };

// How long a batch waits for its turn.
inline constexpr absl::Duration kWaitForTurn = absl::Seconds(5);

// A table that stays, and that a transaction has to lock.
struct LiveLock {
  Oid oid = 0;
  TableName name;

  // The error of a transaction that could not get the lock contains these words.
  std::string busy_message() const {
    return "the table with OID " + std::to_string(oid) + " is busy";
  }
};

// One transaction at READ COMMITTED, for one thread. After any error it can only be destroyed,
// which rolls it back.
class Transaction {
 public:
  virtual ~Transaction() = default;

  virtual Catalog& catalog() = 0;
  virtual Store& store() = 0;

  // Closes the connection when the transaction ends, instead of using it again.
  virtual void HangUp() {}

  virtual Registry& registry() = 0;
  virtual ArchiveRecords& archives() = 0;
  virtual Signposts& signposts() = 0;
  virtual NoticeRecords& notices() = 0;

  // Applies to the calls that follow.
  virtual void SetBounds(const Bounds& bounds) = 0;

  // From now on, a call that returns only a status may be held back. It is then sent together with
  // the next call that returns data, or with Commit(), and that later call reports its error. The
  // server carries out what it gets in one piece, even if this process pauses meanwhile.
  //
  // `total` limits everything from the first statement to the commit, including any gaps.
  virtual absl::Status Gather(const Bounds& bounds,
                              absl::Duration total = absl::InfiniteDuration()) = 0;
  // After Commit(): how long the calls since a Gather() with a limit took on the server.
  virtual std::optional<Timing> GatheredTiming() const { return std::nullopt; }

  // Returns Aborted, with the words `otherwise`, unless the condition holds.
  virtual absl::Status Expect(const Expectation& condition, const std::string& otherwise) = 0;
  // Returns nothing if the back end holds no call back. The caller then reads the facts again.
  virtual absl::StatusOr<std::optional<Seals>> TakeSeals(const SealScope& scope) = 0;

  virtual absl::Status TakePlaces(Places places) = 0;
  // A batch waits up to kWaitForTurn. After each Bounds::lock_wait it checks whether another
  // session is waiting for one of its tables, and if so returns Aborted early.
  virtual absl::Status TakeTurn(Turn turn) = 0;
  virtual absl::Status EnterGate(GateSide side) = 0;

  // Locks these tables only, not their children.
  virtual absl::Status Lock(std::span<const TableName> tables, LockMode mode) = 0;
  // Locks the tables exclusively, in this order.
  virtual absl::Status LockLive(std::span<const LiveLock> tables) = 0;

  // Taking a lease in SQL locks the table, so Lock() shuts leases out. This call does the same for
  // objects that LOCK cannot take. It returns Aborted if an open transaction has leased one of the
  // objects. Otherwise nobody can lease them until this transaction ends.
  virtual absl::Status ShutOutLeases(Oids objects) = 0;

  virtual absl::Status Apply(const Ddl& change) = 0;

  // Creates a quarantine schema and returns its name. The roles that may use the schema `like` get
  // USAGE on the new schema.
  virtual absl::StatusOr<std::string> CreateQuarantineSchema(const std::string& like) = 0;

  // Unavailable means that the commit may have happened: read the ledger before trying again.
  virtual absl::Status Commit() = 0;
};

// One database of one server. Thread-safe. It must outlive its transactions.
class Database {
 public:
  virtual ~Database() = default;

  virtual absl::StatusOr<std::unique_ptr<Transaction>> Begin(TransactionMode mode) = 0;

  // Vacuums the catalogs that drops fill with dead rows, if our role may do so. The vacuum neither
  // waits for locks nor truncates.
  virtual absl::Status VacuumCatalogs() = 0;

  virtual Dumper& dumper() = 0;

  // Returns Aborted while the database has another Detacher.
  virtual absl::StatusOr<std::unique_ptr<Detacher>> OpenDetacher(DetachLimits limits) = 0;
};

}  // namespace tablegc
