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

// Tables and schemas by name, or else those under an owner's lease that the caller has access to.
struct Target {
  std::vector<TableName> names;
  std::string owner;
  // A name also stands for each table in quarantine that once had it.
  bool with_namesakes = false;
};

// The tables of a call, as it left them. The survey also has their members.
struct Changed {
  Survey survey;
  std::vector<Oid> tables;
  std::vector<std::string> notes;
};

// A sentence for each unit of these tables that has lost tables.
std::vector<std::string> LossesOf(const Survey& survey, Oids tables);

// What a caller has named. The rest of an existing lease stays as it is.
struct Terms {
  absl::Duration ttl;
  std::string owner;
  std::optional<Action> action;
  std::optional<absl::Duration> keep_for;
  std::vector<TakeAlong> take_along;
};

absl::StatusOr<Changed> Register(ManagedDatabase& database, const Call& call,
                                 const std::vector<TableName>& names, const Terms& terms);

// Without a `ttl`, by each lease's own.
absl::StatusOr<Changed> Renew(ManagedDatabase& database, const Call& call,
                              const std::vector<TableName>& names,
                              std::optional<absl::Duration> ttl);
absl::StatusOr<Renewal> RenewOwner(ManagedDatabase& database, const Call& call,
                                   const std::string& owner, std::optional<absl::Duration> ttl);

// Ends leases and quarantines. Only a table's name in quarantine lifts a flag, and with
// `keep_flags` not even that name does.
absl::StatusOr<Changed> Release(ManagedDatabase& database, const Call& call, const Target& target,
                                bool keep_flags = false);
// Lets tables in quarantine, and the rest of their units, be dropped without an archive.
absl::StatusOr<Changed> WaiveArchive(ManagedDatabase& database, const Call& call,
                                     const std::vector<TableName>& names, const std::string& note);
absl::StatusOr<Changed> Unregister(ManagedDatabase& database, const Call& call,
                                   const Target& target);

absl::StatusOr<Changed> PutHold(ManagedDatabase& database, const Call& call,
                                const std::vector<TableName>& names, const std::string& note);
absl::StatusOr<Changed> LiftHold(ManagedDatabase& database, const Call& call,
                                 const std::vector<TableName>& names);

// FailedPrecondition if the name is outside the policy's managed schemas.
absl::Status CheckManaged(const TableName& name, const Policy& policy);

// What is in quarantine and bore the name, also as a member of a whole schema.
absl::StatusOr<std::vector<Oid>> FindQuarantined(Transaction& transaction, const TableName& name);

inline std::string_view NounFor(const TableName& name) {
  return name.table.empty() ? "schema" : "table";
}

// The table that bears the name, or else the quarantined ones that bore it, newest first.
absl::StatusOr<std::vector<Oid>> FindKnownAs(Transaction& transaction, const TableName& name);

}  // namespace tablegc
