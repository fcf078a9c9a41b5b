#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/cord.h"
#include "absl/time/time.h"
#include "common/boxed.h"
#include "common/enum_names.h"
#include "common/name.h"
#include "service/core/database/action.h"
#include "service/core/database/kind.h"
#include "service/core/database/oid.h"
#include "service/core/database/reason.h"

namespace tablegc {

using RunId = int64_t;

inline constexpr int64_t kPageBytes = 8192;
inline constexpr std::string_view kOwnSchema = "tablegc";
inline constexpr std::string_view kQuarantinePrefix = "tablegc_quarantine_";
inline constexpr absl::Duration kDefaultKeepFor = absl::Hours(24);

// A name can pass to another table, and so in time can an OID; the pair of OIDs hardly can.
struct TableId {
  Oid oid = 0;
  uint32_t row_type = 0;  // 0 for what is no relation.

  friend bool operator==(TableId, TableId) = default;
};

// What goes with a table that a rule or a lease selects, whatever its own name.
enum class TakeAlong : uint8_t { kPartitions, kViews };
constexpr auto NamesOf(TakeAlong) { return Names("partitions", "views"); }

struct Hold {
  absl::Time since;
  std::string caller;
  std::string note;
  int64_t lost = 0;        // The tables that its tree lacked when it was restored.
  RunId run = 0;           // The run that this restore undid.
  bool inherited = false;  // The hold is derived from another mark, and is never stored.
};

struct Lease {
  TableName name;     // Of the table when it was leased; empty if a restore left that in doubt.
  std::string owner;  // Empty if the lease covers this table alone.
  absl::Time end;     // With the owner's heartbeats.
  absl::Duration ttl;
  std::optional<Action> action;  // These two are empty if nobody has named them: see EndOfLease().
  std::optional<absl::Duration> keep_for;
  bool released = false;
  std::string caller;  // The configured caller that took it; empty if it was taken in SQL, say.
  std::vector<TakeAlong> take_along;
  std::string taken_by;  // Whoever it was, for the record.
  Oid parent = 0;        // The table's parent when it was first leased, or 0 if it had none.
};

// How a table hung under its parent before quarantine detached it. For a view that was taken along,
// `parent` is the root that it went with.
struct Attachment {
  Oid parent = 0;
  TableName parent_name;
  std::string bound;  // FOR VALUES ..., or empty for inheritance.
};

// A unit that is too large for one transaction has its stage on each of its tables, so that any
// instance can carry on.
enum class Stage : uint8_t {
  kLeaving,  // Its root has been moved, and it has yet to follow.
  kQuarantined,
  kDropping,  // The whole unit has been checked, and its tables may go one by one.
  kReturning,
};
constexpr auto NamesOf(Stage) { return Names("leaving", "quarantined", "dropping", "returning"); }

// What made a table due, for the ledger.
struct Cause {
  Reason reason = Reason::kRule;
  std::string source;  // The rule, or the lease's owner.
};

// What a restore has asked for.
struct Return {
  std::string caller;
  std::optional<TableName> new_name;
  bool alone = false;   // It is not attached to its old parent again.
  std::string refusal;  // Why the server would not take it back. Only a new restore tries again.
};

struct Quarantine {
  TableName origin;
  std::string schema;  // Where it was moved to, or where it still is.
  RunId run = 0;
  absl::Time since;
  absl::Duration keep_for;
  bool released = false;
  Stage stage = Stage::kQuarantined;
  Action action = Action::kQuarantine;  // kDrop if it is here only on its way to being dropped.
  Cause cause;
  int64_t unit_size = 0;  // The tables that its unit had when it left, or when the dropping began.
  int64_t lost = 0;       // Those that it had lost before that, or before a restore began.
  Return back;            // With kReturning.
  std::optional<Attachment> attachment;
  std::string archive_to;   // Where the table must be archived before it is dropped.
  std::string archived_by;  // The rule that demands the archive.
  std::string leased_by;    // Empty unless it had a lease when it left.
  std::string unless_in;    // The registry that must be asked again before the table is dropped.
  // The name of the table that was used in quarantine, or empty. The mark of a schema can name any
  // of its members. Unlike the server's counters, the flag survives a dump and a restore.
  std::string flag;
  bool flag_lifted = false;  // An operator has released the table by its name in quarantine.
  bool archive_waived = false;
  bool inherited = false;  // It is derived from the mark of the table's schema, and never stored.

