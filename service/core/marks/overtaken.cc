#include "service/core/marks/overtaken.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "common/status.h"
#include "fmt/format.h"

namespace tablegc {
namespace {

// Says how the table differs from its target. Returns an empty string if it does not.
absl::StatusOr<std::string> FateOf(Catalog& catalog, const Survey& after, const ReturnTarget& to) {
  const Entry* entry = after.Find(to.table);
  if (entry == nullptr) return "has been dropped during the restore";
  const Table& table = entry->table;
  if (table.quarantine())
    return "is in quarantine, because another command has put it there during the restore";
  if (!to.with_schema && table.name != to.name) {
    return fmt::format("is back, but under the name {}, which another command has given it",
                       Display(table.name));
  }
  const auto is_attached_to = [&](Oid up) { return std::ranges::count(table.parents, up) > 0; };
  if (is_attached_to(to.leaves)) return "is back, but it is attached to its old parent";
  for (const Oid& parent : to.parents) {
    if (is_attached_to(parent)) continue;
    ASSIGN_OR_RETURN(const std::vector<Table> found, catalog.Tables({&parent, 1}, {}));
    if (found.empty()) continue;  // The restore itself says that the parent is gone.
    return "is back, but another command has left it detached, so its rows are missing from " +
           Display(found.front().name);
  }
  return "";
}

}  // namespace

std::vector<ReturnTarget> TargetsOf(const Survey& survey, Oids tables,
                                    std::span<const MarkedTable> marked) {
  absl::flat_hash_map<Oid, const Quarantine*> marks;
  for (const MarkedTable& table : marked) marks[table.id.oid] = &*table.marks.quarantine;
  std::vector<ReturnTarget> targets;
  targets.reserve(tables.size());
  for (Oid oid : tables) {
    const Entry& entry = *survey.Find(oid);
    const bool with_schema = entry.table.inherits_quarantine();
    const Quarantine& mark = with_schema ? *entry.table.quarantine() : *marks.at(oid);
    ReturnTarget to = {.table = oid,
                       .root = survey.UnitOf(entry).root(),
                       .name = mark.name_on_return(),
                       .with_schema = with_schema,
                       .parents = entry.table.parents};
    // A detached table goes back to its former parent, unless it is to return alone.
    if (mark.attachment && !IsView(entry.table.kind)) {
      if (mark.back.alone) {
        to.leaves = mark.attachment->parent;
        to.parents.clear();
      } else {
        to.parents.push_back(mark.attachment->parent);
      }
    }
    targets.push_back(std::move(to));
  }
  std::ranges::stable_partition(targets,
                                [](const ReturnTarget& to) { return to.table == to.root; });
  return targets;
}

absl::StatusOr<std::vector<std::string>> FindOvertaken(Catalog& catalog, const Survey& after,
                                                       std::span<const ReturnTarget> targets) {
  constexpr size_t kMaxNamed = 10;
  std::vector<std::string> sentences;
  absl::flat_hash_set<Oid> overtaken;
  for (const ReturnTarget& to : targets) {
    if (overtaken.contains(to.root)) continue;
    ASSIGN_OR_RETURN(const std::string fate, FateOf(catalog, after, to));
    if (fate.empty()) continue;
    overtaken.insert(to.table);
    if (sentences.size() < kMaxNamed)
      sentences.push_back(fmt::format("{} {}.", Display(to.name), fate));
  }
  if (overtaken.size() > kMaxNamed) {
    sentences.push_back(fmt::format("Other commands have changed {} more during the restore.",
                                    overtaken.size() - kMaxNamed));
  }
  return sentences;
}

}  // namespace tablegc
