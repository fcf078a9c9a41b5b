// What the server knows about the use of a table, and what surveys have stored of that.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "absl/time/time.h"
#include "common/boxed.h"
#include "common/enum_names.h"

namespace tablegc {

// The server's counters for one object, summed over the primary and the named standbys. Counts are
// comparable only within one epoch, which a reset of the statistics, a crash, a failover or a
// rewrite of the table ends. A replaceable kind has an epoch for each of its definitions.
struct Usage {
  // A sighting that an earlier version has stored lacks some counts. None can rise above this.
  static constexpr int64_t kUnknown = 9'000'000'000'000'000'000;

  int64_t count = 0;  // Scans of every kind, and changed rows.
  int64_t epoch = 0;
  int64_t dumps = 0;        // How often pg_dump has read the `tablegc` schema of this database.
  int64_t writes = 0;       // The changed rows among `count`.
  int64_t deletes = 0;      // The deleted rows among `writes`.
  int64_t index_scans = 0;  // The index scans among `count`.
  // Rows that were returned without an index. A read by ctid or with TABLESAMPLE counts only here.
  int64_t rows_read = 0;
  int64_t calls = 0;  // Uses of a sequence, of a table's own sequences, or of a function.
  int64_t polls = 0;  // The part of `calls` that came from looking at every sequence.

  int64_t sequential_scans() const { return count - writes - index_scans; }
  friend bool operator==(const Usage&, const Usage&) = default;
};

// What else the server knows about the use of a table. None of it is stored.
struct Traces {
  // The server keeps these three from version 16 on.
  absl::Time last_sequential_scan = absl::InfinitePast();
  absl::Time last_index_scan = absl::InfinitePast();
  absl::Time last_dump = absl::InfinitePast();
  absl::Time last_autoanalyze = absl::InfinitePast();  // Only recent writes bring that about.
  absl::Time counted_since = absl::InfinitePast();     // When the counters last started from zero.
  // The server's own records prove that the table has been neither read nor written since then.
  absl::Time quiet_since = absl::InfiniteFuture();
  // Until then, it could be read on a standby that we cannot see. InfiniteFuture() if it still can.
  absl::Time unseen_until = absl::InfinitePast();
  // A scan of the whole table returns between this many and that many rows.
  double least_rows = 0;
  double most_rows = std::numeric_limits<double>::max();
  bool may_be_dumped = true;   // pg_dump never scans a materialized view, for example.
  bool always_dumped = false;  // Any dump of its whole schema scans it.

  absl::Time last_scan() const { return std::max(last_sequential_scan, last_index_scan); }
};

// A session reports its counts only between two transactions, so until then it may hide use of a
// table.
struct UnreportedWork {
  enum class Reach : uint8_t {
    kBefore,   // It has not used the table after `since`, or it would have it locked.
    kSince,    // It may have used the table at any time.
    kOngoing,  // It has the table locked, or it is a procedure that commits as it goes.
  };

  Reach reach = Reach::kSince;
  absl::Time since;     // InfinitePast if we may not see that.
  std::string session;  // Such as "process 4711 (psql, role etl)".
};

constexpr auto NamesOf(UnreportedWork::Reach) { return Names("before", "since", "ongoing"); }

// What surveys have seen of a table under its present name.
struct Sighting {
  absl::Time first_seen;
  absl::Time idle_since;  // When `usage` was last seen to show use, or to start again.
  Boxed<Usage> usage;
  bool renamed = false;  // It may have been live data under another name until `first_seen`.
  bool used = false;     // `usage` has shown use.
  absl::Time used_at = absl::InfinitePast();  // The last use that no backup could explain.

  friend bool operator==(const Sighting&, const Sighting&) = default;
};

}  // namespace tablegc
