#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "service/core/database/table.h"

namespace tablegc::simulation {

enum class Known : uint8_t { kNo, kMaybe, kYes };

// What the application knows of one table, from its own acts and the service's replies. A call that
// has not been acknowledged may or may not have had its effect.
struct Belief {
  struct Lease {
    TableName name;
    Action action;
    std::string owner;
    bool takes_partitions = false;

    friend auto operator<=>(const Lease&, const Lease&) = default;
  };

  TableName name;  // The name that the table has outside quarantine.
  absl::Time created;
  absl::Time changed;  // When the table was last created, renamed or given a view.
  std::set<Oid> referenced_by;
  bool has_view = false;

  std::vector<Oid> parents;
  Oid former_parent = 0;  // The parent from which the quarantine detached the table.
  bool partitioned = false;
  bool is_default = false;  // True for a default partition.

  Known held = Known::kNo;
  // True while a call to lift the hold is under way, unless a restore has held the table again
  // since the call began.
  bool being_unheld = false;
  std::vector<Lease> leases;  // Any of these leases may be in force.
  // True if `leases` has just one entry, and that lease is certainly in force.
  bool lease_certain = false;
  bool maybe_released = false;
  absl::Time leased_until = absl::InfinitePast();  // The lease lasts at least until this time.
  bool end_exact = false;

  // The name that the table had when the collector took the root of its tree. While the table has
  // this name, the collector may take it too, without a rule or lease of its own.
  std::optional<TableName> leaving_as;
  // True if the application has used or changed the table since the collector took its root. The
  // service may then flag the tree, so the oracle does not expect the tree to be dropped.
  bool disturbed = false;

  bool quarantined = false;
  // True if the table is in quarantine only as a step toward being dropped.
  bool moved_aside = false;
  absl::Time quarantined_at;  // The quarantine began at this time or later.
  Known returning = Known::kNo;

  bool taken() const { return quarantined || leaving_as.has_value(); }
};

using Beliefs = std::map<Oid, Belief>;

// Each of these functions returns a list that starts with `table` itself.
std::vector<Oid> WithAncestors(const Beliefs& tables, Oid table);
std::vector<Oid> WithDescendants(const Beliefs& tables, Oid table);
// Returns all tables that are connected to `table` through any chain of parents and children.
std::vector<Oid> Tree(const Beliefs& tables, Oid table);
// Like Tree(), but also follows the links to parents from which a quarantine detached a table.
std::vector<Oid> Family(const Beliefs& tables, Oid table);

}  // namespace tablegc::simulation
