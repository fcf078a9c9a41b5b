// Tells from two readings of the server's counters whether a table was used between them.
// docs/evidence.md has the arguments.
#pragma once

#include "service/core/database/table.h"

namespace tablegc {

// What a survey knows beyond the table's own counters.
struct Circumstances {
  // The last survey that would have found the table under its present name.
  absl::Time last_survey = absl::InfinitePast();
  // Of the tables in this schema that every backup since the last survey has skipped, the earliest
  // Sighting::first_seen. InfiniteFuture() if no table was skipped.
  absl::Time passed_over_since = absl::InfiniteFuture();
  // The earliest of the times at which the schema's older tables were last scanned. A backup would
  // have scanned those tables too, so a later scan of this table does not come from a backup.
  absl::Time neighbours_scanned_at = absl::InfiniteFuture();
  bool read_by_us = false;  // tablegc may have read its rows since the stored sighting.
};

// Whether any backup since the stored sighting has left the table out.
bool WasPassedOver(const Table& table, const Sighting& stored);

// Brings `table.sighting` up to date. `stored` is null if the table has not been seen before.
void Observe(Table& table, const StoredSighting* stored, absl::Time now,
             const Circumstances& circumstances = {});

// Writes `fresh` over `stored`, but forgets no use of a table that still has its name. A survey
// that raced with the move into quarantine changes nothing, since all use is measured from the
// counts at that move.
void MergeSighting(const StoredSighting& fresh, StoredSighting& stored);

}  // namespace tablegc
