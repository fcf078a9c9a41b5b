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
inline constexpr std::string_view kQuarantineRulePrefix = "old_";  // It takes partitions along.
inline constexpr std::string_view kExcludedPrefix = "tmp_keep_";
inline constexpr std::string_view kNoRulePrefix = "job_";

Policy MakePolicy(const Limits& limits);

// Holds the service to its promises. It reads only the catalog, the ledger and the lock table, and
// shares no reasoning with the code under test.
class Oracle {
 public:
  Oracle(World& world, embedded::Cluster& cluster, const Limits& limits);

  // The tables that exist. The application keeps its own part of this up to date.
  Beliefs& tables() { return tables_; }
  Oid Created(const TableName& name);
  // The part of the oracle that follows whole schemas, and tables that take their views along.
  UnitOracle& units() { return units_; }
  // Whether a job is inside its call to restore. Any other restore is one that the service
  // finishes.
  void SetRestoring(bool restoring) { restoring_ = restoring; }

  // No transaction of the service is open.
  void BeginTurn();
  // The service is about to see how full the lock table is.
  void NoteFreeLocks();
  void ServerWasAway(absl::Time since);

  // Whatever has gone or moved since the last check was allowed to, and is in the ledger once.
  void CheckTables();
  void CheckLockShare();

  // Names a table or a schema that is certainly garbage once all leases and ages have run out, if
  // any is left. While the lock table is tiny, that leaves out what may be too large for it.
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
  // At READ COMMITTED these see each commit, and they take no locks.
  const std::unique_ptr<Transaction> here_;
  const std::unique_ptr<Transaction> elsewhere_;

  Beliefs tables_;
  UnitOracle units_{world_, here_->catalog()};
  bool restoring_ = false;
  int64_t last_ledger_id_ = 0;
  absl::Time turn_began_;
  int64_t most_free_locks_ = 0;  // In this turn.
};

}  // namespace tablegc::simulation
