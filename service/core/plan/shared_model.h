#pragma once

#include <mutex>
#include <optional>

#include "absl/functional/function_ref.h"
#include "service/core/plan/cost_model.h"

namespace tablegc {

// One database's cost model. Plans read it, and the timings of batches refine it. Thread-safe.
class SharedModel {
 public:
  // Keeps the current model if it describes this server. Otherwise creates a new model, and
  // restores `stored` into it if `stored` describes this server.
  void Adopt(const Server& server, const std::optional<StoredModel>& stored) {
    const std::lock_guard lock(mutex_);
    if (model_ && model_->Describes(server)) return;
    model_.emplace(server);
    if (stored) model_->Restore(*stored);
  }

  // Adopt() must have been called before Get() or Change().
  CostModel Get() const {
    const std::lock_guard lock(mutex_);
    return *model_;
  }
  void Change(absl::FunctionRef<void(CostModel&)> change) {
    const std::lock_guard lock(mutex_);
    change(*model_);
  }

 private:
  mutable std::mutex mutex_;
  std::optional<CostModel> model_;
};

}  // namespace tablegc
