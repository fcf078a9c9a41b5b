// The configurations that are stored in a database: how one gets there, and how it leaves.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "service/core/database/database.h"
#include "service/core/policy/policy.h"

namespace tablegc {

// Stores the policy's protections if they are new or have changed, and notes the time of this
// use. With `starting`, it also removes the earlier versions that are stored under other names.
// Only a starting process may remove them, or two equal processes would keep removing each
// other's entries.
absl::Status StoreConfiguration(Transaction& transaction, const Policy& policy, bool starting);

// Removes another configuration's protections, and records the removal in the ledger. The terms
// which that configuration has written into quarantine marks stay in force.
absl::Status ForgetConfiguration(Transaction& transaction, const Policy& policy,
                                 const std::string& name, const std::string& caller);

}  // namespace tablegc