  bool moved() const { return schema.starts_with(kQuarantinePrefix); }
};

// What callers and the collector have said about a table.
struct Marks {
  std::optional<Hold> hold;
  std::optional<Lease> lease;
  std::optional<Quarantine> quarantine;
};

enum class MarkKind : uint8_t { kHold, kLease, kQuarantine };
constexpr auto NamesOf(MarkKind) { return Names("hold", "lease", "quarantine"); }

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

enum class Evidence : uint8_t { kNone, kFirstSeen, kFileTime, kCommitTime, kName, kPartitionBound };
constexpr auto NamesOf(Evidence) {
  return Names("none", "first_seen", "file_time", "commit_time", "name", "partition_bound");
}

// Proof that a table is at least as old as `since`.
struct Age {
  absl::Time since = absl::InfiniteFuture();
  Evidence evidence = Evidence::kNone;
};

enum class Link : uint8_t {
  kNone,
  kInherits,
  kPartition,       // By a list, or by a range of something other than time.
  kCatchAll,        // A default or hash partition: new rows may always come.
  kTimeRange,       // Its KeyRange has instants.
  kLocalTimeRange,  // Its KeyRange has civil times, written as if in UTC.
};
constexpr auto NamesOf(Link) {
  return Names("none", "inherits", "partition", "catch_all", "time_range", "local_time_range");
}

// What the bound of a range partition says about the first column of the key.
struct KeyRange {
  // For a range of time. No row's key is at or after `to`. A bound that cannot be read, whatever
  // its type, has `from` in the infinite future.
  absl::Time from = absl::InfinitePast();
  absl::Time to = absl::InfiniteFuture();
  absl::Duration behind_utc;  // Of the database's own time zone, in which civil times may be meant.
  bool is_column = true;      // An expression says nothing about the rows' own times or order.
  std::optional<double> rank;  // Rises with the bound. Empty for keys such as text.
  bool inclusive = false;      // For a number: rows may have the value in `rank` itself.
};

// The upper limit that a valid CHECK sets on one column of an inheritance child.
struct CheckedRange {
  std::string column;
  Link link = Link::kPartition;  // As for a partition with that range.
  KeyRange range;
};

// How far the latest attempt to archive a table has got.
struct Archiving {
  bool complete = false;  // The file is written, and the table's columns and grants are unchanged.
  Usage usage;            // As ArchivedTable::usage.
  std::string error;      // Why the dump or the proof has failed.
  int64_t archive = 0;
  int64_t attempt = 0;  // The id of the first archive of those that one attempt has written.
  bool proven = false;
  std::string fingerprint;  // Of the table at its last proof. Empty if there has been none.
  absl::Time retry_at = absl::InfinitePast();  // A proof that has failed is not repeated sooner.
};

// A registry other than that of the table's own rule names the table as live, or cannot be asked.
struct Veto {
  bool named = false;
  std::string because;  // A clause for the explanation.
};

// What only a few tables have.
struct Rarities {
  std::vector<Oid> reads;  // The relations that a view names.
  std::vector<CheckedRange> checks;
  std::optional<Archiving> archiving;
  std::optional<Veto> veto;
};

// The facts about one table, or about an object of another kind: one mechanism serves them all. Its
// size and the Verdict's set the service's memory, and a Cord is half as large as a string.
struct Table {
  TableId id;
  TableName name;
  absl::Cord owner;
  bool may_drop : 1 = true;   // Our role has its owner's privileges,
  bool may_reach : 1 = true;  // and may use its schema,
  bool may_lock : 1 = true;   // and the owner has not revoked the privileges that LOCK needs.
  bool owner_is_superuser : 1 = false;
  bool sighting_stored : 1 = false;
  bool has_children : 1 = false;  // Or had some, not long ago.
  bool has_rows : 1 = false;      // It is known to have some. Only if asked for.
  // The table's counters have risen in quarantine, but perhaps only because a session has now
  // reported work that it did before the move.
  bool counts_may_be_late : 1 = false;
  // A plan finds these out for its rule, and until then they keep the table.
  bool registry_asked : 1 = false;
  bool named_as_live : 1 = false;
  bool named_as_garbage : 1 = false;
  bool over_budget : 1 = false;
  // This is a schema that a rule with `drop_empty_schemas` has just emptied.
  bool emptied : 1 = false;
  Kind kind = Kind::kTable;
  Link link = Link::kNone;  // How it hangs under its parents.
  absl::InlinedVector<Oid, 2> parents;
  Oid schema = 0;  // 0 for a schema itself.
  Boxed<Rarities> rare;
  Boxed<KeyRange> range;  // Empty unless it is a partition by range.
  int64_t pages = 0;
  Age created;         // The server's best proof, if that was asked for.
  Boxed<Usage> usage;  // Empty if not asked for, or unknown.

  Boxed<Traces> traces;
  // What may be missing from `usage`, oldest first. Null if nothing is.
  std::shared_ptr<const std::vector<UnreportedWork>> unreported;
  Sighting sighting;
  std::shared_ptr<const Marks> stored_marks;  // Null for the many tables that have none.

  const Marks& marks() const;
  Oid parent() const { return parents.empty() ? 0 : parents.front(); }
  bool is_partition() const { return link != Link::kNone && link != Link::kInherits; }

  // What a rule's patterns are matched against.
  const std::string& own_name() const { return kind == Kind::kSchema ? name.schema : name.table; }

  // Null unless it still is where quarantine put it.
  const Quarantine* quarantine() const;

  // The parent that quarantine detached it from and that a restore would attach it to, or 0.
  Oid former_parent() const;

  // Null unless an archive of it has been begun.
  const Archiving* archiving() const {
    return rare && rare->archiving ? &*rare->archiving : nullptr;
  }
  const Veto* veto() const { return rare && rare->veto ? &*rare->veto : nullptr; }
  // Whether an archive has the table as it is now.
  bool is_dumped() const;
  // Whether the restore from that archive has been rehearsed, too.
  bool is_archived() const { return is_dumped() && archiving()->proven; }

  // It is in quarantine only because its schema is.
  bool went_with_schema() const { return quarantine() && quarantine()->inherited; }

  // The name that people know it by.
  const TableName& known_as() const { return quarantine() ? quarantine()->origin : name; }
};

struct StoredSighting {
  TableId id;
  TableName name;
  Sighting sighting;
};

}  // namespace tablegc
