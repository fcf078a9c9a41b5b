#include "service/core/collect/confirm.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "common/status.h"
#include "service/core/judge/family.h"
#include "service/core/judge/judge.h"
#include "service/core/plan/rings.h"
#include "service/core/survey/explain.h"
#include "service/core/survey/notice.h"
#include "service/core/units/lifecycle.h"
#include "service/core/units/schema.h"
#include "service/core/units/shapes.h"
#include "service/core/units/ties.h"

namespace tablegc {
namespace {

// A write since the plan to any table of a whole schema shows that the schema is in use, however
// old the schema is.
bool WasWrittenInSchema(const Survey& survey, const Entry& fresh, const Table& planned) {
  return HandlingOf(survey, fresh).is_carried() && planned.usage && fresh.table.usage &&
         fresh.table.usage->writes > planned.usage->writes;
}

// Compares the table's counters with the plan's. Until a survey has recorded the table, there are
// no stored counters to compare with.
bool WasUsedSincePlan(const Entry& fresh, const Table& planned) {
  const Rule* rule = fresh.verdict.rule;
  if (rule == nullptr || rule->spares_use_within() == absl::ZeroDuration() || !planned.usage ||
      !fresh.table.usage)
    return false;
  return fresh.table.usage->writes > planned.usage->writes ||
         fresh.table.usage->index_scans > planned.usage->index_scans;
}

void BlockIfChanged(const Survey& survey, Entry& fresh, const Entry& planned) {
  Verdict& verdict = fresh.verdict;
  if (fresh.table.name != planned.table.name) {
    const bool still_due = verdict.due();
    verdict.Block(
        still_due ? Reason::kChanged : Reason::kRenamed,
        "it was renamed from " + Display(planned.table.name) + " after the plan was made");
  } else if (verdict.due() &&
             (verdict.action != planned.verdict.action ||
              fresh.table.parents != planned.table.parents || fresh.root != planned.root)) {
    verdict.Block(Reason::kChanged, "its action or its tree has changed since the plan was made");
  } else if (verdict.due() && WasWrittenInSchema(survey, fresh, planned.table)) {
    verdict.Block(Reason::kChanged, "it has been written since the plan was made");
  } else if (verdict.due() && !fresh.table.quarantine() && WasUsedSincePlan(fresh, planned.table)) {
    verdict.Block(Reason::kChanged, "it has been used since the plan was made");
  }
}

// Blocks a table of a chain unless it is ready for this step. The earlier steps of a chain
// change the names and parents of its tables, so we check the table's mark instead of comparing
// with the plan.
void BlockUnlessAtStep(Entry& fresh, const Entry& planned, Step step) {
  Verdict& verdict = fresh.verdict;
  const Quarantine* mark = fresh.table.quarantine();
  if (mark != nullptr && Moves(step) && mark->moved()) {
    verdict = {.reason = Reason::kGone, .obstacle = absl::Cord("another run has moved it")};
    fresh.root = 0;  // Take the table out of its unit, so that it does not block the other members.
    return;
  }
  const bool ready = CanMake(fresh.table, Moves(step)                ? Transition::kMove
                                          : step == Step::kBeginDrop ? Transition::kBeginDrop
                                                                     : Transition::kFinishDrop);
  if (verdict.due() && (!ready || verdict.action != planned.verdict.action)) {
    verdict.Block(Reason::kChanged, "its tree has changed since the plan was made");
  }
}

// Blocks any table whose removal would lock a live table that the plan did not expect. The batch
// was not sized to keep that table's users within max_stall.
void BlockIfLockingUnplanned(const Batch& batch, const Plan& plan, Survey& fresh,
                             std::span<const Tie> ties) {
  const std::vector<Oid> tables = TablesOf(batch, plan);
  const absl::flat_hash_set<Oid> own(tables.begin(), tables.end());
  absl::flat_hash_set<Oid> expected = own;
  for (const LiveTable& live : plan.groups.live_sets[batch.live_set]) expected.insert(live.oid);
  for (Oid oid : batch.touched) {
    if (const Entry* entry = fresh.Find(oid); entry && entry->verdict.due()) expected.insert(oid);
  }
  for (const Tie& tie : ties) {
    if (!tie.stalls() || expected.contains(tie.other) || !own.contains(tie.table)) continue;
    Entry* entry = fresh.Find(tie.table);

    if (entry && entry->verdict.due() && Stalls(fresh, *entry, tie, batch.step, false)) {
      entry->verdict.Block(Reason::kChanged, "dropping it would lock " + Display(tie.other_name) +
                                                 ", and the plan did not allow for that lock");
    }
  }
}

}  // namespace

std::vector<Oid> TablesOf(const Batch& batch, const Plan& plan) {
  std::vector<Oid> tables;
  for (int index : batch.groups) {
    const Oids members = plan.groups.all[index].tables;
    tables.insert(tables.end(), members.begin(), members.end());
  }
  return tables;
}

std::vector<Oid> SubjectsOf(const Batch& batch, const Plan& plan) {
  const Group& first = plan.groups.all[batch.groups.front()];
  return first.opens ? plan.groups.chains[first.chain] : TablesOf(batch, plan);
}

std::vector<Oid> WitnessesOf(const Batch& batch, const Plan& plan) {
  const Survey& survey = plan.survey;
  // The loop below appends the ancestors and the schemas of these tables.
  std::vector<Oid> line = SubjectsOf(batch, plan);
  line.insert(line.end(), batch.touched.begin(), batch.touched.end());
  absl::flat_hash_set<Oid> seen(line.begin(), line.end());
  absl::flat_hash_set<Oid> others;
  for (size_t i = 0; i < line.size(); ++i) {
    const Entry* entry = survey.Find(line[i]);
    if (entry == nullptr) continue;
    for (Oid up : entry->table.parents) {
      if (seen.insert(up).second) line.push_back(up);
    }
    if (seen.insert(entry->table.schema).second) line.push_back(entry->table.schema);
    if (const auto parted = survey.parted.find(entry->oid()); parted != survey.parted.end()) {
      others.insert(parted->second.witnesses.begin(), parted->second.witnesses.end());
    }
    if (!entry->verdict.rule || entry->verdict.rule->keep_last == 0 ||
        HandlingOf(survey, *entry).is_carried())
      continue;
    if (const auto newest = survey.newest.find(FamilyOf(*entry)); newest != survey.newest.end()) {
      others.insert(newest->second.begin(), newest->second.end());
    }
  }
  for (const auto& [rule, consulted] : survey.registries)
    others.insert(consulted.live.begin(), consulted.live.end());
  line.insert(line.end(), others.begin(), others.end());
  return line;
}

std::vector<Objection> Confirm(const Batch& batch, const Plan& plan, Survey& fresh,
                               std::span<const Tie> ties) {
  absl::flat_hash_set<Oid> under_way;  // The tables that an earlier step of their chain has marked.
  for (int index : batch.groups) {
    const Group& group = plan.groups.all[index];
    if (group.chain == 0 || (group.opens && Moves(group.step))) continue;
    const Oids tables = group.opens ? Oids(plan.groups.chains[group.chain]) : Oids(group.tables);
    under_way.insert(tables.begin(), tables.end());
  }

  QuarantineCyclesTogether(fresh, ties);
  std::vector<Objection> objections;
  std::vector<Oid> present;
  for (Oid oid : SubjectsOf(batch, plan)) {
    const Entry& planned = *plan.survey.Find(oid);
    Entry* entry = fresh.Find(oid);
    if (entry == nullptr || entry->table.id != planned.table.id) {
      objections.push_back(
          {oid,
           Reason::kGone,
           {Display(planned.table.known_as()) + " is gone: someone else dropped it."}});
      continue;
    }
    present.push_back(oid);
    if (under_way.contains(oid)) {
      BlockUnlessAtStep(*entry, planned, batch.step);
    } else {
      BlockIfChanged(fresh, *entry, planned);
      BlockIfNotAnnounced(fresh, *entry);
    }
  }
  BlockSchemasThatGrew(fresh, present);
  BlockIfLockingUnplanned(batch, plan, fresh, ties);
  // The dependents of a chain's member were checked when its root was moved. Moving the member now
  // breaks nothing more, so its ties do not prevent the move.
  std::vector<Tie> binding;
  std::ranges::copy_if(ties, std::back_inserter(binding), [&](const Tie& tie) {
    if (!under_way.contains(tie.table)) return true;
    // Something that two schemas share binds them only until the first drop, since one of the two
    // ends has to be dropped first.
    return !Moves(batch.step) && (batch.step != Step::kDrop || tie.kind != TieKind::kShared);
  });
  BlockByTies(fresh, present, binding, plan.server);
  for (Oid oid : present) {
    const Entry& entry = *fresh.Find(oid);
    if (!entry.verdict.due())
      objections.push_back({oid, entry.verdict.reason, Advise(entry, fresh)});
  }
  return objections;
}

absl::StatusOr<std::vector<Objection>> ConfirmChainsNotHeld(Store& store, const Batch& batch,
                                                            const Plan& plan) {
  std::map<int, Oid> chains;  // Maps each chain to one of the batch's tables in that chain.
  for (int index : batch.groups) {
    const Group& group = plan.groups.all[index];
    if (group.chain != 0 && group.step == Step::kDrop)
      chains.emplace(group.chain, group.tables.front());
  }
  std::vector<Objection> objections;
  if (chains.empty()) return objections;
  ASSIGN_OR_RETURN(const std::vector<Oid> held, store.FindMarked({MarkKind::kHold}));
  for (const auto& [chain, table] : chains) {
    for (Oid oid : held) {
      if (!std::ranges::binary_search(plan.groups.chains[chain], oid)) continue;
      objections.push_back(MakeObjection(plan, table, Reason::kHeld,
                                         "it goes only together with " +
                                             Display(plan.survey.Find(oid)->table.known_as()) +
                                             ", which is held now"));
      break;
    }
  }
  return objections;
}

Objection MakeObjection(const Plan& plan, Oid table, Reason reason, std::string obstacle) {
  Entry entry = *plan.survey.Find(table);
  entry.verdict.Block(reason, std::move(obstacle));
  return {table, reason, Advise(entry, plan.survey)};
}

Objection MakeObjection(const Plan& plan, const Blocker& blocker) {
  return MakeObjection(plan, blocker.table, Reason::kLocked, Obstacle(blocker));
}

}  // namespace tablegc
