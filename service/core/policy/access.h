#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "service/core/database/table.h"
#include "service/core/policy/pattern.h"

// Who may do what. docs/security.md describes the roles.

namespace tablegc {

enum class Role : uint8_t { kReader, kWorker, kOperator };
constexpr auto NamesOf(Role) { return Names("reader", "worker", "operator"); }

// The tables that a worker may lease, and so have dropped.
struct Scope {
  std::vector<Pattern> schemas;
  std::vector<Pattern> owners;
};

// Someone whom the configuration lets in, by a token or else by a client certificate.
struct Caller {
  std::string name;
  Role role = Role::kReader;
  std::string token_file;
  std::string certificate_name;
  std::optional<Scope> scope;      // Set for a worker, and only then.
  std::vector<Pattern> databases;  // It sees no others. Empty means all.
};

struct Call {
  std::string request_id;   // If it has been used before, nothing changes.
  std::string caller;       // For the record: a Caller's name, or else an address.
  bool configured = false;  // It is a Caller's name.
  std::optional<Scope> scope;
  std::vector<Pattern> databases;  // As Caller::databases.

  // What a lease that it takes has for its Lease::caller.
  std::string identity() const { return configured ? caller : ""; }
};

// OK if the call may take, change or end the table's lease. A worker may on the tables in its scope
// that no other Caller has leased.
absl::Status CheckLeaseAccess(const Call& call, const Table& table);

// OK if the call may be told whether there is such a table.
absl::Status CheckSchemaAccess(const Call& call, const TableName& name);

// A PermissionDenied that is about our caller. Any other is the database's word on our own role.
absl::Status Forbidden(const std::string& message);
bool IsForbidden(const absl::Status& status);

}  // namespace tablegc
