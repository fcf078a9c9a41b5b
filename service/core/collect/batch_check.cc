#include "service/core/collect/batch_check.h"

#include <algorithm>

#include "service/core/collect/confirm.h"
#include "service/core/plan/budget.h"
#include "service/core/plan/drop_order.h"
#include "service/core/survey/observation.h"
#include "service/core/survey/references.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

// Whether a read or a write can change the table's verdict.
bool UseMatters(const Survey& survey, const Entry& entry) {
  const Rule* rule = entry.verdict.rule;
  return entry.table.quarantine() || HandlingOf(survey, entry).is_carried() ||
         (rule && (rule->idle_for > absl::ZeroDuration() ||
                   rule->spares_use_within() > absl::ZeroDuration() || rule->keep_size));
}

}  // namespace

BatchScope::BatchScope(ManagedDatabase& its_database, const Plan& its_plan, const Batch& its_batch,
                       const Run& its_run)
    : database(its_database),
      plan(its_plan),
      batch(its_batch),
      run(its_run),
      policy(PolicyInForce(database, plan)),
      opens(plan.groups.all[batch.groups.front()].opens),
      tables(TablesOf(batch, plan)),
      subjects(SubjectsOf(batch, plan)),
      live(plan.groups.live_sets[batch.live_set]) {}

// The stored configurations are read again only if they have changed since the plan was made.
BatchCheck::BatchCheck(const BatchScope& scope)
    : scope_(scope),
      fresh_{.policy = scope.policy,
             .configurations = scope.policy == scope.plan.survey.policy
                                   ? scope.plan.survey.configurations
                                   : nullptr,
             .detaching_run = scope.detached ? scope.run.id : 0} {}

absl::Status BatchCheck::ReadUnprotected(Transaction& transaction) {
  RETURN_IF_ERROR(ReadMentions(transaction.catalog(), fresh_));
  return FindUnseenStandbys(transaction, fresh_);
}

absl::Status BatchCheck::CheckTables(Transaction& transaction, Depth depth) {
  const Oids subjects = scope_.subjects;
  Catalog& catalog = transaction.catalog();
  std::vector<Oid> witnesses = WitnessesOf(scope_.batch, scope_.plan);
  ASSIGN_OR_RETURN(contents_, ListContents(catalog, subjects));
  std::ranges::sort(contents_);
  witnesses.insert(witnesses.end(), contents_.begin(), contents_.end());
  RETURN_IF_ERROR(SurveyMore(transaction, fresh_, witnesses, {.usage = Moves(scope_.batch.step)}));
  CarryOverBudgets(scope_.plan.survey, fresh_);
  RETURN_IF_ERROR(ConsultRegistries(transaction, fresh_, Thoroughness::kQueries));
  ASSIGN_OR_RETURN(Inspection inspection, catalog.Inspect(subjects, depth));
  ties_ = std::move(inspection.ties);
  RETURN_IF_ERROR(AddReferenceTies(catalog, fresh_, subjects, ties_));
  RETURN_IF_ERROR(SurveyDependents(transaction, fresh_, ties_));
  CompleteTies(fresh_, ties_);
  return ConfirmVerdicts();
}

absl::Status BatchCheck::CheckMarks(Transaction& transaction) {
  RETURN_IF_ERROR(Rejudge(transaction.store(), fresh_));
  RETURN_IF_ERROR(ConfirmVerdicts());
  return CheckChainsNotHeld(transaction);
}

absl::Status BatchCheck::CheckChainsNotHeld(Transaction& transaction) {
  ASSIGN_OR_RETURN(objections_,
                   ConfirmChainsNotHeld(transaction.store(), scope_.batch, scope_.plan));
  return FailIfObjected();
}

absl::Status BatchCheck::AskRegistriesAgain(Transaction& transaction, Thoroughness thoroughness) {
  if (!fresh_.asked_registries()) return absl::OkStatus();
  RETURN_IF_ERROR(ConsultRegistries(transaction, fresh_, thoroughness));
  return ConfirmVerdicts();
}

// A lock of autovacuum does not count. The statement that meets that lock fails, and the batch is
// then retried with a wait that is long enough for autovacuum to give way.
absl::Status BatchCheck::CheckNotLocked(Catalog& catalog, Oids objects, absl::Duration age) {
  if (objects.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Blocker> blockers, catalog.Blockers(objects));
  for (const Blocker& blocker : blockers) {
    if (!blocker.autovacuum && blocker.age >= age)
      objections_.push_back(MakeObjection(scope_.plan, blocker));
  }
  return FailIfObjected();
}

absl::StatusOr<std::optional<Seals>> BatchCheck::TakeSeals(Transaction& transaction) const {
  const Survey& planned = scope_.plan.survey;
  std::vector<Oid> marked = WitnessesOf(scope_.batch, scope_.plan);
  // The other tables of a chain are checked again by the batches that remove them.
  std::vector<Oid> defined = scope_.opens ? scope_.tables : marked;
  for (const LiveTable& table : scope_.live) defined.push_back(table.oid);
  // A witness with a live lease is renewed all the time, and no verdict of the batch rests on that.
  std::erase_if(marked, [&](Oid oid) {
    return planned.Find(oid) && planned.Find(oid)->verdict.state == State::kLeased;
  });
  std::vector<Oid> watched;
  std::ranges::copy_if(scope_.tables, std::back_inserter(watched),
                       [&](Oid oid) { return UseMatters(planned, *planned.Find(oid)); });
  const bool in_chain = std::ranges::any_of(
      scope_.batch.groups, [&](int group) { return scope_.plan.groups.all[group].chain != 0; });
  return transaction.TakeSeals({defined, scope_.tables, watched, marked, in_chain});
}

absl::Status BatchCheck::ConfirmVerdicts() {
  objections_ = Confirm(scope_.batch, scope_.plan, fresh_, ties_);
  return FailIfObjected();
}

absl::Status BatchCheck::FailIfObjected() const {
  return objections_.empty() ? absl::OkStatus()
                             : absl::AbortedError(objections_.front().advice.cause);
}

}  // namespace tablegc
