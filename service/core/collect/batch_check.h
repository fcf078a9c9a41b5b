#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/collect/outcome.h"
#include "service/core/managed/managed_database.h"
#include "service/core/plan/plan.h"
#include "service/core/plan/schedule.h"
#include "service/core/survey/registry.h"

namespace tablegc {

// A run follows the database's present policy, which a reload may replace. But a sweep's plan
// brings its own rule, and so keeps its own policy.
inline std::shared_ptr<const Policy> PolicyInForce(const ManagedDatabase& database,
                                                   const Plan& plan) {
  return plan.survey.policy->is_sweep ? plan.survey.policy : database.policy();
}

// What one transaction of a batch is about.
struct BatchScope {
  BatchScope(ManagedDatabase& its_database, const Plan& its_plan, const Batch& its_batch,
             const Run& its_run);

  ManagedDatabase& database;
  const Plan& plan;
  const Batch& batch;
  const Run& run;
  const std::shared_ptr<const Policy> policy;  // This may be newer than the plan's policy.
  const bool opens;                            // The batch opens a chain.
  const std::vector<Oid> tables;               // What the batch removes.
  const std::vector<Oid> subjects;             // What the batch decides on.
  std::vector<LiveTable> live;
  // If not 0, the run has marked the subjects and detached this partition concurrently, and now
  // removes them.
  Oid detached = 0;
};

// Reads the facts about a batch's tables anew, and confirms that the tables may still be removed.
// Any method returns Aborted if they may not, and objections() then says why.
class BatchCheck {
 public:
  explicit BatchCheck(const BatchScope& scope);

  // Reads the facts that no table lock would protect anyway, so that nobody has to wait for them.
  absl::Status ReadUnprotected(Transaction& transaction);
  // Reads and checks everything else. Call this once.
  absl::Status CheckTables(Transaction& transaction, Depth depth);
  // Reads the marks and the time again. The result is final if the transaction is in the gate.
  absl::Status CheckMarks(Transaction& transaction);
  // Checks that no table is held in the chains that the batch drops a part of.
  absl::Status CheckChainsNotHeld(Transaction& transaction);
  // Reads the references in code and asks the registries again.
  absl::Status CheckUnprotectedAgain(Transaction& transaction);
  absl::Status AskRegistriesAgain(Transaction& transaction, Thoroughness thoroughness);
  // Objects to each of these objects that a session other than autovacuum has locked in a
  // transaction of at least this age.
  absl::Status CheckNotLocked(Catalog& catalog, Oids objects,
                              absl::Duration age = absl::ZeroDuration());

  // Takes seals on the facts that CheckTables() is going to read.
  absl::StatusOr<std::optional<Seals>> TakeSeals(Transaction& transaction) const;

  const Survey& fresh() const { return fresh_; }
  std::span<const Tie> ties() const { return ties_; }
  // The sorted contents of the batch's whole schemas, as CheckTables() found them.
  const std::vector<Oid>& contents() const { return contents_; }
  const std::vector<Objection>& objections() const { return objections_; }

 private:
  void JudgeAsIfAttached();
  absl::Status ConfirmVerdicts();
  absl::Status FailIfObjected() const;

  const BatchScope& scope_;
  Survey fresh_;
  std::vector<Tie> ties_;
  std::vector<Oid> contents_;
  std::optional<Attachment> attachment_;  // Set once BatchScope::detached was found to be detached.
  std::vector<Objection> objections_;
};

}  // namespace tablegc
