#include "service/postgres/bound_proof.h"

#include "common/status.h"

namespace tablegc::postgres {
namespace {

// The server prints the condition of a bound only for an existing partition. So this function
// creates such a partition, reads its condition, and rolls it back.
absl::StatusOr<std::string> ConditionOf(Session& session, const Attachment& to) {
  RETURN_IF_ERROR(session.Execute("SAVEPOINT modelling"));
  RETURN_IF_ERROR(session.ExecuteEach(
      "SELECT unnest(ARRAY["
      " format('CREATE TABLE tablegc.parent (LIKE %s) PARTITION BY %s', $1::oid::regclass, "
      "pg_get_partkeydef($1::oid)),"
      " 'CREATE TABLE tablegc.child PARTITION OF tablegc.parent ' || $2::text])",
      {to.parent, to.bound}));
  ASSIGN_OR_RETURN(
      std::string condition,
      session.One(
          "SELECT concat_ws(' AND ', pg_get_partition_constraintdef('tablegc.child'::regclass),"
          " pg_get_partition_constraintdef($1::oid))",
          {to.parent}, &Row::Text));
  RETURN_IF_ERROR(session.Execute("ROLLBACK TO modelling; RELEASE modelling"));
  return condition;
}

}  // namespace

absl::Status AddBoundProof(Session& session, const Table& child, const Attachment& to) {
  // The condition of a hash or default partition depends on the real parent, so ConditionOf()
  // cannot produce it.
  if (!to.bound.starts_with("FOR VALUES FROM") && !to.bound.starts_with("FOR VALUES IN")) {
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const std::string condition, ConditionOf(session, to));
  return session.ExecuteEach(
      "SELECT format('ALTER TABLE %s ADD CONSTRAINT %I CHECK (%s) NOT VALID', $1::oid::regclass, "
      "$2::name, $3::text)"
      " WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = $1::oid AND conname = "
      "$2::name)",
      {child.id.oid, kBoundProof, condition});
}

// A constraint that depends on a user-defined operator is not validated. Otherwise we could run an
// operator that a role's search_path has put in the place of a built-in operator.
absl::Status CheckBoundProof(Session& session, Oid child) {
  return session.ExecuteEach(
      "SELECT format('ALTER TABLE %s VALIDATE CONSTRAINT %I', conrelid::regclass, conname)"
      " FROM pg_constraint k WHERE conrelid = $1 AND conname = $2 AND NOT convalidated"
      " AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_constraint'::regclass"
      " AND objid = k.oid AND refclassid = 'pg_operator'::regclass)",
      {child, kBoundProof});
}

absl::Status DropBoundProofs(Session& session, Oids tables) {
  return session.ExecuteEach(
      "SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)"
      " FROM pg_constraint WHERE conrelid = ANY (ARRAY(SELECT unnest($1::oid[])))"
      " AND conname = $2 AND coninhcount = 0",
      {tables, kBoundProof});
}

}  // namespace tablegc::postgres
