#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "absl/status/status.h"
#include "service/core/database/catalog.h"

namespace tablegc::embedded {

enum class Lockable : uint8_t { kRelation, kPlace, kTurn, kGate, kMarks, kRequest, kRunRequest };

struct LockTag {
  Oid database = 0;
  Lockable kind = Lockable::kRelation;
  uint64_t number = 0;

  friend bool operator==(const LockTag&, const LockTag&) = default;

  template <typename H>
  friend H AbslHashValue(H hash, const LockTag& tag) {
    return H::combine(std::move(hash), tag.database, tag.kind, tag.number);
  }
};

// PostgreSQL's lock modes of the same names, and with the same conflicts.
enum class Mode : uint8_t {
  kAccessShare,
  kRowExclusive,
  kShareUpdateExclusive,
  kShare,
  kAccessExclusive,
};

// The server's sessions and their locks. Requests are granted in the order of their arrival. There
// is no deadlock detection: a deadlock ends when one of its waits reaches its deadline.
// Thread-safe.
class LockTable {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  explicit LockTable(int64_t capacity) : capacity_(capacity) {}

  // Returns the new session's pid.
  int Join(std::string application, absl::Time now);
  // Ends the session, and releases all of its locks.
  void Leave(int pid);

  // Acquires the lock, which uses one entry of the table unless the session already has a lock on
  // `tag`. Returns Aborted at the deadline, and ResourceExhausted if the table is full.
  absl::Status Acquire(int pid, const LockTag& tag, Mode mode, Deadline deadline);
  // Takes entries for objects that nobody can contend for, such as the parts of a locked table.
  absl::Status Reserve(int pid, int64_t entries);

  // The sessions other than `pid` that have a lock on this relation.
  std::vector<Blocker> Holders(const LockTag& relation, int pid, absl::Time now) const;
  // Whether another session is waiting for a relation that `pid` has locked.
  bool IsInTheWay(int pid) const;
  // The number of entries in use, not counting those that the batches in `database` hold.
  int64_t UsedOutsideBatches(Oid database) const;
  void Resize(int64_t capacity);

 private:
  struct Request {
    int pid;
    Mode mode;
    bool granted;
  };
  using Queue = absl::InlinedVector<Request, 2>;

  struct Member {
    std::string application;
    absl::Time since;
    std::vector<LockTag> tags;
    int64_t entries = 0;
    Oid batch_of =
        0;  // If the session is a batch, the database in which it took a place or a turn.
  };

  static bool MayProceed(const Queue& queue, int pid, Mode mode, bool holds_one);
  absl::Status Charge(Member& member, int64_t entries);

  mutable std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  absl::flat_hash_map<LockTag, Queue> queues_;
  absl::node_hash_map<int, Member> members_;
  int64_t capacity_;
  int64_t used_ = 0;
  int last_pid_ = 1000;
};

}  // namespace tablegc::embedded
