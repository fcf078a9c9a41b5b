#include "service/postgres/catalog.h"

#include <algorithm>

#include "service/postgres/inspection.h"
#include "service/postgres/objects.h"
#include "service/postgres/profiles.h"
#include "service/postgres/spans.h"
#include "service/postgres/sql.h"
#include "service/postgres/tables.h"
#include "service/postgres/usage.h"

namespace tablegc::postgres {
namespace {

struct LockTable {
  int64_t capacity;
  int64_t in_use;
};

LockTable ReadLockTable(Row& row) { return {row.Int(), row.Int()}; }

absl::StatusOr<std::vector<Oid>> Read(Session& session, const listing::TablesIn& listing) {
  return session.All(sql::kTablesIn, {BareSchemas(listing.schemas)}, &Row::Id);
}

absl::StatusOr<std::vector<Oid>> Read(Session& session, const listing::ChildrenOf& listing) {
  return session.All(
      "SELECT inhrelid FROM pg_inherits WHERE inhparent = ANY (ARRAY(SELECT unnest($1::oid[])))",
      {listing.parents}, &Row::Id);
}

absl::StatusOr<std::vector<Oid>> Read(Session& session, const listing::ContentsOf& listing) {
  if (listing.schemas.empty()) return std::vector<Oid>();
  return session.All(WithObjects(sql::kContents), {BareSchemas(listing.schemas)}, &Row::Id);
}

absl::StatusOr<std::vector<Oid>> Read(Session& session, const listing::StillThere& listing) {
  std::vector<Oid> there;
  const auto add = [&](Row& row) { there.push_back(row.Id()); };
  if (const std::vector<Oid> relations = Relations(listing.among); !relations.empty()) {
    RETURN_IF_ERROR(
        QuerySpans(session,
                   "SELECT oid FROM unnest($1::oid[], $2::oid[]) s(low, high),"
                   " LATERAL (SELECT oid FROM pg_class WHERE oid BETWEEN low AND high OFFSET 0) c",
                   relations, add));
  }
  RETURN_IF_ERROR(QueryObjects(session, listing.among, add));
  return there;
}

}  // namespace

absl::StatusOr<Server> PostgresCatalog::ReadServer() {
  bool may_create = false;
  ASSIGN_OR_RETURN(Server server, session_.One(sql::kServer, {}, [&](Row& row) {
    may_create = row.Bool();
    return Server{.version = row.Text(),
                  .major = static_cast<int>(row.Int()),
                  .standby = row.Bool(),
                  .buffers = row.Int(),
                  .max_locks_per_transaction = row.Int(),
                  .deadlock_timeout = row.Duration(),
                  .role = row.Text(),
                  .role_inherits = row.Bool(),
                  .creation_evidence = row.Bool(),
                  .database = row.Id(),
                  .publication_of_all = row.Text()};
  }));
  if (server.major < kOldestMajorVersion) return server;
  ASSIGN_OR_RETURN(const LockTable locks,
                   session_.One(sql::kLockTable, {kAdvisoryKey}, ReadLockTable));
  server.lock_capacity = locks.capacity;
  if (!may_create) {
    ASSIGN_OR_RETURN(server.only_reads, session_.One(sql::kOnlyReads, {}, &Row::Bool));
  }
  return server;
}

absl::StatusOr<ServerLoad> PostgresCatalog::ReadServerLoad() {
  ASSIGN_OR_RETURN(
      ServerLoad server_load,
      session_.One("SELECT pg_is_in_recovery(), current_setting('synchronous_standby_names') <> ''",
                   {}, [](Row& row) {
                     return ServerLoad{.standby = row.Bool(), .awaits_standby = row.Bool()};
                   }));
  if (server_load.awaits_standby) {
    ASSIGN_OR_RETURN(server_load.stalled_by, session_.One(sql::kStalledCommits, {}, [](Row& row) {
      return StalledBy(row, absl::Milliseconds(500));
    }));
  }
  if (!server_load.standby) RETURN_IF_ERROR(standbys_.ReadProgress(session_, server_load));
  ASSIGN_OR_RETURN(server_load.headroom, gauge_.Read(session_));
  ASSIGN_OR_RETURN(server_load.dump_pid, DumpPid());

  ASSIGN_OR_RETURN(const LockTable own,
                   session_.One(sql::kLockTable, {kAdvisoryKey}, ReadLockTable));
  server_load.locks_in_use = own.in_use;
  standbys_.Ask(sql::kLockTable, {kAdvisoryKey}, [&](Row& row) {
    const LockTable standby = ReadLockTable(row);
    server_load.locks_in_use =
        std::max(server_load.locks_in_use, own.capacity - (standby.capacity - standby.in_use));
  });
  return server_load;
}

absl::StatusOr<Health> PostgresCatalog::ReadHealth() {
  ASSIGN_OR_RETURN(Health health, session_.One(sql::kHealth, {}, [](Row& row) {
    return Health{.oldest_snapshot = row.Text(),
                  .oldest_snapshot_age = row.Int(),
                  .may_vacuum = row.Bool(),
                  .may_monitor = row.Bool(),
                  .may_create_schemas = row.Bool(),
                  .counts_usage = row.Bool(),
                  .database_owner = row.Text(),
                  .owner_may_dump = row.Bool()};
  }));
  ASSIGN_OR_RETURN(health.catalogs, session_.All(sql::kBloat, {}, [](Row& row) {
    return CatalogBloat{row.Text(), row.Int(), row.Int(), row.Int()};
  }));
  ASSIGN_OR_RETURN(health.temporary, session_.All(sql::kTemporaryTables, {}, [](Row& row) {
    return TemporaryTables{row.Text(), row.Text(), row.Int(), row.Int(), row.Bool()};
  }));
  health.silent_standbys = standbys_.Ask("SELECT", {}, [](Row&) {});
  return health;
}

absl::StatusOr<std::vector<Schema>> PostgresCatalog::Schemas() {
  return session_.All("SELECT oid, nspname FROM pg_namespace", {}, [](Row& row) {
    return Schema{MakeOid(kSchemaCatalog, row.Id()), row.Text()};
  });
}

absl::StatusOr<std::vector<Oid>> PostgresCatalog::List(const Listing& listing) {
  return std::visit([this](const auto& which) { return Read(session_, which); }, listing);
}

absl::StatusOr<std::vector<Oid>> PostgresCatalog::Find(Lookup lookup,
                                                       std::span<const TableName> names) {
  if (names.empty()) return std::vector<Oid>();
  return session_.All(lookup == Lookup::kObject ? sql::kFindTables : sql::kFindNameHolders,
                      {NameColumns(names)}, &Row::Id);
}

absl::StatusOr<std::vector<Table>> PostgresCatalog::Tables(Oids oids, Wanted wanted) {
  return ReadTables(session_, standbys_, oids, wanted);
}

absl::StatusOr<Inspection> PostgresCatalog::Inspect(Oids tables, Depth depth) {
  return InspectTables(session_, tables, depth);
}

absl::StatusOr<std::vector<Blocker>> PostgresCatalog::Blockers(Oids tables) {
  return session_.All(sql::kBlockers, {Relations(tables), BareSchemas(tables), kAdvisoryKey},
                      [](Row& row) {
                        return Blocker{row.Id(),   static_cast<int>(row.Int()),
                                       row.Text(), row.Duration(),
                                       row.Bool(), row.Bool()};
                      });
}

absl::StatusOr<Profiles> PostgresCatalog::ReadProfiles(Oids objects) {
  return ReadProfilesOf(session_, standbys_, objects);
}

absl::StatusOr<int> PostgresCatalog::DumpPid() {
  return session_.One(std::string("SELECT pg_stat_clear_snapshot();") + sql::kDumpPid, {},
                      [](Row& row) { return static_cast<int>(row.Int()); });
}

}  // namespace tablegc::postgres
