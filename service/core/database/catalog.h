#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/status/statusor.h"
#include "service/core/database/kind.h"
#include "service/core/database/mentions.h"
#include "service/core/database/profile.h"
#include "service/core/database/table.h"

namespace tablegc {

inline constexpr int kOldestMajorVersion = 13;

struct Server {
  std::string version;
  int major = 0;
  bool standby = false;
  int64_t buffers = 0;  // shared_buffers, in pages.
  int64_t lock_capacity = 0;
  int64_t max_locks_per_transaction = 0;
  absl::Duration deadlock_timeout;
  std::string role;                // The role that tablegc is connected as.
  bool role_inherits = true;       // The role inherits the privileges of the roles granted to it.
  bool creation_evidence = false;  // Commit timestamps or file times can prove a table's age.
  Oid database = 0;                // The database that we are connected to.
  std::string publication_of_all;  // The name of a FOR ALL TABLES publication, if there is one.
  // The role owns nothing, may create no schema, and is a member of no role that has more power.
  bool only_reads = false;

  // Before version 15, sessions send their statistics as datagrams, and under load some datagrams
  // are lost without a trace.
  bool loses_counts() const { return major < 15; }
};

struct Schema {
  Oid oid = 0;
  std::string name;
};

// Selects the facts that are costly to read, and that Catalog::Tables() reads only on request.
struct Wanted {
  bool created = false;
  bool usage = false;
  bool usage_in_quarantine = false;  // Usage, at least of the objects in quarantine schemas.
  bool rows = false;
  bool checks = false;
  bool standbys = false;  // Which standbys stream from the server without being configured.
};

// The quantities that determine the cost of dropping some tables.
struct Footprint {
  int64_t tables = 0;
  int64_t objects = 0;  // Objects in the catalog. Dropping each of them takes a lock.
  int64_t files = 0;
  int64_t pages = 0;
  // The partitions of the parents. Detaching a partition reads the bounds of all its siblings.
  int64_t siblings = 0;
  // The tables that go into quarantine by a rename of their whole schema, instead of being moved
  // one by one.
  int64_t renamed = 0;

  Footprint& operator+=(const Footprint& other) {
    tables += other.tables;
    objects += other.objects;
    files += other.files;
    pages += other.pages;
    siblings += other.siblings;
    renamed += other.renamed;
    return *this;
  }
  friend Footprint operator+(Footprint a, const Footprint& b) { return a += b; }
};

enum class TieKind : uint8_t {
  // An object depends on the table. If known, `other` is that object or the object that it is a
  // part of.
  kDependent,
  kChild,       // `other` is a partition of the table, or inherits from the table.
  kExtension,   // An extension owns the table or works on it.
  kFeedsLive,   // An extension's trigger on a live table writes to the table.
  kReplicated,  // A publication lists the table, or a subscription writes to it.
  // Dropping this schema would silently drop an object in the schema `other`, or the reverse.
  kShared,
  kUnsupported,  // tablegc knows no statement that drops the object without CASCADE.
  kLocks,        // Dropping the table blocks the users of `other`.
  // Detaching the table blocks the users of `other`, which is the table's parent or the parent's
  // default partition.
  kParent,
};
constexpr auto NamesOf(TieKind) {
  return Names("dependent", "child", "extension", "feeds_live", "replicated", "shared",
               "unsupported", "locks", "parent");
}

struct Tie {
  Oid table = 0;
  TieKind kind = TieKind::kDependent;
  // Describes the tie, as in "view reports.daily". With kParent, this is the Attachment::bound.
  // With kLocks, this names a FOR ALL TABLES publication if changes to `other` cascade to the
  // table, and is empty otherwise.
  std::string what;
  Oid other = 0;
  TableName other_name;   // Set only if stalls() is true.
  bool lockable = false;  // DROP will lock `other`, and our role may take that lock beforehand.
  // With kDependent: the part of `other` that depends on the table, such as a foreign key, if
  // ddl::DropParts can remove that part.
  Oid part = 0;

  // With kDependent: the catalog has no dependency, but code or a setting names the table. In that
  // case, `what` is a whole clause.
  bool by_name = false;

