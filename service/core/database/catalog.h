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
  std::string role;                // Ours.
  bool role_inherits = true;       // It gets the privileges of the roles that are granted to it.
  bool creation_evidence = false;  // It can prove ages, by commit timestamps or file times.
  Oid database = 0;                // The one that we are connected to.
  std::string publication_of_all;  // The name of a FOR ALL TABLES publication, if there is one.

  // Its sessions send their counts as datagrams, and some get lost under load without a trace.
  bool loses_counts() const { return major < 15; }
};

struct Schema {
  Oid oid = 0;
  std::string name;
};

// The facts that cost something to read.
struct Wanted {
  bool created = false;
  bool usage = false;
  bool rows = false;
  bool checks = false;
};

// What it takes to drop some tables.
struct Footprint {
  int64_t tables = 0;
  int64_t objects = 0;  // In the catalog. Each takes a lock.
  int64_t files = 0;
  int64_t pages = 0;
  int64_t siblings = 0;  // Detaching a partition reads the bounds of all that its parent has.
  int64_t renamed = 0;  // Those of the tables that a move leaves in their schema, and renames that.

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
  kDependent,    // Something needs the table. `other` is that, or what it is a part of, if known.
  kChild,        // `other` is its partition, or inherits from it.
  kExtension,    // An extension owns or works on it.
  kFeedsLive,    // An extension's trigger on a live table writes to it.
  kReplicated,   // It is published by name, or a subscription writes to it.
  kShared,       // Dropping either it or `other` would silently take something from the other.
  kUnsupported,  // No statement without CASCADE that we know would drop it.
  kLocks,        // Dropping it keeps the users of `other` waiting.
  kParent,       // So does detaching it: `other` is its parent, or the parent's default partition.
};
constexpr auto NamesOf(TieKind) {
  return Names("dependent", "child", "extension", "feeds_live", "replicated", "shared",
               "unsupported", "locks", "parent");
}

struct Tie {
  Oid table = 0;
  TieKind kind = TieKind::kDependent;
  // Such as "view reports.daily". With kParent, it is the Attachment::bound. With kLocks, it names
  // a
  // FOR ALL TABLES publication if changes to `other` cascade to the table, and is empty otherwise.
  std::string what;
  Oid other = 0;
  TableName other_name;   // If it stalls().
  bool lockable = false;  // DROP will lock `other`, and we may do so beforehand.
  Oid part =
      0;  // With kDependent: what needs the table, if ddl::DropParts can take it off `other`.

  // With kDependent: the catalog has no dependency, but code or a setting names the table. `what`
  // is
  // then a whole clause.
  bool by_name = false;

  // It is no obstacle, but makes the users of `other` wait.
  bool stalls() const { return kind == TieKind::kLocks || kind == TieKind::kParent; }
};

struct Inspection {
  absl::btree_map<Oid, Footprint> footprints;
  std::vector<Tie> ties;
  std::vector<Oid> estimated;  // With Depth::kThorough: those that could not be measured after all.
};

enum class Depth : uint8_t {
  kSilent,      // Only the ties that DROP ... RESTRICT would pass over in silence.
  kDependents,  // All ties, and footprints with estimated sizes.
  kMeasured,    // The same, with sizes measured where that needs no waiting.
  kThorough,    // The same, also for tables that the server's statistics take to be empty.
};

// Another session's lock on a table, or on a part of it.
struct Blocker {
  Oid table = 0;
  int pid = 0;  // 0 for a prepared transaction.
  std::string application;
  absl::Duration age;  // Of its transaction; zero if we may not see that.
  bool autovacuum = false;
  bool yields = false;  // An autovacuum that gives way to a patient waiter.
};

// A standby or an active logical slot.
struct Replica {
  std::string name;
  bool slot = false;
  bool synchronous = false;
  std::optional<int64_t> applied;  // Log positions; empty if we may not see them.
  std::optional<int64_t> flushed;
  absl::Duration reported_lag;
};

