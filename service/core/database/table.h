#pragma once

#include <algorithm>
#include <cstdint>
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
#include "service/core/database/kind.h"
#include "service/core/database/oid.h"
#include "service/core/database/stored_marks.h"
#include "service/core/database/usage.h"

namespace tablegc {

inline constexpr int64_t kPageBytes = 8192;
inline constexpr std::string_view kOwnSchema = "tablegc";

// A name can pass to another table, and so in time can an OID; the pair of OIDs hardly can.
struct TableId {
  Oid oid = 0;
  uint32_t row_type = 0;  // 0 for what is no relation.

  friend bool operator==(TableId, TableId) = default;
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

// Facts that only a few tables have. They are kept apart, so that the other tables need no memory
// for them.
struct UncommonFacts {
  std::vector<Oid> reads;  // The relations that a view names.
  std::vector<CheckedRange> checks;
  std::optional<Archiving> archiving;
};

// What a plan or a batch has found out about a table for the sake of its rules. None of it is
// stored. Until a question has been asked, the default value keeps the table.
struct Findings {
  bool registry_asked = false;
  bool named_as_live = false;     // By `unless_in`.
  bool named_as_garbage = false;  // By `only_in`.
  bool over_budget = false;       // Of `keep_size`.
  // This is a schema that a rule with `drop_empty_schemas` has just emptied.
  bool emptied = false;
  Boxed<Veto> veto;
};

// All that the judge knows about one table, view, schema or other object: the facts from the
// catalog, what is stored about it, and the findings of a plan. This struct and Verdict decide how
// much memory the service needs, which is why it has bit fields, boxes and a Cord.
struct Table {
  // From the catalog.
  TableId id;
  TableName name;
  absl::Cord owner;
  bool may_drop : 1 = true;   // Our role has the privileges of the table's owner.
  bool may_reach : 1 = true;  // Our role may use the table's schema.
  bool may_lock : 1 = true;   // The owner has not revoked the privileges that LOCK needs.
  bool owner_is_superuser : 1 = false;
  bool has_children : 1 = false;  // The server clears this some time after the last child has gone.
  bool has_rows : 1 = false;  // It is known to have rows. This is read only if Wanted::rows is set.
  // The table's counters have risen in quarantine, but perhaps only because a session has now
  // reported work that it did before the move.
  bool counts_may_be_late : 1 = false;
  Kind kind = Kind::kTable;
  Link link = Link::kNone;  // How it hangs under its parents.
  absl::InlinedVector<Oid, 2> parents;
  Oid schema = 0;  // 0 for a schema itself.
  Boxed<UncommonFacts> uncommon;
  Boxed<KeyRange> range;  // Empty unless it is a partition by range.
  int64_t pages = 0;
  Age created;         // The server's best proof, if that was asked for.
  Boxed<Usage> usage;  // Empty if not asked for, or unknown.

  Boxed<Traces> traces;
  // What may be missing from `usage`, oldest first. Null if nothing is.
  std::shared_ptr<const std::vector<UnreportedWork>> unreported;
  // From the `tablegc` schema.
  Sighting sighting;
  bool sighting_stored = false;               // False if this survey has changed the sighting.
  std::shared_ptr<const Marks> stored_marks;  // Null for the many tables that have none.

  Findings findings;

  const Marks& marks() const;
  Oid parent() const { return parents.empty() ? 0 : parents.front(); }
  bool is_partition() const { return link != Link::kNone && link != Link::kInherits; }

  // The schema that contains this object. A schema counts as containing itself.
  Oid schema_or_self() const { return kind == Kind::kSchema ? id.oid : schema; }

  // What a rule's patterns are matched against.
  const std::string& own_name() const { return kind == Kind::kSchema ? name.schema : name.table; }

  // Null unless it still is where quarantine put it.
  const Quarantine* quarantine() const;

  // The parent that quarantine detached it from and that a restore would attach it to, or 0.
  Oid former_parent() const;

  // Null unless an archive of it has been begun.
  const Archiving* archiving() const {
    return uncommon && uncommon->archiving ? &*uncommon->archiving : nullptr;
  }
  const Veto* veto() const { return findings.veto ? &*findings.veto : nullptr; }
  // Whether an archive has the table as it is now.
  bool is_dumped() const;
  // Whether the restore from that archive has been rehearsed, too.
  bool is_archived() const { return is_dumped() && archiving()->proven; }

  // It is in quarantine only because its schema is.
  bool inherits_quarantine() const { return quarantine() && quarantine()->inherited; }

  // The name that people know it by.
  const TableName& known_as() const { return quarantine() ? quarantine()->origin : name; }
};

struct StoredSighting {
  TableId id;
  TableName name;
  Sighting sighting;
};

}  // namespace tablegc
