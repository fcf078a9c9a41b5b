#include "service/core/collect/calibration.h"

#include <algorithm>
#include <array>

#include "service/core/collect/pacer.h"
#include "service/core/collect/removal.h"
#include "service/core/plan/sizer.h"

namespace tablegc {
namespace {

constexpr std::string_view kProbePrefix = "probe_";
constexpr absl::Duration kTimeBudget = absl::Milliseconds(1500);  // Checked between probes.

// Each probe differs from the others in one cost. The most informative probes come first, in case
// time runs out.
constexpr std::array<ProbeShape, 10> kProbes = {{
    {.tables = 1},  // Only warms the connection up: a backend's first scan is slower.
    {.tables = 1},
    {.tables = 150},
    {.tables = 40, .typical = true},
    {.tables = CostModel::kLinearSearchFiles},
    {.tables = CostModel::kLinearSearchFiles + 1},
    {.tables = 2, .pages = 1000},
    {.tables = 1},
    {.tables = 80, .typical = true},
    {.tables = 400},
}};

// Drops the probes with the same steps as a real batch, so that the cost is the same. A probe can
// have no marks, and its drop is not written to the ledger.
absl::StatusOr<Sample> DropProbes(ManagedDatabase& database, const std::vector<TableName>& names) {
  const Clock& clock = database.context().clock;
  ASSIGN_OR_RETURN(const std::unique_ptr<Transaction> transaction,
                   database.Begin(TransactionMode::kWrite));
  Catalog& catalog = transaction->catalog();
  ASSIGN_OR_RETURN(const std::vector<Oid> oids, catalog.Find(Lookup::kObject, names));
  ASSIGN_OR_RETURN(const Inspection inspection, catalog.Inspect(oids, Depth::kMeasured));
  Load load;
  std::vector<Group> groups;
  for (const auto& [oid, footprint] : inspection.footprints) {
    groups.push_back({.tables = {oid}, .footprint = footprint});
    load.footprint += footprint;
  }
  std::vector<const Group*> order;
  order.reserve(groups.size());
  for (const Group& group : groups) order.push_back(&group);

  RETURN_IF_ERROR(transaction->TakePlaces(Places::kBoth));
  RETURN_IF_ERROR(transaction->TakeTurn(Turn::kBatch));
  const absl::Time started = clock.Now();
  RETURN_IF_ERROR(transaction->Lock(names, LockMode::kExclusiveNoWait));
  ASSIGN_OR_RETURN(Survey survey, SurveyTables(*transaction, database.policy(), oids));
  if (std::ranges::any_of(oids, [&](Oid oid) { return !survey.Find(oid); }))
    return absl::AbortedError("a probe has vanished");
  RETURN_IF_ERROR(catalog.Inspect(oids, Depth::kIgnoredByRestrict).status());
  const absl::Time ready = clock.Now();
  RETURN_IF_ERROR(transaction->Gather({}));
  RETURN_IF_ERROR(DropGroups(*transaction, survey, order, {}));
  RETURN_IF_ERROR(Rejudge(transaction->store(), survey));
  ASSIGN_OR_RETURN(const int dump, catalog.DumpPid());
  if (dump != 0) return absl::CancelledError("pg_dump has started");
  const absl::Time committing = clock.Now();
  RETURN_IF_ERROR(transaction->Commit());
  return Sample{
      load,
      {.work = committing - ready, .commit = clock.Now() - committing, .checks = ready - started}};
}

// Returns no names if the probe would not fit the lock budget.
absl::StatusOr<std::vector<TableName>> CreateProbes(ManagedDatabase& database,
                                                    Transaction& transaction,
                                                    const ProbeShape& shape) {
  const std::shared_ptr<const Policy> policy = database.policy();
  ASSIGN_OR_RETURN(const ServerLoad server_load, transaction.catalog().ReadServerLoad());
  ASSIGN_OR_RETURN(const ControlState control, transaction.store().ReadControlState());
  const Pace pace = Pacer().Decide(server_load, control, *policy, database.context().clock.Now());
  if (pace.throttle != Throttle::kNone) return absl::CancelledError(pace.why);

  const CostModel model = database.model().Get();
  const Sizer sizer(model, policy->limits, *database.condition().Get().server, server_load);
  const int64_t locks = Sizer::kBaseLocks + shape.tables * (shape.typical ? 11 : 3);
  std::vector<TableName> names;
  if (locks > sizer.lock_budget()) return names;
  const int64_t stamp = absl::ToUnixMicros(control.now);
  for (int i = 0; i < shape.tables; ++i) {
    names.push_back({std::string(kOwnSchema), fmt::format("{}{}_{}", kProbePrefix, stamp, i)});
  }
  RETURN_IF_ERROR(transaction.Apply(ddl::CreateProbes{names, shape}));
  return names;
}

absl::Status SaveModel(ManagedDatabase& database) {
  return database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
    return transaction.store().Write(record::SaveModel{database.model().Get().ToStored()});
  });
}

}  // namespace

absl::Status RemoveProbes(ManagedDatabase& database) {
  ASSIGN_OR_RETURN(
      const Survey own, database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
        return SurveySchemas(transaction, database.policy(),
                             [](std::string_view schema) { return schema == kOwnSchema; });
      }));
  std::vector<TableName> names;
  for (const Entry& entry : own.entries) {
    const TableName& name = entry.table.name;
    if (name.schema == kOwnSchema && name.table.starts_with(kProbePrefix)) names.push_back(name);
  }
  return names.empty() ? absl::OkStatus() : DropProbes(database, names).status();
}

absl::Status Calibrate(ManagedDatabase& database, absl::FunctionRef<bool()> should_yield) {
  const Clock& clock = database.context().clock;
  const absl::Time deadline = clock.Now() + kTimeBudget;
  RETURN_IF_ERROR(RemoveProbes(database));

  std::vector<Sample> samples;
  for (const ProbeShape& shape : kProbes) {
    if (should_yield()) return absl::CancelledError("a run has started");
    if (samples.size() > 1 && clock.Now() > deadline) break;
    ASSIGN_OR_RETURN(const std::vector<TableName> names,
                     database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
                       return CreateProbes(database, transaction, shape);
                     }));
    if (names.empty()) continue;
    ASSIGN_OR_RETURN(samples.emplace_back(), DropProbes(database, names));
  }
  if (samples.size() < 2) return absl::CancelledError("the lock table is too full");
  samples.erase(samples.begin());
  database.model().Change([&](CostModel& model) { model.Calibrate(std::move(samples)); });
  return SaveModel(database);
}

absl::Status AdoptModel(ManagedDatabase& database, const CostModel& measured) {
  database.model().Change([&](CostModel& model) { model.Restore(measured.ToStored()); });
  return SaveModel(database);
}

}  // namespace tablegc
