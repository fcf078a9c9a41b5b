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

// Executes the runs of one database, one at a time, and owns their threads. Thread-safe. Borrows
// the database.
class Runner {
 public:
  // Is called on the run's thread, once the run has ended.
  using EndListener = std::function<void(ManagedDatabase&, const Run&)>;

  Runner(ManagedDatabase& database, EndListener on_end)
      : database_(database), on_end_(std::move(on_end)) {}
  ~Runner();

  // Starts a run of `plan`, or of a fresh plan if `plan` is null, and returns once the run is
  // recorded in the database. A repeated request id returns the earlier run, even if `plan` is an
  // error by now. Aborted means that another run is active.
  absl::StatusOr<Run> Start(const absl::StatusOr<std::shared_ptr<const Plan>>& plan,
                            const RunRequest& request);

  // Get() and Cancel() also work on a run that another instance of the service has started.
  absl::StatusOr<Run> Get(RunId id);
  absl::StatusOr<Run> Cancel(RunId id, const std::string& caller);

  std::optional<Run> Active() const;
  // True from when a run is asked for until it has ended.
  bool busy() const;

  // Waits for `at_most`, but returns early once this process has ended the run `id`.
  void AwaitEnd(RunId id, absl::Duration at_most);
  // Returns whether no run is active.
  bool AwaitIdle(absl::Duration at_most);

  // Interrupts the active run after its current batches. A run that starts later is recorded, and
  // is interrupted before its first batch.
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
  // The last run, remembered because saving its end in the database may have failed.
  std::optional<Run> last_;
  std::thread thread_;
};

}  // namespace tablegc
