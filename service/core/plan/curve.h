#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "service/core/plan/plan.h"

namespace tablegc {

// The time per table as a function of the batch size. The curve is drawn for the average due table,
// or for a typical table if none is due.
struct Curve {
  std::string shape;
  std::map<int64_t, absl::Duration> table_time;
  std::map<BatchLimit, int64_t> limits;  // The largest batch that each limit allows.
  BatchLimit chosen = BatchLimit::kScanShare;
  std::string advice;

  // The timing of one batch of the chosen size, while no other batch runs.
  Timing alone;
  std::map<int, absl::Duration> table_time_by_connections;
  int connections = 1;
  std::string why_these_connections;
};

Curve DrawCurve(const Plan& plan, const CostModel& model);

}  // namespace tablegc
