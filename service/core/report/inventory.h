#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// Narrows what a report lists. The evidence still comes from the whole database. An empty list
// means all.
struct ReportScope {
  std::vector<Pattern> schemas;
  std::vector<Pattern> owners;

  bool Has(const Table& table) const;
};

// All that the server can tell about the database's tables. The rest of the report is computed
// from this without asking the server again.
struct Inventory {
  const Table& TableOf(Oid oid) const { return survey.Find(oid)->table; }
  // Returns an empty profile for an object that has none, such as a view.
  const Profile& ProfileOf(Oid oid) const;
  std::span<const Tie> TiesOf(Oid oid) const;
  absl::Time now() const { return survey.control.now; }

  ReportScope scope;
  Survey survey;  // Has every schema, and the measured sizes of the tables in scope.
  Profiles profiles;
  Mentions mentions;
  absl::flat_hash_map<Oid, std::vector<Tie>> ties;  // The ties of each object in scope, by its OID.
  absl::flat_hash_set<Oid> estimated;               // The tables whose sizes were not measured.
  bool on_standby = false;
  bool marks_unknown = false;  // There is a `tablegc` schema, but it could not be read.
};

// Writes nothing, and works without a `tablegc` schema.
absl::StatusOr<Inventory> TakeInventory(Transaction& transaction,
                                        std::shared_ptr<const Policy> policy, ReportScope scope);

}  // namespace tablegc
