#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/plan/cost_model.h"
#include "service/core/plan/groups.h"
#include "service/core/plan/selection.h"
#include "service/core/plan/sizer.h"
#include "service/core/survey/survey.h"
#include "service/core/survey/tally.h"

namespace tablegc {

struct Forecast {
  struct Batch {
    Load load;
    int live_set = 0;
    int64_t locks = 0;
    BatchLimit limit = BatchLimit::kTables;
    absl::Duration predicted;
  };

  std::vector<Batch> batches;
  int connections = 1;
  int64_t lock_budget = 0;
  bool calibrated = false;
  absl::Duration predicted;
  absl::Duration one_at_a_time;
  absl::Duration replay;
};

// What a run would do. A run acts on no table outside `groups`; its batches follow the forecast as
// long as the model and the server's condition stay the same.
struct Plan {
  Survey survey;
  Server server;
  ServerLoad server_load;
  Tally tally;
  Groups groups;
  Forecast forecast;
  // Set if a RunSelection has limited the plan.
  struct Narrowing {
    Tally tally;           // The tally without the limit.
    int64_t left_out = 0;  // How many objects only the limit keeps.
  };
  std::optional<Narrowing> narrowing;

  const Tally& whole_tally() const { return narrowing ? narrowing->tally : tally; }
  int64_t tables() const { return groups.dropping.tables + groups.quarantining.tables; }
  int64_t others() const { return Sum(groups.others_dropping) + Sum(groups.others_quarantining); }
};

// Surveys, judges and plans. Writes nothing.
absl::StatusOr<Plan> MakePlan(Transaction& transaction, const std::shared_ptr<const Policy>& policy,
                              const CostModel& model, Depth depth = Depth::kMeasured,
                              Extent extent = Extent::kBatches, const RunSelection& selection = {});

// Returns the tables that will meet their rule at `time` if nothing changes, but will stay because
// something blocks them, such as a view, or because `keep_last` keeps them. The result is sorted.
absl::StatusOr<std::vector<Oid>> FindStayingAt(Transaction& transaction,
                                               const std::shared_ptr<const Policy>& policy,
                                               absl::Time time);

// Simulates the schedule with the times that the model predicts, without touching the database.
Forecast MakeForecast(const Groups& groups, const Sizer& sizer, const Limits& limits);

}  // namespace tablegc
