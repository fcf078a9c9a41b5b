#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"
#include "service/core/policy/access.h"
#include "service/core/survey/survey.h"

// Leases and holds. Each call changes all of its tables or none, durably, and is ordered against
// batches by the gate: either it fails because the table is gone, or the batch sees its effect.

namespace tablegc {

// The objects that a call acts on: the tables and schemas in `names`. If `names` is empty, they are
// the objects that are leased to `owner` and that the caller has access to.
struct Target {
  std::vector<TableName> names;
  std::string owner;
  // If true, a name also stands for each table in quarantine that once had that name.
  bool with_namesakes = false;
};

// The tables that a call acted on, in their state after the call. The survey also contains the
// other members of their units.
struct Changed {
  Survey survey;
  std::vector<Oid> tables;
  std::vector<std::string> notes;
};

// Returns a sentence for each unit of these tables that has lost members to a drop.
std::vector<std::string> LossesOf(const Survey& survey, Oids tables);

// The terms of a lease, as a caller gave them. A term that the caller left out stays as it is in an
// existing lease.
struct Terms {
  absl::Duration ttl;
  std::string owner;
  std::optional<Action> action;
  std::optional<absl::Duration> keep_for;
  std::vector<TakeAlong> take_along;
  bool refuse_takeover = false;  // Fail if another job still has a lease on one of the tables.
};

absl::StatusOr<Changed> Register(ManagedDatabase& database, const Call& call,
                                 const std::vector<TableName>& names, const Terms& terms);

// Without a `ttl`, each lease is renewed for the `ttl` that it already has. The leases of the
// tables in `only_lengthen` stay as they are if the renewal would shorten them.
absl::StatusOr<Changed> Renew(ManagedDatabase& database, const Call& call,
                              const std::vector<TableName>& names,
                              std::optional<absl::Duration> ttl,
                              std::span<const TableName> only_lengthen = {});
absl::StatusOr<Renewal> RenewOwner(ManagedDatabase& database, const Call& call,
                                   const std::string& owner, std::optional<absl::Duration> ttl);

// Ends leases and quarantines. A table's flag is lifted only if the target gives the name that the
// table has in quarantine, and `keep_flags` is false.
absl::StatusOr<Changed> Release(ManagedDatabase& database, const Call& call, const Target& target,
                                bool keep_flags = false);
// Lets tables in quarantine, and the rest of their units, be dropped without an archive.
absl::StatusOr<Changed> WaiveArchive(ManagedDatabase& database, const Call& call,
                                     const std::vector<TableName>& names, const std::string& note);
absl::StatusOr<Changed> Unregister(ManagedDatabase& database, const Call& call,
                                   const Target& target);

// The holds expire after `lasting`, but never sooner than a hold that a table has already.
absl::StatusOr<Changed> PutHold(ManagedDatabase& database, const Call& call,
                                const std::vector<TableName>& names, const std::string& note,
                                absl::Duration lasting = absl::InfiniteDuration());
absl::StatusOr<Changed> LiftHold(ManagedDatabase& database, const Call& call,
                                 const std::vector<TableName>& names);

// Returns FailedPrecondition if the name is outside the policy's managed schemas.
absl::Status CheckManaged(const TableName& name, const Policy& policy);

// Returns the objects in quarantine that once had this name, including members of a schema that was
// quarantined whole.
absl::StatusOr<std::vector<Oid>> FindQuarantined(Transaction& transaction, const TableName& name);

inline std::string_view NounFor(const TableName& name) {
  return name.table.empty() ? "schema" : "table";
}

// Returns the table that has this name now. If there is none, returns the tables in quarantine that
// once had the name, newest first.
absl::StatusOr<std::vector<Oid>> FindKnownAs(Transaction& transaction, const TableName& name);

}  // namespace tablegc
