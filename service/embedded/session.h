#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "service/core/database/database.h"
#include "service/embedded/node.h"
#include "service/embedded/records.h"
#include "service/embedded/relations.h"

namespace tablegc::embedded {

// What has been committed in one database.
struct DatabaseState {
  Node& node;
  const Oid oid = node.next_oid++;

  // These counters behave like sequences: a rollback does not give their numbers back.
  std::atomic<RunId> last_run = 0;
  std::atomic<int64_t> last_quarantine_schema = 0;

  std::mutex latch;  // Guards what follows. Never held while waiting for a lock, or for a scan.
  Relations::Committed relations;
  Records records;
};

// One transaction at READ COMMITTED, for one thread. Its changes are private until Commit()
// publishes them all while holding the latch. To roll back, simply destroy the session.
class Session {
 public:
  // Holds the database's latch, so no other session can read or commit while the view exists.
  struct View {
    std::unique_lock<std::mutex> latch;
    Relations& relations;    // Includes the session's own changes.
    const Records& records;  // Does not include the session's deferred writes.
  };
  using Write = std::function<void(Records&, const Relations&)>;

  Session(DatabaseState& database, std::string application);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { node().locks.Leave(pid_); }

  DatabaseState& database() const { return database_; }
  Node& node() const { return database_.node; }
  int pid() const { return pid_; }
  absl::Time Now() const { return node().clock.Now(); }

  View Look() { return {std::unique_lock(database_.latch), relations_, database_.records}; }
  // Queues `write` to run at the commit, on the records and the catalog as they are then.
  void Defer(Write write) { writes_.push_back(std::move(write)); }

  const Bounds& bounds() const { return bounds_; }
  void SetBounds(const Bounds& bounds) { bounds_ = bounds; }

  // Each of these is one statement.
  absl::Status Lock(Lockable kind, uint64_t number, Mode mode);
  // Returns the relations that bear the names once they are locked.
  absl::StatusOr<std::vector<Oid>> Lock(std::span<const TableName> names, Mode mode,
                                        bool wait = true);
  // Returns the table and then its descendants.
  absl::StatusOr<std::vector<Oid>> LockTree(const TableName& name, Mode mode);
  // Takes the locks that PostgreSQL takes to create a table under this parent, and returns the
  // parent's OID.
  absl::StatusOr<Oid> LockForNewChild(const TableName& parent, bool partition);
  absl::Status Drop(std::span<const TableName> names);
  absl::Status Attach(const TableName& child, const TableName& parent,
                      const std::optional<Bound>& bound);
  absl::Status Detach(const TableName& child, const TableName& parent, bool partition);

  // Applies `last_change`, publishes the changes, releases the locks, and only then scans the pool
  // for the dropped files. No other session can commit between `last_change` and the publication.
  absl::Status Commit(absl::FunctionRef<absl::Status(Relations&)> last_change);
  absl::Status Commit();

 private:
  // How long the present statement may wait.
  struct Patience {
    absl::Duration each_lock;
    LockTable::Deadline statement;
  };

  Patience StartStatement() const;
  absl::Status Acquire(Lockable kind, uint64_t number, Mode mode, const Patience& patience);
  absl::StatusOr<std::vector<Oid>> LockAll(std::span<const TableName> names, Mode mode,
                                           const Patience& patience);
  absl::StatusOr<Oid> LockOne(const TableName& name, Mode mode, const Patience& patience);
  // Locks the descendants of `table`, which the caller has locked already. Returns the descendants
  // that still exist once they are locked.
  absl::StatusOr<std::vector<Oid>> LockDescendants(Oid table, Mode mode, const Patience& patience);
  // Locks the parent in `mode`. Also locks its default partition exclusively, since adding or
  // removing a partition changes which rows belong in the default partition.
  absl::StatusOr<Oid> LockParent(const TableName& parent, Mode mode, const Patience& patience);
  absl::Status LockDefaultPartition(Oid parent, const Patience& patience);
  // Takes the locks that dropping the relation takes, except those on the relation itself and on
  // its partitions.
  absl::Status LockAroundDrop(Oid oid, const Patience& patience);

  DatabaseState& database_;
  const int pid_;
  Bounds bounds_;
  Relations relations_;
  std::vector<Write> writes_;
};

}  // namespace tablegc::embedded
