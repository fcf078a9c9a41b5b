#pragma once

#include <future>
#include <map>
#include <mutex>
#include <string>

#include "service/core/policy/access.h"
#include "service/driver/fleet.h"
#include "tablegc/v1/collector_service.pb.h"

namespace tablegc::rpc {

// Answers GetStatus within seconds, however many databases there are and whatever state they are
// in. Thread-safe. Borrows the fleet.
class StatusReporter {
 public:
  explicit StatusReporter(Fleet& fleet) : fleet_(fleet) {}

  absl::Status Describe(const Call& call, const v1::GetStatusRequest& request,
                        v1::GetStatusResponse& response);

 private:
  std::vector<Condition> Ask(const Members& members);

  Fleet& fleet_;
  std::mutex mutex_;
  // The checks under way, by database. While a check hangs, later calls wait for the same check
  // instead of starting another.
  std::map<std::string, std::shared_future<Condition>> questions_;
};

}  // namespace tablegc::rpc
