#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "service/core/marks/marks.h"
#include "service/embedded/sandbox.h"
#include "tests/simulation/unit_oracle.h"
#include "tests/simulation/world.h"

namespace tablegc::simulation {

// The jobs that work on whole schemas, and on tables with views. They run beside the jobs of
// Application and in the same way, so one batch may have objects of both.
class UnitJobs {
 public:
  UnitJobs(World& world, embedded::Sandbox& sandbox, UnitOracle& oracle)
      : world_(world), sandbox_(sandbox), oracle_(oracle), objects_(oracle.objects()) {}

  // Both return the OID of the new root, or 0 if the name that they chose is taken.
  Oid CreateSchema();
  Oid CreateMart();
  // Does one thing, at random.
  void RunJob(ManagedDatabase& service);

 private:
  // These act on the database.
  std::string AnySchemaName();
  std::string NewName(std::string_view prefix) { return fmt::format("{}{}", prefix, ++names_); }
  void AddMember(Oid schema);
  void AddView(Oid relation, bool blocking);
  void DropView(Oid view);
  void RenameSchema(Oid schema);

  // These act through the service.
  void RegisterLease(ManagedDatabase& service, Oid root);
  void ReleaseLease(ManagedDatabase& service, Oid root);
  void Hold(ManagedDatabase& service, Oid oid);
  void Unhold(ManagedDatabase& service, Oid oid);
  void RestoreUnit(ManagedDatabase& service, Oid oid);

  // Returns one of the objects that meet the condition, or 0 if there is none.
  Oid Any(absl::FunctionRef<bool(const Object&)> condition);
  // A call by name may take effect on any object that is known by that name.
  void ForNamesakes(const TableName& name, absl::FunctionRef<void(Object&)> edit);
  Call NewCall() { return {.request_id = NewName("unit_"), .caller = "job"}; }
  bool Note(std::string_view event, const TableName& name, const absl::Status& status);

  World& world_;
  embedded::Sandbox& sandbox_;
  UnitOracle& oracle_;
  std::map<Oid, Object>& objects_;
  int names_ = 0;
};

}  // namespace tablegc::simulation
