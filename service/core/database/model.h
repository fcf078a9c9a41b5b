#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "service/core/database/catalog.h"

namespace tablegc {

// The properties of a batch that determine its cost.
struct Load {
  Footprint footprint;
  Action action = Action::kDrop;
  bool live = false;    // The batch also locks tables that it does not collect.
  double parallel = 1;  // Batches under way at once, this one included.
};

struct Timing {
  // The time from the end of the checks to COMMIT, without the wait for the turn. The next batch
  // waits this long. If the batch locks a live table, so do that table's users.
  absl::Duration work;
  // The time of the COMMIT. Most of it passes after the locks are released, but it cannot be
  // cancelled.
  absl::Duration commit;
  // The time before `work`, in which the batch checks its tables and writes its ledger rows. Zero
  // in a stored sample that has no such measurement.
  absl::Duration checks;

  absl::Duration total() const { return checks + work + commit; }
};

struct Sample {
  Load load;
  Timing timing;
};

// The cost model as it is kept between restarts.
struct StoredModel {
  std::string fingerprint;  // Identifies the server that the model was measured on.
  int64_t samples = 0;
  std::map<std::string, double> coefficients;  // By the names of the terms.
  std::vector<Sample> probes;
  std::vector<Sample> batches;
};

}  // namespace tablegc
