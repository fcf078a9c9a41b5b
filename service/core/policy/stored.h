// Turns a policy into the protections that it stores, and stored protections back into a policy.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/database/configuration.h"
#include "service/core/policy/policy.h"

namespace tablegc {

StoredConfiguration ToStored(const Policy& policy);

// Whether `stored` is an earlier version of the policy's own configuration, which the policy
// replaces when it is stored.
bool Supersedes(const Policy& policy, const StoredConfiguration& stored);

// The configurations in a database, as one policy sees them.
struct Configurations {
  // The value of ControlState::configurations_changed just before the configurations were read.
  int64_t revision = 0;
  // The other configurations. Only the fields that Protections has are set. These policies can
  // protect a table, but never make a table due.
  std::vector<Policy> others;
  bool own_is_stored = false;  // True if the policy's current protections are stored.
};

absl::StatusOr<Configurations> AsSeenBy(const Policy& policy,
                                        std::span<const StoredConfiguration> stored);

}  // namespace tablegc
