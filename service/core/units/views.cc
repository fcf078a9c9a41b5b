#include "service/core/units/views.h"

#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_set.h"
#include "service/core/judge/judge.h"

namespace tablegc {
namespace {

bool TakesViews(const Entry& entry) {
  return entry.verdict.due() && entry.verdict.Takes(TakeAlong::kViews) &&
         !entry.table.quarantine() && ShapeOf(entry) != Shape::kSchema;
}

void Join(Survey& survey, Entry& view, Entry& taker) {
  if (taker.root == 0) {
    taker.root = taker.oid();
    survey.units[taker.root].members = {taker.root};
  }
  view.root = taker.root;
  survey.units.at(view.root).members.push_back(view.oid());
  view.verdict = taker.verdict;
  view.verdict.obstacle = "it goes with " + Display(survey.Find(view.root)->table.name);
}

}  // namespace

void TakeViewsAlong(Survey& survey) {
  absl::btree_map<Oid, std::vector<Entry*>> readers;
  for (Entry& entry : survey.entries) {
    if (!entry.table.uncommon) continue;
    for (Oid read : entry.table.uncommon->reads) readers[read].push_back(&entry);
  }
  for (const auto& [oid, views] : readers) {
    Entry* taker = survey.Find(oid);
    if (taker == nullptr || !TakesViews(*taker)) continue;
    if (IsView(taker->table.kind) && !taker->leads_unit())
      continue;  // This view was itself taken along by another table.
    std::vector<Entry*> reached = views;
    absl::flat_hash_set<Oid> seen = {oid};
    for (size_t i = 0; i < reached.size(); ++i) {
      Entry& view = *reached[i];
      if (!seen.insert(view.oid()).second) continue;
      if (!view.verdict.due() && MayTakeView(view, *taker)) Join(survey, view, *taker);
      const auto above = readers.find(view.oid());
      if (!view.verdict.due() || above == readers.end()) continue;
      reached.insert(reached.end(), above->second.begin(), above->second.end());
    }
  }
}

}  // namespace tablegc
