#include "service/core/report/why.h"

#include <algorithm>

#include "service/core/managed/planning.h"
#include "service/core/marks/marks.h"
#include "service/core/plan/overlap.h"
#include "service/core/plan/plan.h"
#include "service/core/report/warnings.h"
#include "service/core/survey/explain.h"
#include "service/core/units/agreement.h"

namespace tablegc {
namespace {

// Returns the live tables that removing the entry's unit locks.
std::span<const LiveTable> LiveTablesOf(const Plan& plan, const Entry& entry) {
  const Oid root = plan.survey.UnitOf(entry).root();
  for (const Group& group : plan.groups.all) {
    if (group.live_set != 0 && std::ranges::binary_search(group.tables, root))
      return plan.groups.live_sets[group.live_set];
  }
  return {};
}

// The live tables come first, since a query on a parent also locks the partitions.
absl::Status BlockByLocks(Catalog& catalog, Plan& plan, Entry& entry) {
  Survey& survey = plan.survey;
  const Limits& limits = survey.policy->limits;
  const std::span<const LiveTable> live_tables = LiveTablesOf(plan, entry);
  for (const LiveTable& live : live_tables) {
    ASSIGN_OR_RETURN(const std::vector<Blocker> blockers, catalog.Blockers({&live.oid, 1}));
    if (blockers.empty() || blockers.front().age < limits.max_stall) continue;
    entry.verdict.Block(Reason::kLiveTableBusy,
                        LocksLiveTable(live.name, HeldBy(blockers.front())) +
                            ConsiderOverlap(plan.server, live_tables, live.oid).advice);
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const std::vector<Blocker> blockers,
                   catalog.Blockers(survey.UnitOf(entry).members));
  if (blockers.empty()) return absl::OkStatus();
  Entry& locked = *survey.Find(blockers.front().table);
  locked.verdict.Block(Reason::kLocked, Obstacle(blockers.front()));
  KeepUnitOf(survey, locked);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Explained> Why(ManagedDatabase& database, const TableName& name) {
  return SurveyAndSettle(
      database,
      [&](Transaction& transaction) -> absl::StatusOr<Explained> {
        ASSIGN_OR_RETURN(const std::vector<Oid> found, FindKnownAs(transaction, name));
        const Oid table = found.front();
        ASSIGN_OR_RETURN(Plan plan,
                         MakePlan(transaction, database.policy(), database.model().Get()));
        if (Entry* entry = plan.survey.Find(table); entry == nullptr) {
          ASSIGN_OR_RETURN(plan.survey, SurveyTables(transaction, database.policy(), {&table, 1},
                                                     {.usage = true}));
        } else if (entry->verdict.due()) {
          RETURN_IF_ERROR(BlockByLocks(transaction.catalog(), plan, *entry));
        }
        Entry* entry = plan.survey.Find(table);
        if (entry == nullptr) return NotFound("{} has just been dropped", Display(name));
        ASSIGN_OR_RETURN(
            const Inspection own,
            transaction.catalog().Inspect(
                entry->has_members() ? plan.survey.UnitOf(*entry).members : Oids(&table, 1),
                Depth::kMeasured));
        for (const auto& [oid, size] : own.footprints)
          plan.survey.Find(oid)->table.pages = size.pages;
        std::vector<std::string> warnings = ServiceWarnings(*database.policy(), plan.server_load);
        AddUnstoredProtections(plan.survey, warnings);
        return Explained{std::move(plan.survey), table, std::move(warnings)};
      },
      &Explained::survey);
}

}  // namespace tablegc
