#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"
#include "service/core/policy/access.h"

#include "service/driver/driver.h"
#include "service/rpc/page.h"
#include "tablegc/v1/table_service.pb.h"

namespace tablegc::rpc {

// Filters, sorts and pages the managed tables of a plan. Thread-safe.
class TableLister {
 public:
  explicit TableLister(Driver& driver) : driver_(driver) {}

  absl::StatusOr<v1::ListTablesResponse> List(ManagedDatabase& database, const Call& call,
                                              const v1::ListTablesRequest& request);

 private:
  struct Sorted;

  // A survey that was made for a list, and is in the plan cache.
  struct Shared {
    absl::Time begun;
    std::string plan_id;
  };

  // Returns a survey that began after the call arrived, and sets `plan_id` if the cache has it.
  // Calls that have waited together therefore share one survey.
  absl::StatusOr<std::shared_ptr<const Plan>> SurveyFor(ManagedDatabase& database, const Call& call,
                                                        std::string& plan_id);
  absl::StatusOr<std::shared_ptr<const Sorted>> Sort(ManagedDatabase& database, const Plan& plan,
                                                     const Page& page, const Call& call,
                                                     v1::ListTablesRequest request);

  Driver& driver_;
  std::mutex mutex_;                      // Guards what follows.
  std::map<std::string, Shared> shared_;  // The latest, by database.
  // The sorted rows of the list that a caller last paged through.
  std::shared_ptr<const Sorted> latest_;
};

}  // namespace tablegc::rpc
