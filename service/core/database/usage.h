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
// comparable only within one epoch. A reset of the statistics, a crash, a failover or a rewrite of
// the table starts a new epoch. So does each new definition of a replaceable kind of object.
struct Usage {
  // Stands for a count that a stored sighting lacks. No real count can rise above this value, so an
  // unknown count never looks like use.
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
  // The server records the next three times from version 16 on.
  absl::Time last_sequential_scan = absl::InfinitePast();
  absl::Time last_index_scan = absl::InfinitePast();
  absl::Time last_dump = absl::InfinitePast();
  // Only recent writes make autovacuum analyze a table.
  absl::Time last_autoanalyze = absl::InfinitePast();
  absl::Time counted_since = absl::InfinitePast();  // When the counters last started from zero.
  // The server's own records prove that the table has been neither read nor written since then.
  absl::Time quiet_since = absl::InfiniteFuture();
  // Until this time, the table could be read on a standby whose counters tablegc cannot see.
  // InfiniteFuture() if such a standby is still connected.
  absl::Time unseen_until = absl::InfinitePast();
  // A scan of the whole table returns between `least_rows` and `most_rows` rows.
  double least_rows = 0;
  double most_rows = std::numeric_limits<double>::max();
  bool may_be_dumped = true;   // pg_dump never scans a materialized view, for example.
  bool always_dumped = false;  // Every dump of the whole schema scans this table.

  absl::Time last_scan() const { return std::max(last_sequential_scan, last_index_scan); }
  friend bool operator==(const Traces&, const Traces&) = default;
};

// Work whose use of a table the counters may not show yet. A session reports its counts only
// between two transactions.
struct UnreportedWork {
  enum class Reach : uint8_t {
    // The session has not used the table after `since`, or it would still hold a lock on the table.
    kBefore,
    kSince,  // The session may have used the table at any time.
    // The session holds a lock on the table, or runs a procedure that commits as it goes.
    kOngoing,
  };

  Reach reach = Reach::kSince;
  absl::Time since;     // When the work began. InfinitePast if our role may not see that time.
  std::string session;  // Such as "process 4711 (psql, role etl)".
};

constexpr auto NamesOf(UnreportedWork::Reach) { return Names("before", "since", "ongoing"); }

// What surveys have seen of a table under its present name.
struct Sighting {
  absl::Time first_seen;
  absl::Time idle_since;  // When `usage` was last seen to show use, or to start again.
  Boxed<Usage> usage;
  bool renamed = false;  // The table may have been live data under another name until `first_seen`.
  bool used = false;     // `usage` has shown use.
  absl::Time used_at = absl::InfinitePast();  // The last use that no backup could explain.

  friend bool operator==(const Sighting&, const Sighting&) = default;
};

}  // namespace tablegc
