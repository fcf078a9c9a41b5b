#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"

namespace tablegc {

// Keeps the batches of different databases within the server's one lock budget, in order of
// arrival. Those of one database take turns at their locks, so only its largest counts.
// Thread-safe.
class LockGate {
 public:
  struct Need {
    int64_t locks = 0;
    int64_t budget = 0;
  };

  // The locks count until it is destroyed.
  using Pass = std::shared_ptr<void>;

  // Waits until the batch fits, or is the only database's. Empty if it stops being wanted.
  std::optional<Pass> Enter(const std::string& database, Need need,
                            absl::FunctionRef<bool()> wanted);

 private:
  struct Claim {
    std::string database;
    Need need;
  };
  using Place = std::list<Claim>::const_iterator;

  bool Fits(Place place) const;  // Beside all that came before it. Needs `mutex_`.

  std::mutex mutex_;
  std::condition_variable left_;
  std::list<Claim> claims_;
};

}  // namespace tablegc
