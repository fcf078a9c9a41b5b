#include "service/core/database/table.h"

namespace tablegc {

const Marks& Table::marks() const {
  static const Marks kNone;
  return stored_marks ? *stored_marks : kNone;
}

const Quarantine* Table::quarantine() const {
  const std::optional<Quarantine>& mark = marks().quarantine;
  if (!mark || mark->schema != name.schema) return nullptr;
  // A table that was renamed before it could be moved may be live data now.
  return mark->moved() || mark->origin == name ? &*mark : nullptr;
}

Oid Table::former_parent() const {
  const Quarantine* mark = quarantine();
  return mark && mark->attachment && !mark->back.alone ? mark->attachment->parent : 0;
}

bool Table::is_dumped() const {
  const Archiving* latest = archiving();
  if (latest == nullptr || !latest->complete) return false;
  const Usage now = usage ? *usage : Usage{};
  return (usage || !TraitsOf(kind).counts_use) && now.epoch == latest->usage.epoch &&
         now.writes == latest->usage.writes;
}

}  // namespace tablegc
