#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "service/core/marks/marks.h"
#include "service/embedded/sandbox.h"
#include "tests/simulation/oracle.h"
#include "tests/simulation/world.h"

namespace tablegc::simulation {

// Simulates the jobs that share a database with the collector. The jobs tell the oracle what they
// do and what the service promises them. One job runs at a time, though the collector may run in
// the middle of a job.
class Application {
 public:
  Application(World& world, embedded::Sandbox& sandbox, Oracle& oracle);

  void CreateTables();
  void CreateTree();
  // Does one thing, at random.
  void RunJob(ManagedDatabase& service);
  void ReleaseLocks();

 private:
  using Edit = absl::FunctionRef<void(Belief&)>;

  // These methods act directly on the database.
  TableName AnyName();
  // Returns 0 if the sandbox refuses to create the table. If the parent is partitioned, the new
  // table is a partition.
  Oid Create(const TableName& name, const std::vector<Oid>& parents = {}, bool partitioned = false);
  Oid AddMember(Oid parent, const TableName& name);
  void Rename(Oid oid);
  void Recreate(Oid oid);
  void Touch(const TableName& name);
  void AddView(Oid oid);
  void AddForeignKey(Oid oid);
  absl::Status Lock(const TableName& name);
  void FillLockTable();

  // These methods act through the service.
  void RegisterLease(ManagedDatabase& service, const TableName& name);
  void RenewLease(ManagedDatabase& service, const TableName& name);
  void RenewOwnersLeases(ManagedDatabase& service);
  void ReleaseLease(ManagedDatabase& service, const TableName& name);
  void UnregisterLease(ManagedDatabase& service, const TableName& name);
  void SetHold(ManagedDatabase& service, const TableName& name, Known held);
  void RestoreTable(ManagedDatabase& service);

  absl::Duration AnyTtl() { return absl::Minutes(1 + world_.Below(20)); }
  Call NewCall() { return {.request_id = std::to_string(++calls_), .caller = "job"}; }
  // Applies `edit` to the belief about each table that is known by this name. A job uses this
  // before a call to the service, because the call may take effect on any of those tables.
  void Doubt(const TableName& name, Edit edit);
  // Returns the belief about the table in the reply, or null if the call failed or the table has
  // been dropped since.
  Belief* Subject(const absl::StatusOr<Changed>& reply);
  // Like Subject(), for calls that promise to protect the table. These fail the seed if the call
  // succeeded and the table was dropped all the same.
  Belief* Protected(const absl::StatusOr<Changed>& reply);
  Belief* Leased(const absl::StatusOr<Changed>& reply);
  bool Note(std::string_view event, const TableName& name, const absl::Status& status);

  World& world_;
  embedded::Sandbox& sandbox_;
  Oracle& oracle_;
  Beliefs& tables_;
  std::vector<int> locks_;
  int calls_ = 0;
  int partitions_ = 0;
};

}  // namespace tablegc::simulation
