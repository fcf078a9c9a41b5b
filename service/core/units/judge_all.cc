#include "service/core/units/judge_all.h"

#include <algorithm>
#include <map>

#include "service/core/judge/family.h"
#include "service/core/judge/judge.h"
#include "service/core/units/agreement.h"
#include "service/core/units/lineage.h"
#include "service/core/units/schema.h"
#include "service/core/units/tree.h"
#include "service/core/units/views.h"

namespace tablegc {
namespace {

// Applies `keep_last`. A partition that its parent takes along does not belong to any family.
void SpareNewestOfEachFamily(Survey& survey, const absl::flat_hash_set<Oid>& taken_along) {
  std::map<std::string, Entries> families;
  for (Entry& entry : survey.entries) {
    const Verdict& verdict = entry.verdict;
    if (verdict.rule && verdict.rule->keep_last > 0 && verdict.age.evidence != Evidence::kNone &&
        !taken_along.contains(entry.oid())) {
      families[FamilyOf(entry)].push_back(&entry);
    }
  }
  survey.newest.clear();
  for (auto& [name, family] : families)
    survey.newest[name] = SpareNewest(family, survey.control.now);
}

// Each step may overrule the steps before it, so they go from the weakest claim on a table to the
// strongest: its own facts, the parent that takes it along, its family, its schema, and a hold or a
// live lease above it.
void JudgeMembers(Survey& survey, const Entries& top_down) {
  for (Entry& entry : survey.entries)
    entry.verdict = Judge(entry.table, survey.policies(), survey.control);
  FlagAttachedLeases(survey);
  const absl::flat_hash_set<Oid> taken_along = TakePartitionsAlong(top_down, survey.control.now);
  SpareNewestOfEachFamily(survey, taken_along);
  JudgeContents(survey);
  CoverDescendants(top_down);
  BlockDetaching(top_down, *survey.policy);
}

// How many members the table's unit had lost when the table was last marked.
int64_t LostBefore(const Table& table) {
  if (const Quarantine* mark = table.quarantine()) return mark->lost;
  return table.marks().hold ? table.marks().hold->lost : 0;
}

void AddUnit(Survey& survey, const Entries& members) {
  const Oid root = members.front()->oid();
  UnitRecord& unit = survey.units[root];
  // Each mark records how many members its unit had when it entered quarantine. Subtrees that went
  // before their parent have counts of their own, which may be equal. So the members with the count
  // N should number a multiple of N, and the shortfall has been dropped.
  std::map<int64_t, int64_t> left_by_size;
  for (Entry* entry : members) {
    entry->root = root;
    unit.members.push_back(entry->oid());
    unit.lost = std::max(unit.lost, LostBefore(entry->table));
    const Quarantine* mark = entry->table.quarantine();
    if (mark != nullptr && mark->unit_size > 0) ++left_by_size[mark->unit_size];
  }
  for (const auto& [size, left] : left_by_size) {
    unit.lost += IsSchema(root) ? std::max<int64_t>(0, size - left) : (size - left % size) % size;
  }
}

// Schemas claim their members first, so a tree inside a whole schema is no unit of its own.
// Afterwards `top_down` has only the tables that are outside such schemas.
void FindUnits(Survey& survey, Entries& top_down) {
  survey.units.clear();
  survey.parted.clear();
  for (Entry& entry : survey.entries) entry.root = 0;
  for (const Entries& schema : FindSchemaUnits(survey)) AddUnit(survey, schema);
  std::erase_if(top_down, [](const Entry* entry) { return entry->root != 0; });
  for (const Entries& tree : FindTrees(survey, top_down)) AddUnit(survey, tree);
  // A root that has lost all of its members keeps a record, so that the loss is reported.
  for (Entry& entry : survey.entries) {
    const Quarantine* mark = entry.table.quarantine();
    const bool had_members =
        (mark != nullptr && mark->unit_size > 1) || LostBefore(entry.table) > 0;
    if (entry.root == 0 && had_members) AddUnit(survey, {&entry});
  }
}

// Only a table in quarantine can be archived. So a unit that is due to be dropped is quarantined
// instead, if any configuration demands an archive of one of its tables.
void QuarantineForArchives(Survey& survey) {
  for (const Entry& entry : survey.entries) {
    const auto& [table, verdict, root] = entry;
    if (!verdict.due() || !Destroys(verdict.action) || table.quarantine() ||
        DemandedArchive(table, Ancestors(survey, table), survey.policies()).to.empty()) {
      continue;
    }
    for (Oid oid : survey.UnitOf(entry).members)
      survey.Find(oid)->verdict.action = Action::kQuarantine;
  }
}

// Views join only a unit that is due, so they are added after Agree(). A configuration may demand
// an archive of such a view too, so archives are checked last.
void JudgeUnits(Survey& survey, const Entries& top_down) {
  BlockParentsOfDetaching(survey);
  for (Entry* entry : top_down) StopIfShared(survey, *entry);
  for (const auto& [root, record] : survey.units) Agree(survey, survey.UnitOf(*survey.Find(root)));
  TakeViewsAlong(survey);
  QuarantineForArchives(survey);
}

}  // namespace

void JudgeAll(Survey& survey) {
  InheritQuarantine(survey);
  Entries top_down = TopDown(survey);
  JudgeMembers(survey, top_down);
  FindUnits(survey, top_down);
  JudgeUnits(survey, top_down);
}

}  // namespace tablegc
