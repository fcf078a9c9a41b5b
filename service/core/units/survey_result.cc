#include "service/core/units/survey_result.h"

#include <algorithm>
#include <utility>

namespace tablegc {

Unit Survey::UnitOf(const Entry& entry) const {
  if (entry.root == 0) return {ShapeOf(entry), Oids(&entry.table.id.oid, 1)};
  const UnitRecord& record = units.at(entry.root);
  return {ShapeOf(entry), record.members, record.lost, record.obstructions};
}

const Entry* Survey::Find(Oid oid) const {
  if (oid == 0) return nullptr;
  // Most callers go through the tables in order, and a search misses the cache at every step.
  thread_local size_t last = 0;
  for (const size_t near : {last, last + 1}) {
    if (near < entries.size() && entries[near].oid() == oid) return &entries[last = near];
  }
  const auto found = std::ranges::lower_bound(entries, oid, {}, &Entry::oid);
  if (found == entries.end() || found->oid() != oid) return nullptr;
  return &entries[last = found - entries.begin()];
}

Entry* Survey::Find(Oid oid) { return const_cast<Entry*>(std::as_const(*this).Find(oid)); }

}  // namespace tablegc
