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
  // The time before COMMIT for which the batch kept the next batch waiting. For a batch that locks
  // a live table, this is the time for which it kept that table's users waiting.
  absl::Duration work;
  // The time of the COMMIT. Most of it passes after the locks are released, but it cannot be
  // cancelled.
  absl::Duration commit;

  absl::Duration total() const { return work + commit; }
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
