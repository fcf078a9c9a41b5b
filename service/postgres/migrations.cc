#include "service/postgres/migrations.h"

#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

struct SchemaState {
  bool exists;
  bool has_migrations;
  std::string owner;
  bool trusted;
  bool usable;
  std::string publication;  // The name of a FOR ALL TABLES publication, if there is one.
  bool may_create;
  std::string database;
  std::string role;
  int64_t version = 0;
};

// The schema's owner can make any role that reads the schema run code. So another role may read it
// only if that role has no power to misuse.
absl::StatusOr<bool> IsReviewer(Session& session, const SchemaState& state) {
  ASSIGN_OR_RETURN(const bool only_reads, session.One(sql::kOnlyReads, {}, &Row::Bool));
  if (!only_reads || !state.has_migrations) return false;
  ASSIGN_OR_RETURN(
      const bool may_read,
      session.One("SELECT has_table_privilege('tablegc.migrations', 'SELECT')", {}, &Row::Bool));
  if (may_read) return true;
  return Refused(
      "role {0} may not read schema tablegc, which has the holds and the leases. Run: GRANT SELECT "
      "ON ALL TABLES IN SCHEMA tablegc TO {0};",
      Display(state.role));
}

absl::Status CheckUsable(const SchemaState& state) {
  if (state.exists && !state.trusted) {
    return Refused(
        "schema tablegc belongs to role {0}, which could use it to make {1} drop any table or run "
        "any code. Connect as {0}; or check the objects in the schema, and make {1} the owner of "
        "the schema and of those objects. A role that only reviews rules may read the schema if it "
        "owns nothing, not even default "
        "privileges",
        Display(state.owner), Display(state.role));
  }
  if (!state.usable) {
    return Refused(
        "schema tablegc belongs to role {0}, and {1} may not use it. Run role.sql as an "
        "administrator, to give the schema to {1}",
        Display(state.owner), Display(state.role));
  }
  return absl::OkStatus();
}

absl::StatusOr<SchemaState> ReadState(Session& session, bool to_read) {
  ASSIGN_OR_RETURN(SchemaState state, session.One(sql::kSchemaState, {}, [](Row& row) {
    return SchemaState{row.Bool(), row.Bool(), row.Text(), row.Bool(), row.Bool(),
                       row.Text(), row.Bool(), row.Text(), row.Text()};
  }));
  if (absl::Status usable = CheckUsable(state); !usable.ok()) {
    if (!to_read) return usable;
    ASSIGN_OR_RETURN(const bool reviews, IsReviewer(session, state));
    if (!reviews) return usable;
  }
  if (state.has_migrations) {
    ASSIGN_OR_RETURN(state.version,
                     session.One("SELECT max(version) FROM tablegc.migrations", {}, &Row::Int));
  }
  if (state.version > kVersion) {
    return Refused(
        "schema tablegc is at version {}, and this tablegcd supports only versions up to {}. "
        "Upgrade tablegcd",
        state.version, kVersion);
  }
  return state;
}

}  // namespace

absl::StatusOr<int64_t> StoredVersion(Session& session, bool to_read) {
  ASSIGN_OR_RETURN(const SchemaState state, ReadState(session, to_read));
  return state.version;
}

absl::Status Migrate(Session& session, bool acknowledge_publications) {
  RETURN_IF_ERROR(
      session.Execute("SELECT pg_advisory_xact_lock($1, $2)", {kAdvisoryKey, kMigrationSlot}));
  ASSIGN_OR_RETURN(const SchemaState state, ReadState(session, /*to_read=*/false));
  if (state.version == kVersion) return absl::OkStatus();
  if (!state.publication.empty() && !acknowledge_publications) {
    return Refused(
        "publication {} is FOR ALL TABLES, so it would publish tablegc's own tables, and their "
        "first row would stop every subscriber that lacks them. Nothing has been changed. Either "
        "publish a list of tables instead, or run subscriber.sql on each subscriber and then set "
        "acknowledge_publications: true",
        Display(state.publication));
  }
  if (!state.may_create) {
    return Refused(
        "role {0} may not create the tablegc schema. Run: GRANT CREATE ON DATABASE {1} TO {0};",
        Display(state.role), Display(state.database));
  }

  if (!state.exists) RETURN_IF_ERROR(session.ExecuteDdl({"CREATE SCHEMA tablegc"}));
  if (!state.has_migrations) RETURN_IF_ERROR(session.ExecuteDdl({sql::kCreateMigrations}));
  // The objects that a migration creates must have the same owner as the existing tables, even if a
  // member of that role runs the migration.
  RETURN_IF_ERROR(
      session.Execute("SELECT set_config('role', pg_get_userbyid(relowner), true) FROM pg_class"
                      " WHERE oid = 'tablegc.migrations'::regclass"));
  for (int64_t version = state.version + 1; version <= kVersion; ++version) {
    RETURN_IF_ERROR(session.ExecuteDdl({sql::kMigrations.at(version - 1)}));
    RETURN_IF_ERROR(session.Execute("INSERT INTO tablegc.migrations VALUES ($1)", {version}));
  }
  RETURN_IF_ERROR(session.ExecuteEach(sql::kGrantToDatabaseOwner, {}));
  return session.Execute("SET LOCAL ROLE " + Quote(state.role));
}

}  // namespace tablegc::postgres
