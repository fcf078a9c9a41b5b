#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "service/core/database/database.h"
#include "service/core/policy/policy.h"
#include "service/embedded/cluster.h"
#include "tests/simulation/belief.h"
#include "tests/simulation/unit_oracle.h"
#include "tests/simulation/world.h"

namespace tablegc::simulation {

inline constexpr char kDatabase[] = "app";
inline constexpr char kManagedSchema[] = "scratch";
inline constexpr absl::Duration kKeepFor = absl::Minutes(10);
inline constexpr absl::Duration kOlderThan = absl::Minutes(2);
inline constexpr char kLiveSchema[] = "live";

// The start of a table's name says what the policy does with it.
inline constexpr std::string_view kDropPrefix = "tmp_";
// The rule for this prefix takes partitions along with their parent.
inline constexpr std::string_view kQuarantineRulePrefix = "old_";
inline constexpr std::string_view kExcludedPrefix = "tmp_keep_";
inline constexpr std::string_view kNoRulePrefix = "job_";

Policy MakePolicy(const Limits& limits);

// Checks that the service keeps its promises. The oracle reads only the catalog, the ledger and the
// lock table, and shares no logic with the code under test.
class Oracle {
 public:
  Oracle(World& world, embedded::Cluster& cluster, const Limits& limits);

  // Returns the beliefs about the tables that exist. The application records its own actions there.
  Beliefs& tables() { return tables_; }
  Oid Created(const TableName& name);
  // The part of the oracle that follows whole schemas, and tables that take their views along.
  UnitOracle& units() { return units_; }
  // Whether a job is inside its call to restore. Any other restore is one that the service
  // finishes.
  void SetRestoring(bool restoring) { restoring_ = restoring; }

  // Starts a turn of the simulation. Call this only while the service has no open transaction.
  void BeginTurn();
  // Records how many locks are free. Call this just before the service reads how full the lock
  // table is.
  void NoteFreeLocks();
  void ServerWasAway(absl::Time since);

  // Checks that each drop or move since the last check was allowed, and has exactly one ledger row.
  void CheckTables();
  void CheckLockShare();

  // Returns the name of a remaining table or schema that must be dropped once all leases have ended
  // and all ages are reached. While the lock table is tiny, this skips objects whose drop may take
  // more locks than there are.
  std::optional<TableName> FindGarbage() const;

 private:
  using Change = std::pair<Oid, Event>;

  // These look at the tables as they were before the commit.
  std::string Protection(Oid oid) const;
  bool IsAskedFor(Oid oid, Action action) const;
  std::string Objection(Oid oid, Action action) const;
  void Judge(Oid oid, Event event);
  Known HeldAfterRestore(const Table& table) const;

  std::vector<Change> FindChanges(const std::vector<Table>& present,
                                  const std::vector<Change>& recorded) const;
  void Believe(const std::vector<Change>& changes, const std::vector<Table>& present);
  void CheckTrees(const std::vector<Table>& present);

  int64_t LockCapacity() const;
  bool MayBeTooLarge(Oid oid) const;
  bool IsGarbage(Oid oid) const;

  World& world_;
  const double lock_share_;
  const std::unique_ptr<Database> database_;
  const std::unique_ptr<Database> other_database_;
  // These transactions run at READ COMMITTED, so they see each commit. They take no locks.
  const std::unique_ptr<Transaction> here_;
  const std::unique_ptr<Transaction> elsewhere_;

  Beliefs tables_;
  UnitOracle units_{world_, here_->catalog()};
  bool restoring_ = false;
  int64_t last_ledger_id_ = 0;
  absl::Time turn_began_;
  int64_t most_free_locks_ = 0;  // The largest number of free locks that was noted in this turn.
};

}  // namespace tablegc::simulation
