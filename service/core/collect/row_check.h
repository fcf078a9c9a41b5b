#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "service/core/collect/archive_check.h"
#include "service/core/collect/outcome.h"
#include "service/core/managed/managed_database.h"
#include "service/core/plan/plan.h"
#include "service/core/plan/schedule.h"

namespace tablegc {

// Reads the rows of a run's tables where the counters cannot prove that a table is unused. That
// applies to tables that are due as unused on a server that loses counts, to archived tables, and
// to tables that may have been written in a schema that is being dropped. A newly written row is
// recorded as use, and the batch's own checks then prevent the drop. Borrows the database and the
// plan. Thread-safe.
class RowCheck {
 public:
  RowCheck(ManagedDatabase& database, const Plan& plan, std::function<bool()> run_is_over)
      : database_(database), plan_(plan), run_is_over_(std::move(run_is_over)) {}

  // Returns nothing once the batch may be attempted. Otherwise the batch returns to the schedule
  // with the given outcome, and the next call goes on with the tables that have not been read yet.
  std::optional<Outcome> Check(const Batch& batch);

  // Called after an attempt that did not commit. The next Check() reads each table with an
  // objection again, since the session that locked it may be writing. It reads the batch's other
  // tables again once the wait exceeds both one second and the time that reading them took.
  void NoteRollback(const Batch& batch, std::span<const Objection> objections);

  // Makes the next Check() read every table again.
  void ForgetAll();

 private:
  struct Reading {
    absl::Duration took;
    absl::Time good_until = absl::InfiniteFuture();
  };

  // What we last saw of a table in a schema that is being dropped. When either field changes, the
  // table is read again.
  struct Seen {
    int64_t writes = 0;
    bool about_to_go = false;

    friend bool operator==(const Seen&, const Seen&) = default;
  };

  std::optional<Outcome> CheckRows(const Batch& batch);
  void ForgetOldReadings(const Batch& batch);
  std::vector<Oid> Unread(const Batch& batch) const;
  bool IsArchived(const Entry& entry) const { return ReliesOnArchive(entry, plan_.survey); }

  bool IsRenamed(const Entry& member, const Batch& batch) const;
  absl::StatusOr<std::vector<Oid>> MaybeWrittenInSchemas(const Batch& batch);
  absl::StatusOr<std::vector<Objection>> FindLocked(Oids tables);
  std::optional<Outcome> ReadAll(const Batch& batch, Oids unread);
  std::vector<Oid> Screen(Oids tables);
  std::optional<Outcome> ReadOne(const Batch& batch, Oid table);
  absl::StatusOr<bool> Read(Oid table);
  absl::StatusOr<std::unique_ptr<Transaction>> BeginReading();

  ManagedDatabase& database_;
  const Plan& plan_;
  const std::function<bool()> run_is_over_;
  ArchiveCheck archives_{database_, plan_, run_is_over_};

  mutable std::mutex mutex_;
  absl::flat_hash_map<Oid, Reading> read_;
  absl::flat_hash_map<Oid, Seen> seen_;
};

}  // namespace tablegc
