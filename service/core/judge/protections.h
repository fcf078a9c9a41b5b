// The protections that apply to a table however it is collected: exclusions, archives, lengths of
// quarantine and limits on leases. They come from this process's own policy, and from every
// configuration that is stored in the database.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "service/core/database/table.h"
#include "service/core/policy/policy.h"

namespace tablegc {

// Only `own` makes tables due. A stored configuration can prevent a drop, demand an archive or
// lengthen a quarantine.
struct Policies {
  // NOLINTNEXTLINE(google-explicit-constructor): a policy on its own is the usual case in calls.
  Policies(const Policy& own_policy, std::span<const Policy> stored = {})
      : own(own_policy), others(stored) {}

  // Visits `own`, and then each of the others that manages the schema.
  void ForEach(const std::string& schema, absl::FunctionRef<void(const Policy&)> visit) const;
  // Such as "rule nightly", or "rule nightly of configuration etl" for another's rule.
  std::string Mention(const Rule& rule, const Policy& of) const;

  const Policy& own;
  std::span<const Policy> others;
};

// The first rule that selects the table, or null.
const Rule* FirstMatch(const Table& table, const Policy& policy);

// Whether a pattern matches the table's name, either alone or with its schema in front.
bool NamesIt(std::span<const Pattern> exclusions, const Table& table);

// If an exclusion names the table, returns a clause that says whose exclusion it is. A table in
// quarantine is matched by its original name.
std::optional<std::string> FindExclusion(const Table& table, Policies policies);

// Where a table has to be archived before it is dropped. `to` is empty if it needs no archive.
struct Destination {
  std::string to;
  std::string rule;
  // Empty if this process may write the archive. Otherwise, it names the configuration that will.
  std::string configuration;
  friend auto operator<=>(const Destination&, const Destination&) = default;
};

// The archive that a rule demands for a live table. `ancestors` are the tables above it, whose
// rules count if they take their partitions along.
Destination DemandedArchive(const Table& table, std::span<const Table* const> ancestors,
                            Policies policies);

// The archive that a table in quarantine needs, by its mark or by a present rule.
Destination ArchiveOf(const Table& quarantined, Policies policies);

// How long a table stays in quarantine: the longest term of its mark and its present rules.
absl::Duration TermOf(const Table& quarantined, Policies policies);

// What becomes of a table when its lease ends. If the lease names no action or `keep_for`, the
// first matching rule of each configuration supplies them, and the longest quarantine wins.
struct Fate {
  Action action = Action::kDrop;
  absl::Duration keep_for = kDefaultKeepFor;
};
Fate EndOfLease(const Table& table, Policies policies);

// InvalidArgument if a configuration that manages the schema allows no lease of this length.
absl::Status CheckLeaseBounds(absl::Duration ttl, const std::string& schema, Policies policies);

// A rule with `unless_in` or `unless_listed`, which protects a table if its source has `name`.
struct RuleWithRegistry {
  const Rule* rule;
  const Policy* policy;
  // The name of the table, or of a schema or an ancestor that would take the table along.
  TableName name;
};

// `ancestors` are the tables above a live table. The rules of `policies.own` count only for the
// table's own name, since the judge itself keeps what belongs to a registered tree or schema.
std::vector<RuleWithRegistry> RegistriesOf(const Table& table,
                                           std::span<const Table* const> ancestors,
                                           Policies policies);

}  // namespace tablegc
