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

// Keeps the batches of different databases within the server's one lock budget, and admits them in
// order of arrival. Of the batches of one database, one has the turn and one may have locked its
// tables, which takes up to a third as many locks. So a database counts with its largest batch, and
// with a third more if it has several. Thread-safe.
class LockGate {
 public:
  struct Need {
    int64_t locks = 0;
    int64_t budget = 0;
  };

  // A batch's locks count against the budget until its Pass is destroyed.
  using Pass = std::shared_ptr<void>;

  // Waits until the batch fits the budget, or until no other database has a batch ahead of it.
  // Returns nothing if `wanted` returns false meanwhile.
  std::optional<Pass> Enter(const std::string& database, Need need,
                            absl::FunctionRef<bool()> wanted);

 private:
  struct Claim {
    std::string database;
    Need need;
  };
  using Place = std::list<Claim>::const_iterator;

  // Whether the claim fits the budget together with all earlier claims. The caller holds `mutex_`.
  bool Fits(Place place) const;

  std::mutex mutex_;
  std::condition_variable left_;
  std::list<Claim> claims_;
};

}  // namespace tablegc
