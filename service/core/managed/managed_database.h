#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "common/status.h"
#include "service/core/database/database.h"
#include "service/core/managed/condition.h"
#include "service/core/managed/context.h"
#include "service/core/managed/observer.h"
#include "service/core/managed/reporter.h"
#include "service/core/plan/shared_model.h"

namespace tablegc {

// Hands out transactions on a database that is fit for them. On first use, and again after the
// database has been away, it attaches: it checks the server, has the store open or install itself,
// has the reporter record the absence, and stores the configuration's protections. Thread-safe.
// Borrows its context and its observer.
class ManagedDatabase {
 public:
  ManagedDatabase(std::string name, std::unique_ptr<Database> database, const Context& context,
                  Observer& observer);

  const std::string& name() const { return name_; }
  const Context& context() const { return context_; }
  std::shared_ptr<const Policy> policy() const;  // With only its own rules.
  Observer& observer() const { return observer_; }
  Reporter& reporter() { return reporter_; }
  ConditionTracker& condition() { return condition_; }
  // It has a model once a Begin() has succeeded.
  SharedModel& model() { return model_; }

  // Unavailable while the server is away or a standby.
  absl::StatusOr<std::unique_ptr<Transaction>> Begin(TransactionMode mode);

  // Runs `body(transaction)`, which returns a Status or a StatusOr, and commits if that is OK.
  template <typename Body>
  auto Transact(TransactionMode mode, Body body) -> decltype(body(std::declval<Transaction&>())) {
    ASSIGN_OR_RETURN(const std::unique_ptr<Transaction> transaction, Begin(mode));
    auto result = body(*transaction);
    if (result.ok()) RETURN_IF_ERROR(transaction->Commit());
    return result;
  }

  absl::Status VacuumCatalogs() { return database_->VacuumCatalogs(); }
  Dumper& dumper() { return database_->dumper(); }  // May be null.

  // The server may have been replaced, restored or upgraded without any call having failed.
  absl::Status Reattach() { return Attach(/*install=*/!policy()->only_looks); }
  // Whoever drives the service calls this often. If the next call is later than that, this process
  // was frozen, and holders could not renew. A slow survey is no such absence.
  void ExpectTickBy(absl::Time time);

  // If the error is a full disk, gives up the space that is kept for this. Returns whether it has.
  bool UseReserveIfFull(const absl::Status& error);

  // Returns whether the verdicts that owners see have another digest than at the last call.
  bool ReplaceOutlook(size_t digest) { return outlook_.exchange(digest) != digest; }

  // The server on which this process last settled its archives. Only the archiver's thread uses it.
  std::string& archiving_server() { return archiving_server_; }

  // It is gone, or a reload has taken it out of the configuration, so nothing new may start in it.
  bool retired() const { return retired_; }
  void Retire() { retired_ = true; }

 private:
  bool IsPresent() const;  // Needs `mutex_`.
  // Aborted, or a full disk, leaves the condition as it is: the server answers, and can be read.
  absl::Status Attach(bool install, absl::Duration lock_wait = Bounds{}.lock_wait);
  absl::Status OpenStore(Transaction& transaction, const Server& server, bool install,
                         absl::Duration lock_wait);

  const std::string name_;
  const std::unique_ptr<Database> database_;
  const Context& context_;
  Observer& observer_;
  Reporter reporter_{name_, context_};
  ConditionTracker condition_{name_, observer_};
  SharedModel model_;
  std::atomic<bool> retired_ = false;
  std::atomic<size_t> outlook_ = 0;
  std::string archiving_server_;

  mutable std::mutex policy_mutex_;  // Guards these two.
  mutable std::shared_ptr<const Policy> shared_policy_;
  mutable std::shared_ptr<const Policy> own_policy_;  // Made from that.

  mutable std::mutex mutex_;  // Guards what follows.
  absl::Time overdue_ = absl::InfiniteFuture();
  bool installed_ = false;                       // At least once, by this process.
  std::shared_ptr<const Policy> stored_policy_;  // The last policy whose protections were stored.
};

}  // namespace tablegc
