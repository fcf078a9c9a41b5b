#include "service/core/database/table.h"

#include <algorithm>

namespace tablegc {
namespace {

bool WasReplaced(const Table& table, const Sighting& earlier) {
  return TraitsOf(table.kind).replaceable && table.usage != earlier.usage;
}

// The earlier counts, as if the scans that are our own archive's had been among them.
Usage WithOwnScans(Usage before, const Table& table) {
  const Archiving* archiving = table.archiving();
  if (archiving == nullptr || archiving->usage.epoch != table.usage->epoch) return before;
  before.count = std::max(before.count, std::min(table.usage->count, archiving->usage.count));
  return before;
}

// A count that fell has begun again from zero, so all of it is new.
int64_t Rise(int64_t before, int64_t after) { return after >= before ? after - before : after; }

// It holds across epochs too: a rewrite of the table leaves its counters as they were.
bool ShowsUse(const Usage& before, const Usage& after) {
  if (after.writes > before.writes) return true;
  const int64_t dumps = after.count < before.count ? after.dumps : Rise(before.dumps, after.dumps);
  return Rise(before.count, after.count) > dumps;
}

}  // namespace

const Marks& Table::marks() const {
  static const Marks kNone;
  return stored_marks ? *stored_marks : kNone;
}

const Quarantine* Table::quarantine() const {
  const std::optional<Quarantine>& mark = marks().quarantine;
  if (!mark || mark->schema != name.schema) return nullptr;
  // One that was renamed before it could be moved may be live data now.
  return mark->moved() || mark->origin == name ? &*mark : nullptr;
}

Oid Table::former_parent() const {
  const Quarantine* mark = quarantine();
  return mark && mark->attachment && !mark->back.alone ? mark->attachment->parent : 0;
}

bool Table::is_archived() const {
  const Archiving* latest = archiving();
  if (latest == nullptr || !latest->complete) return false;
  const Usage now = usage ? *usage : Usage{};
  return (usage || !TraitsOf(kind).counts_use) && now.epoch == latest->usage.epoch &&
         now.writes == latest->usage.writes;
}

void Observe(Table& table, const StoredSighting* stored, absl::Time now, absl::Time missed_at) {
  const bool known = stored != nullptr;
  Sighting& seen = table.sighting;
  if (!known || stored->name != table.name || WasReplaced(table, stored->sighting)) {
    // If it may have existed when a survey missed it, it had another name then.
    const bool created_since =
        table.created.evidence != Evidence::kNone && table.created.since >= missed_at;
    const bool renamed = known || (missed_at != absl::InfinitePast() && !created_since);
    seen = {.first_seen = now, .idle_since = now, .usage = table.usage, .renamed = renamed};
    // Whoever renames or replaces a table in quarantine has a use for it.
    const Quarantine* mark = table.quarantine();
    seen.used = known && mark && mark->moved() && stored->sighting.first_seen >= mark->since;
    table.sighting_stored = false;
    return;
  }
  seen = stored->sighting;
  if (table.usage && table.usage != seen.usage) {
    // Across a reset of the counters, nothing proves that it was idle.
    const bool comparable = seen.usage && seen.usage->epoch == table.usage->epoch &&
                            seen.usage->count <= table.usage->count;
    const bool used = seen.usage && ShowsUse(WithOwnScans(*seen.usage, table), *table.usage);
    if (used || !comparable) seen.idle_since = now;
    seen.used |= used;
    seen.usage = table.usage;
  }
  table.sighting_stored = seen == stored->sighting;
}

bool MayReplace(const StoredSighting& stored, const StoredSighting& fresh) {
  if (stored.id != fresh.id || !stored.name.schema.starts_with(kQuarantinePrefix)) return true;
  if (stored.name.schema != fresh.name.schema)
    return fresh.name.schema.starts_with(kQuarantinePrefix);
  return stored.sighting.first_seen == fresh.sighting.first_seen;
}

}  // namespace tablegc