  // True if the tie does not prevent the drop, but makes the users of `other` wait.
  bool stalls() const { return kind == TieKind::kLocks || kind == TieKind::kParent; }
};

struct Inspection {
  absl::btree_map<Oid, Footprint> footprints;
  std::vector<Tie> ties;
  // With Depth::kThorough: the tables whose sizes could not be measured, and remain estimates.
  std::vector<Oid> estimated;
};

enum class Depth : uint8_t {
  kIgnoredByRestrict,  // Only the ties that would not make DROP ... RESTRICT fail.
  kDependents,         // All ties, and footprints with estimated sizes.
  kMeasured,           // As kDependents, but sizes are measured where no lock is in the way.
  kThorough,  // As kMeasured, but even tables that the statistics show as empty are measured.
};

// Another session's lock on a table, or on a part of it.
struct Blocker {
  Oid table = 0;
  int pid = 0;  // 0 for a prepared transaction.
  std::string application;
  absl::Duration age;  // The age of the session's transaction, or zero if our role may not see it.
  bool autovacuum = false;
  // True for an autovacuum that the server cancels once another session has waited long enough.
  bool yields = false;
};

// A standby or an active logical slot.
struct Replica {
  std::string name;
  bool slot = false;
  bool synchronous = false;
  // `applied` and `flushed` are positions in the write-ahead log. Both are empty if our role may
  // not see them.
  std::optional<int64_t> applied;
  std::optional<int64_t> flushed;
  absl::Duration reported_lag;
};

// The resource that other sessions use so heavily that too little is left for batches.
enum class Shortage : uint8_t { kNone, kProcessor, kDisk };

// Names the shortage in a clause. `shortage` must not be kNone.
inline std::string DescribeShortage(Shortage shortage) {
  return shortage == Shortage::kDisk ? "the server's disk is busy with other work"
                                     : "the server's cores are busy with other work";
}

// What the server can spare for batches.
struct Headroom {
  int64_t connections = std::numeric_limits<int64_t>::max();
  Shortage shortage = Shortage::kNone;
  // The share of its time that a session has lately had to wait for the scarce resource, from 0
  // to 1.
  double pressure = 0;
};

// The server's condition, read before each batch.
struct ServerLoad {
  bool standby = false;
  // The locks that sessions other than batches hold, on the known node with the fullest lock table.
  int64_t locks_in_use = 0;
  int dump_pid = 0;  // A pg_dump or pg_restore that is connected to this database.
  int64_t log_position = 0;
  bool awaits_standby = false;  // Commits wait for a synchronous standby.
  // Names the synchronous standbys if one of our commits has been waiting for them for a long time.
  std::string stalled_by;
  std::vector<Replica> replicas;
  // The server's error message, if it refuses to show its log position and its replicas.
  std::string replicas_hidden;
  Headroom headroom;
};

inline std::string DescribeStall(const std::string& standbys) {
  return "holds, leases, restores and pauses wait, because the synchronous standby (" + standbys +
         ") does not confirm commits";
}

struct CatalogBloat {
  std::string name;
  int64_t bytes = 0;
  int64_t live_rows = 0;
  int64_t dead_rows = 0;
};

// The temporary tables of one session.
struct TemporaryTables {
  std::string schema;
  std::string example;  // The name of one of the tables.
  int64_t count = 0;
  int64_t age = 0;        // The age of the oldest table, in transactions.
  bool orphaned = false;  // The session has ended, as far as the server shows.
};

// What `doctor` looks at, beyond Server and ServerLoad.
struct Health {
  std::vector<CatalogBloat> catalogs;
  std::string oldest_snapshot;  // Names the holder of the oldest snapshot. Empty if there is none.
  int64_t oldest_snapshot_age = 0;  // In transactions.
  bool may_vacuum = true;
  bool may_monitor = true;
  bool may_create_schemas = true;
  bool counts_usage = true;
  std::string database_owner;
  bool owner_may_dump = true;                // The database's owner can read the `tablegc` schema.
  std::vector<std::string> silent_standbys;  // Standbys that are configured but do not answer.
  std::vector<TemporaryTables> temporary;
};

// Each of these structs selects the objects that Catalog::List() returns.
namespace listing {
// Relations of every kind.
struct TablesIn {
  Oids schemas;
};
// Every object that must be dropped before the schemas can be dropped, except for objects of kinds
// that tablegc does not know.
struct ContentsOf {
  Oids schemas;
};
struct ChildrenOf {
  Oids parents;
};
struct StillThere {
  Oids among;
};
}  // namespace listing
using Listing =
    std::variant<listing::TablesIn, listing::ContentsOf, listing::ChildrenOf, listing::StillThere>;

// What Catalog::Find() looks for. A name without a `table` always means a schema.
enum class Lookup : uint8_t {
  kObject,      // A relation of a kind that rules select.
  kNameHolder,  // Any object that prevents a table from taking the name, such as an index.
};

// Reads the server's catalog and statistics, within one Transaction. No call waits for a lock on a
// user's table, and no call sends one query per table. The results omit tables that do not exist.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual absl::StatusOr<Server> ReadServer() = 0;
  virtual absl::StatusOr<ServerLoad> ReadServerLoad() = 0;
  virtual absl::StatusOr<Health> ReadHealth() = 0;

  virtual absl::StatusOr<std::vector<Schema>> Schemas() = 0;
  // Returns one OID for each name. The OID is 0 if no matching object has the name.
  virtual absl::StatusOr<std::vector<Oid>> Find(Lookup lookup,
                                                std::span<const TableName> names) = 0;
  virtual absl::StatusOr<std::vector<Oid>> List(const Listing& listing) = 0;

  // Reads objects of any kind, without their marks and sightings.
  virtual absl::StatusOr<std::vector<Table>> Tables(Oids tables, Wanted wanted) = 0;

  virtual absl::StatusOr<Inspection> Inspect(Oids tables, Depth depth) = 0;

  // The oldest transaction comes first. A lock on anything in a schema counts for the schema.
  virtual absl::StatusOr<std::vector<Blocker>> Blockers(Oids tables) = 0;

  // A back end that has no such facts returns none.
  virtual absl::StatusOr<Profiles> ReadProfiles(Oids /*objects*/) { return Profiles(); }

  // The names of the streaming standbys whose counters Tables() does not include.
  virtual absl::StatusOr<std::vector<std::string>> FindUnseenStandbys() = 0;
  virtual absl::StatusOr<Mentions> ReadMentions() = 0;
  // Returns the present value of ServerLoad::dump_pid.
  virtual absl::StatusOr<int> DumpPid() = 0;
};

}  // namespace tablegc
