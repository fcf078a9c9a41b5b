#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "absl/status/statusor.h"
#include "service/core/collect/collector.h"

namespace tablegc {

// Gives a database's one run at a time its threads. Thread-safe. Borrows the database.
class Runner {
 public:
  // Is called on the run's thread, once the run has ended.
  using EndListener = std::function<void(ManagedDatabase&, const Run&)>;

  Runner(ManagedDatabase& database, EndListener on_end)
      : database_(database), on_end_(std::move(on_end)) {}
  ~Runner();

  // Plans unless there is a `plan`, and returns once the run is on record. A repeated request id
  // returns its run, even if `plan` is an error by now. Aborted means that another run is active.
  absl::StatusOr<Run> Start(const absl::StatusOr<std::shared_ptr<const Plan>>& plan,
                            const RunRequest& request);

  // Any instance's run.
  absl::StatusOr<Run> Get(RunId id);
  absl::StatusOr<Run> Cancel(RunId id, const std::string& caller);

  std::optional<Run> Active() const;
  // True from when a run is asked for until it has ended.
  bool busy() const;

  // Returns early once this process has ended that run.
  void AwaitEnd(RunId id, absl::Duration at_most);
  // Returns whether no run is active.
  bool AwaitIdle(absl::Duration at_most);

  // Interrupts the active run after its current batches, and refuses new ones.
  void Close();

 private:
  absl::StatusOr<Run> Launch(std::shared_ptr<const Plan> plan, const RunRequest& request);
  void Drive(const std::shared_ptr<Collector>& collector);
  void DriveSlot(Collector& collector, int slot);
  void Wake();

  ManagedDatabase& database_;
  const EndListener on_end_;

  mutable std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  bool starting_ = false;
  bool closed_ = false;
  int64_t wake_ups_ = 0;
  std::shared_ptr<Collector> active_;
  std::optional<Run> last_;  // Its end may not have reached the database.
  std::thread thread_;
};

}  // namespace tablegc