// What others leave too little of.
enum class Shortage : uint8_t { kNone, kProcessor, kDisk };

// What the server can spare for batches.
struct Headroom {
  int64_t connections = std::numeric_limits<int64_t>::max();
  Shortage shortage = Shortage::kNone;
};

// The server's condition, read before each batch.
struct ServerLoad {
  bool standby = false;
  int64_t locks_in_use = 0;  // By others than batches; on the fullest of the known nodes.
  int dump_pid = 0;          // A pg_dump or pg_restore that is connected to this database.
  int64_t log_position = 0;
  bool awaits_standby = false;  // Commits wait for a synchronous standby.
  std::string
      stalled_by;  // The synchronous standbys, if a commit of ours has long waited for them.
  std::vector<Replica> replicas;
  std::string
      replicas_hidden;  // The server's words, if it refuses to tell of its log and replicas.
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

// One session's.
struct TemporaryTables {
  std::string schema;
  int64_t count = 0;
  int64_t age = 0;        // Of the oldest, in transactions.
  bool orphaned = false;  // As far as the server shows.
};

// What `doctor` looks at, beyond Server and ServerLoad.
struct Health {
  std::vector<CatalogBloat> catalogs;
  std::string oldest_snapshot;      // Who holds it; empty if nobody does.
  int64_t oldest_snapshot_age = 0;  // In transactions.
  bool may_vacuum = true;
  bool may_monitor = true;
  bool may_create_schemas = true;
  bool counts_usage = true;
  std::string database_owner;
  bool owner_may_dump = true;                // The database's owner can read the `tablegc` schema.
  std::vector<std::string> silent_standbys;  // Configured, but not answering.
  std::vector<TemporaryTables> temporary;
};

// What Catalog::List() returns.
namespace listing {
// Relations of every kind.
struct TablesIn {
  Oids schemas;
};
// All that must be dropped before the schemas can be, except for kinds that we do not know.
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
  kNameHolder,  // Whatever keeps a table from having its name, such as an index.
};

// Reads the server's catalog and statistics, within one Transaction. No call waits for a lock on a
// user's table, or costs a query for each. Tables that do not exist are left out of the results.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual absl::StatusOr<Server> ReadServer() = 0;
  virtual absl::StatusOr<ServerLoad> ReadServerLoad() = 0;
  virtual absl::StatusOr<Health> ReadHealth() = 0;

  virtual absl::StatusOr<std::vector<Schema>> Schemas() = 0;
  // One OID for each name: 0 where no such thing bears it.
  virtual absl::StatusOr<std::vector<Oid>> Find(Lookup lookup,
                                                std::span<const TableName> names) = 0;
  virtual absl::StatusOr<std::vector<Oid>> List(const Listing& listing) = 0;

  // Of any kind, without marks and sightings. In a quarantine schema, usage is always read.
  virtual absl::StatusOr<std::vector<Table>> Tables(Oids tables, Wanted wanted) = 0;

  virtual absl::StatusOr<Inspection> Inspect(Oids tables, Depth depth) = 0;

  // The oldest transaction comes first. A lock on anything in a schema counts for the schema.
  virtual absl::StatusOr<std::vector<Blocker>> Blockers(Oids tables) = 0;

  // Those that this node has counted reads of, with the time of the last if it keeps that.
  using Reads = std::map<Oid, std::optional<absl::Time>>;
  virtual absl::StatusOr<Reads> FindRead(Oids /*tables*/) { return Reads(); }

  // The names of the streaming standbys whose counters Tables() does not include.
  virtual absl::StatusOr<std::vector<std::string>> FindUnseenStandbys() = 0;
  virtual absl::StatusOr<Mentions> ReadMentions() = 0;
  // As ServerLoad::dump_pid, at this very moment.
  virtual absl::StatusOr<int> DumpPid() = 0;
};

}  // namespace tablegc
