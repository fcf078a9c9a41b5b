#pragma once

#include <algorithm>

#include "service/core/managed/managed_database.h"
#include "service/core/plan/sizer.h"

namespace tablegc {

// Returns how many locks the work on archives may take just now, and how long it may stall others.
inline absl::StatusOr<ArchiveLimits> ReadArchiveLimits(ManagedDatabase& database) {
  ASSIGN_OR_RETURN(const ServerLoad load,
                   database.Transact(TransactionMode::kRead, [](Transaction& transaction) {
                     return transaction.catalog().ReadServerLoad();
                   }));
  const Limits limits = database.policy()->limits;
  const CostModel model = database.model().Get();
  const int64_t budget =
      Sizer(model, limits, *database.condition().Get().server, load).lock_budget();
  // A run may be using its share of the lock table meanwhile, so we take a share of what is left.
  const double left = std::max(1 - limits.lock_share, 0.1);
  return ArchiveLimits{.locks = static_cast<int64_t>(static_cast<double>(budget) * left),
                       .most_locks = budget,
                       .max_stall = limits.max_stall};
}

}  // namespace tablegc
