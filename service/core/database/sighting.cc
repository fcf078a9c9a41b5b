#include "service/core/database/sighting.h"

#include <algorithm>
#include <utility>

namespace tablegc {
namespace {

// The workers of a parallel dump report their scans within this time of each other.
constexpr absl::Duration kEndOfADump = absl::Seconds(5);
constexpr absl::Duration kLongestDump = absl::Hours(24);
// We assume that backups are at least this far apart.
constexpr absl::Duration kBetweenBackups = absl::Hours(1);
// A session reports its counts ten seconds after it has gone idle. This limit also leaves time for
// the next survey.
constexpr absl::Duration kLateReports = absl::Minutes(2);

// By how much each counter has risen.
struct Rise {
  int64_t writes = 0;
  int64_t index_scans = 0;
  int64_t scans = 0;  // Sequential scans, without those of our own archives.
  int64_t dumps = 0;
  // Uses of sequences or functions, without those of tools that look at every sequence.
  int64_t calls = 0;
  // Empty if the number is unknown, or if tablegc itself read some of the rows.
  std::optional<int64_t> rows_read;
};

const Traces& TracesOf(const Table& table) {
  static const Traces kNone;
  return table.traces ? *table.traces : kNone;
}

// If a counter has fallen, it was reset to zero, so its whole value is new.
int64_t RiseOf(int64_t before, int64_t after) {
  if (before == Usage::kUnknown) return 0;
  return after >= before ? after - before : after;
}

// Compares the counters even if their epochs differ. A rewrite of the table starts a new epoch, but
// leaves the counters as they were, so a rise still shows use.
Rise RiseSince(Usage before, const Table& table, bool read_by_us) {
  const Usage& after = *table.usage;
  if (after.count < before.count) before = {};
  Rise rise = {.writes = RiseOf(before.writes, after.writes),
               .index_scans = RiseOf(before.index_scans, after.index_scans),
               .dumps = RiseOf(before.dumps, after.dumps),
               .calls = RiseOf(before.calls, after.calls) - RiseOf(before.polls, after.polls)};
  const Archiving* archiving = table.archiving();
  const bool archived = archiving && archiving->usage.epoch == after.epoch;
  const int64_t own_scans =
      archived ? std::max<int64_t>(0, std::min(after.count, archiving->usage.count) - before.count)
               : 0;
  // Checking a materialized view runs its query, which may use indexes.
  if (archived && before.index_scans != Usage::kUnknown) {
    rise.index_scans -=
        std::clamp<int64_t>(archiving->usage.index_scans - before.index_scans, 0, rise.index_scans);
  }
  rise.scans = after.count - before.count - rise.writes - rise.index_scans - own_scans;
  if (before.rows_read != Usage::kUnknown && own_scans == 0 && !read_by_us)
    rise.rows_read = RiseOf(before.rows_read, after.rows_read);
  return rise;
}

// pg_dump reads all rows of a table in one sequential scan.
bool LooksLikeBackups(const Rise& rise, const Traces& traces) {
  if (!traces.may_be_dumped) return false;
  if (!rise.rows_read) return true;
  const double each = static_cast<double>(*rise.rows_read) / static_cast<double>(rise.scans);
  return traces.least_rows <= each && each <= traces.most_rows;
}

// Whether the scans were made by dumps that also read the `tablegc` schema.
bool AreProvenDumps(const Rise& rise, const Traces& traces, bool neighbour_passed_over) {
  if (rise.scans > rise.dumps || !LooksLikeBackups(rise, traces)) return false;
  if (traces.last_dump == absl::InfinitePast()) return !neighbour_passed_over;
  // The scans that one session reports together get the very same time, so this scan was the
  // dump's. The server records only the last scan's time, so the test works only for a single scan.
  if (rise.scans == 1 && traces.last_sequential_scan == traces.last_dump) return true;
  return !neighbour_passed_over &&
         absl::AbsDuration(traces.last_sequential_scan - traces.last_dump) <= kEndOfADump;
}

enum class Use : uint8_t {
  kNone,
  kPossible,  // A backup could explain the counts, but none is proven to.
  kCertain,
};

Use JudgeUse(const Table& table, const Sighting& stored, const Rise& rise, absl::Time now,
             const Circumstances& circumstances) {
  if (rise.writes > 0 || rise.index_scans > 0 || rise.calls > 0) return Use::kCertain;
  if (rise.scans <= 0) return rise.rows_read > 0 ? Use::kCertain : Use::kNone;

  const Traces& traces = TracesOf(table);
  // A table that was created while a dump was running is missing from that dump, so a skipped table
  // that is so new proves nothing.
  const bool neighbour_passed_over =
      circumstances.passed_over_since <= std::max(stored.first_seen, now - kLongestDump);
  if (AreProvenDumps(rise, traces, neighbour_passed_over)) return Use::kNone;
  if (rise.scans <= rise.dumps && traces.may_be_dumped) return Use::kPossible;
  if (neighbour_passed_over || !LooksLikeBackups(rise, traces)) return Use::kCertain;

  // The remaining scans could come from dumps that leave out the `tablegc` schema. Nobody takes
  // such dumps many times an hour, so more scans than that are use.
  const absl::Time since = std::max(stored.idle_since, std::min(circumstances.last_survey, now));
  const bool scanned_just_before = stored.used && now - stored.idle_since < kBetweenBackups;
  const int64_t backups = (now - since) / kBetweenBackups + (scanned_just_before ? 0 : 1);
  return rise.scans - rise.dumps > backups ? Use::kCertain : Use::kPossible;
}

// Returns the time of the last scan, if the server records that time and only scans were counted.
std::optional<absl::Time> TimeOfScans(const Table& table, const Rise& rise) {
  const absl::Time last = TracesOf(table).last_scan();
  const bool only_scans = rise.writes == 0 && rise.calls <= 0 && rise.scans + rise.index_scans > 0;
  return only_scans && last != absl::InfinitePast() ? std::optional(last) : std::nullopt;
}

// Whether the new counts may come from writes that happened before the move into quarantine.
// Reading the rows can settle that. False after a delete, which leaves no row to read, and false if
// the table seems to have been read since the move.
bool MayBeLate(const Table& table, const Sighting& stored, const Rise& rise, absl::Time now) {
  if (stored.used || rise.writes == 0 || table.usage->deletes != stored.usage->deletes)
    return false;
  const absl::Time moved = table.quarantine()->since;
  const absl::Time last_scan = TracesOf(table).last_scan();
  // The server stamps a scan with the time at which it is reported, so only a time before the move
  // proves anything.
  if (last_scan != absl::InfinitePast() && last_scan < moved) return true;
  return (rise.index_scans == 0 && rise.rows_read == 0) || now - moved < kLateReports;
}

// The last use that the server itself remembers, and that no backup could explain.
absl::Time LastCertainUse(const Table& table, const Circumstances& circumstances) {
  const Traces& traces = TracesOf(table);
  const bool scanned_alone =
      traces.last_sequential_scan - absl::Seconds(1) > circumstances.neighbours_scanned_at &&
      traces.last_sequential_scan != traces.last_dump && table.usage && table.usage->rows_read > 0;
  return std::max({traces.last_index_scan, traces.last_autoanalyze,
                   scanned_alone ? traces.last_sequential_scan : absl::InfinitePast()});
}

bool WasReplaced(const Table& table, const Sighting& earlier) {
  if (!TraitsOf(table.kind).replaceable) return false;
  return table.usage && earlier.usage ? table.usage->epoch != earlier.usage->epoch
                                      : table.usage != earlier.usage;
}

void SeeForTheFirstTime(Table& table, const StoredSighting* stored, absl::Time now,
                        const Circumstances& circumstances) {
  // If the last survey did not see this name, and the table is not proven to be newer than that
  // survey, we assume that it was renamed.
  const absl::Time missed_at = circumstances.last_survey;
  const bool created_since =
      table.created.evidence != Evidence::kNone && table.created.since >= missed_at;
  const Quarantine* mark = table.quarantine();
  table.sighting = {
      .first_seen = now,
      .idle_since = now,
      .usage = table.usage,
      .renamed = stored != nullptr || (missed_at != absl::InfinitePast() && !created_since),
      // If someone has renamed or replaced a table in quarantine, that counts as use.
      .used =
          stored != nullptr && mark && mark->moved() && stored->sighting.first_seen >= mark->since,
      .used_at = LastCertainUse(table, circumstances)};
  table.sighting_stored = false;
}

void NoteUse(Table& table, const Sighting& stored, absl::Time now,
             const Circumstances& circumstances) {
  const Rise rise = RiseSince(*stored.usage, table, circumstances.read_by_us);
  const Use use = JudgeUse(table, stored, rise, now, circumstances);
  if (use == Use::kNone) return;
  const std::optional<absl::Time> scanned_at = TimeOfScans(table, rise);
  if (const Quarantine* mark = table.quarantine(); mark && mark->moved()) {
    if (scanned_at && *scanned_at < mark->since) return;
    table.counts_may_be_late =
        stored.usage->epoch == table.usage->epoch && MayBeLate(table, stored, rise, now);
  }
  Sighting& seen = table.sighting;
  seen.idle_since = now;
  seen.used = true;
  if (use == Use::kCertain) seen.used_at = std::max(seen.used_at, scanned_at.value_or(now));
}

}  // namespace

bool WasPassedOver(const Table& table, const Sighting& stored) {
  if (!table.usage || !stored.usage || table.usage->epoch != stored.usage->epoch ||
      !TracesOf(table).always_dumped)
    return false;
  const Rise rise = RiseSince(*stored.usage, table, /*read_by_us=*/false);
  return rise.scans < std::max<int64_t>(rise.dumps, 1);
}

void Observe(Table& table, const StoredSighting* stored, absl::Time now,
             const Circumstances& circumstances) {
  if (stored == nullptr || stored->name != table.name || WasReplaced(table, stored->sighting)) {
    SeeForTheFirstTime(table, stored, now, circumstances);
    return;
  }
  const Sighting& earlier = stored->sighting;
  Sighting& seen = table.sighting = earlier;
  if (table.usage && table.usage != earlier.usage) {
    // If the counters were reset, nothing proves that the table was idle meanwhile.
    const bool comparable = earlier.usage && earlier.usage->epoch == table.usage->epoch &&
                            earlier.usage->count <= table.usage->count;
    if (!comparable) seen.idle_since = now;
    if (earlier.usage) {
      NoteUse(table, earlier, now, circumstances);
    } else {
      seen.used_at = LastCertainUse(table, circumstances);
    }
    seen.usage = table.usage;
  }
  table.sighting_stored = seen == earlier;
}

void MergeSighting(const StoredSighting& fresh, StoredSighting& stored) {
  if (stored.id == fresh.id && stored.name.schema.starts_with(kQuarantinePrefix)) {
    const bool saw_the_move = stored.name.schema == fresh.name.schema
                                  ? stored.sighting.first_seen == fresh.sighting.first_seen
                                  : fresh.name.schema.starts_with(kQuarantinePrefix);
    if (!saw_the_move) return;
  }
  const StoredSighting earlier = std::exchange(stored, fresh);
  if (earlier.id != fresh.id || earlier.name != fresh.name) return;
  Sighting& seen = stored.sighting;
  seen.used |= earlier.sighting.used;
  seen.used_at = std::max(seen.used_at, earlier.sighting.used_at);
  seen.idle_since = std::max(seen.idle_since, earlier.sighting.idle_since);
}

}  // namespace tablegc
