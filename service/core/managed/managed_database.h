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
  // Returns the present policy, without the rules that apply only to other databases.
  std::shared_ptr<const Policy> policy() const;
  Observer& observer() const { return observer_; }
  Reporter& reporter() { return reporter_; }
  ConditionTracker& condition() { return condition_; }
  // The model is available once a Begin() has succeeded.
  SharedModel& model() { return model_; }

  // Returns Unavailable while the server cannot be reached or is a standby.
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
  Dumper& dumper() { return database_->dumper(); }
  absl::StatusOr<std::unique_ptr<Detacher>> OpenDetacher(DetachLimits limits) {
    return database_->OpenDetacher(std::move(limits));
  }

  // Attaches again, since the server may have been replaced, restored or upgraded without any call
  // having failed.
  absl::Status Reattach() { return Attach(/*install=*/!policy()->only_looks); }
  // The service's driver calls this often. If the next call comes later than `time`, this process
  // was frozen and jobs could not renew their leases, which counts as an absence. A slow survey
  // does not count as an absence.
  void ExpectTickBy(absl::Time time);

  // If the error is a full disk, frees the disk space that tablegc has set aside for that case.
  // Returns whether it has freed the space.
  bool UseReserveIfFull(const absl::Status& error);

  // Remembers the digest of the verdicts that owners see, and returns whether the digest
  // has changed.
  bool ReplaceOutlook(size_t digest) { return outlook_.exchange(digest) != digest; }

  // The server on which this process last settled its archives. Only the archiver's thread uses it.
  std::string& archiving_server() { return archiving_server_; }

  // True if the database has been dropped, or a reload has taken it out of the configuration. No
  // new work may start in a retired database.
  bool retired() const { return retired_; }
  void Retire() { retired_ = true; }

 private:
  bool IsPresent() const;  // The caller must hold `mutex_`.
  // If attaching fails with Aborted or a full disk, the database's condition stays as it is, since
  // the server still answers and can be read.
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

  mutable std::mutex policy_mutex_;  // Guards `shared_policy_` and `own_policy_`.
  mutable std::shared_ptr<const Policy> shared_policy_;
  mutable std::shared_ptr<const Policy> own_policy_;  // Derived from `shared_policy_`.

  mutable std::mutex mutex_;  // Guards what follows.
  absl::Time overdue_ = absl::InfiniteFuture();
  bool installed_ = false;  // True once this process has attached with `install`.
  std::shared_ptr<const Policy> stored_policy_;  // The last policy whose protections were stored.
};

}  // namespace tablegc
