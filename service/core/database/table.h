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

// Identifies a table. A name can pass to another table, and the server can reuse an OID, but it is
// very unlikely to reuse both the table's OID and that of its row type.
struct TableId {
  Oid oid = 0;
  uint32_t row_type = 0;  // 0 if the object is not a relation.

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
  kTimeRange,       // The partition's KeyRange holds absolute times.
  kLocalTimeRange,  // The KeyRange holds times without a zone, written as if in UTC.
};
constexpr auto NamesOf(Link) {
  return Names("none", "inherits", "partition", "catch_all", "time_range", "local_time_range");
}

// What the bound of a range partition says about the first column of the key.
struct KeyRange {
  // `from` and `to` apply to a range of time. No row's key is at or after `to`. If the bound cannot
  // be read, whatever its type, `from` is in the infinite future.
  absl::Time from = absl::InfinitePast();
  absl::Time to = absl::InfiniteFuture();
  // How far the database's own time zone is behind UTC. A bound without a time zone may be
  // meant in that zone.
  absl::Duration behind_utc;
  // False if the key is an expression, which says nothing about the rows' own times or order.
  bool is_column = true;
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
  Usage usage;            // Has the same meaning as ArchivedTable::usage.
  std::string error;      // Why the dump or the proof has failed.
  int64_t archive = 0;
  int64_t attempt = 0;  // The id of the first archive that this attempt has written.
  bool proven = false;
  // The table's fingerprint at its last proof. Empty if there has been no proof.
  std::string fingerprint;
  absl::Time retry_at = absl::InfinitePast();  // A proof that has failed is not repeated sooner.
};

// The state of the signpost under a quarantined table's old name.
struct Signpost {
  absl::Time since = absl::InfiniteFuture();  // In the future until the signpost has been put up.
  bool asked = false;   // Someone has queried the signpost, or has built something on it.
  std::string failure;  // Why the signpost could not be put up.
};

// Prevents a drop because a registry, other than the registry of the table's own rule, names the
// table as live or cannot be asked.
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
  std::optional<Signpost> signpost;
};

// Why the file of `unless_listed` cannot say whether a table that it does not name is live.
enum class ListGap : uint8_t {
  kNone,
  kNewer,            // Nothing proves the table to be older than the file.
  kNothingInSchema,  // The file is dbt's manifest, and has no model in the table's schema.
  kOtherSchemas,     // The file is dbt's manifest, and has no model in any schema of the rule.
};

// What a plan or a batch has found out about a table for the sake of its rules. None of it is
// stored. Until a question has been asked, the default value keeps the table.
struct Findings {
  bool registry_asked = false;
  bool named_as_live = false;  // `unless_in` or `unless_listed` names the table.
  ListGap list_gap = ListGap::kNone;
  bool named_as_garbage = false;  // `only_in` names the table.
  bool over_budget = false;       // The table does not fit into `keep_size`.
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
  // The server clears this flag only some time after the last child is dropped or detached.
  bool has_children : 1 = false;
  // The table is known to have rows. This is read only if Wanted::rows is set.
  bool has_rows : 1 = false;
  // The table's counters have risen in quarantine, but perhaps only because a session has now
  // reported work that it did before the move.
  bool counts_may_be_late : 1 = false;
  bool sighting_stored : 1 = false;  // False if this survey has changed `sighting`.
  Kind kind = Kind::kTable;
  Link link = Link::kNone;  // How the table is attached to its parents.
  absl::InlinedVector<Oid, 2> parents;
  Oid schema = 0;  // 0 for a schema itself.
  Boxed<UncommonFacts> uncommon;
  Boxed<KeyRange> range;  // Empty unless the table is a range partition.
  int64_t pages = 0;
  Age created;         // The server's best proof of the table's age, if Wanted::created is set.
  Boxed<Usage> usage;  // Empty if not asked for, or unknown.

  // Set together with `usage`. Tables that have equal traces may share them.
  std::shared_ptr<const Traces> traces;
  // Work that sessions may not have reported to `usage` yet, oldest first. Null if there is none.
  std::shared_ptr<const std::vector<UnreportedWork>> unreported;
  // From the `tablegc` schema.
  // A survey empties `sighting.usage` once it has compared it with `usage`.
  Sighting sighting;
  std::shared_ptr<const Marks> stored_marks;  // Null for the many tables that have none.

  Findings findings;

  const Marks& marks() const;
  Oid parent() const { return parents.empty() ? 0 : parents.front(); }
  bool is_partition() const { return link != Link::kNone && link != Link::kInherits; }

  // The schema that contains this object. A schema counts as containing itself.
  Oid schema_or_self() const { return kind == Kind::kSchema ? id.oid : schema; }

  // What a rule's patterns are matched against.
  const std::string& own_name() const { return kind == Kind::kSchema ? name.schema : name.table; }

  // Returns the quarantine mark, or null unless the table is still where quarantine put it.
  const Quarantine* quarantine() const;

  // The parent from which quarantine detached the table, and to which a restore would attach it
  // again. 0 if there is no such parent.
  Oid former_parent() const;

  // Null unless an archive of the table has been begun.
  const Archiving* archiving() const {
    return uncommon && uncommon->archiving ? &*uncommon->archiving : nullptr;
  }
  // Null unless the table is in quarantine, and has or is to get a signpost.
  const Signpost* signpost() const {
    return uncommon && uncommon->signpost ? &*uncommon->signpost : nullptr;
  }
  const Veto* veto() const { return findings.veto ? &*findings.veto : nullptr; }
  // Whether an archive has the table as it is now.
  bool is_dumped() const;
  // Whether such an archive exists and a restore from it has been rehearsed.
  bool is_archived() const { return is_dumped() && archiving()->proven; }

  // Whether the table is in quarantine only because its schema is.
  bool inherits_quarantine() const { return quarantine() && quarantine()->inherited; }

  // The name that users know: for a table in quarantine, the name that it had before.
  const TableName& known_as() const { return quarantine() ? quarantine()->origin : name; }
};

struct StoredSighting {
  TableId id;
  TableName name;
  Sighting sighting;
};

}  // namespace tablegc
