#include "service/core/collect/batch_check.h"

#include <algorithm>

#include "service/core/collect/confirm.h"
#include "service/core/plan/budget.h"
#include "service/core/plan/drop_order.h"
#include "service/core/survey/observation.h"
#include "service/core/survey/references.h"
#include "service/core/units/judge_all.h"
#include "service/core/units/lifecycle.h"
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
                                   : nullptr} {}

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
  JudgeAsIfAttached();
  CarryOverBudgets(scope_.plan.survey, fresh_);
  RETURN_IF_ERROR(ConsultRegistries(transaction, fresh_, Thoroughness::kQueries));
  ASSIGN_OR_RETURN(Inspection inspection, catalog.Inspect(subjects, depth));
  ties_ = std::move(inspection.ties);
  if (attachment_) {
    ties_.push_back({scope_.detached, TieKind::kParent, attachment_->bound, attachment_->parent,
                     attachment_->parent_name});
  }
  RETURN_IF_ERROR(AddReferenceTies(catalog, fresh_, subjects, ties_));
  RETURN_IF_ERROR(SurveyDependents(transaction, fresh_, ties_));
  CompleteTies(fresh_, ties_);
  return ConfirmVerdicts();
}

absl::Status BatchCheck::CheckMarks(Transaction& transaction) {
  RETURN_IF_ERROR(Rejudge(transaction.store(), fresh_));
  JudgeAsIfAttached();
  RETURN_IF_ERROR(ConfirmVerdicts());
  return CheckChainsNotHeld(transaction);
}

absl::Status BatchCheck::CheckChainsNotHeld(Transaction& transaction) {
  ASSIGN_OR_RETURN(objections_,
                   ConfirmChainsNotHeld(transaction.store(), scope_.batch, scope_.plan));
  return FailIfObjected();
}

absl::Status BatchCheck::CheckUnprotectedAgain(Transaction& transaction) {
  RETURN_IF_ERROR(AskRegistriesAgain(transaction, Thoroughness::kQueries));
  const size_t known = ties_.size();
  fresh_.mentions.reset();
  RETURN_IF_ERROR(AddReferenceTies(transaction.catalog(), fresh_, scope_.subjects, ties_));
  return ties_.size() == known ? absl::OkStatus() : ConfirmVerdicts();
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
  // A renewal changes the mark of a leased witness but no verdict, so the seal leaves that mark
  // out.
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

// The marks of a concurrent detach only make sure that it is undone, and make no table due. So we
// hide this run's marks and give the partition its bound back. Every rule, registry and sign of use
// is then checked just as in a batch that detaches the partition itself. If the marks are no longer
// as the run stored them, they stay, and prevent the removal.
void BatchCheck::JudgeAsIfAttached() {
  const auto is_ours = [this](const Entry* entry) {
    return entry && PhaseOf(entry->table) == Phase::kLeaving &&
           entry->table.quarantine()->run == scope_.run.id;
  };
  Entry* root = fresh_.Find(scope_.detached);
  if (!is_ours(root)) return;
  if (!attachment_) {
    if (!root->table.parents.empty()) return;
    attachment_ = root->table.quarantine()->attachment;
    const Table& planned = scope_.plan.survey.Find(scope_.detached)->table;
    root->table.parents = planned.parents;
    root->table.link = planned.link;
    root->table.range = planned.range;
  }
  for (Oid oid : scope_.subjects) {
    Entry* entry = fresh_.Find(oid);
    if (!is_ours(entry)) continue;
    Marks marks = entry->table.marks();
    marks.quarantine.reset();
    entry->table.stored_marks = std::make_shared<const Marks>(std::move(marks));
  }
  JudgeAll(fresh_);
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
