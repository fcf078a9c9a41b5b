#pragma once

#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"
#include "service/core/policy/access.h"
#include "service/driver/plan_cache.h"
#include "service/rpc/page.h"
#include "tablegc/v1/table_service.pb.h"

namespace tablegc::rpc {

// Filters, sorts and pages the managed tables of a plan. Thread-safe.
class TableLister {
 public:
  explicit TableLister(PlanCache& plans) : plans_(plans) {}

  absl::StatusOr<v1::ListTablesResponse> List(ManagedDatabase& database, const Call& call,
                                              const v1::ListTablesRequest& request);

 private:
  struct Sorted;

  absl::StatusOr<std::shared_ptr<const Sorted>> Sort(const Plan& plan, const Page& page,
                                                     v1::ListTablesRequest request);

  PlanCache& plans_;
  std::mutex mutex_;
  // The sorted rows of the list that a caller last paged through.
  std::shared_ptr<const Sorted> latest_;
};

}  // namespace tablegc::rpc
