#include "service/core/plan/plan.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "common/chunks.h"
#include "common/status.h"
#include "service/core/plan/budget.h"
#include "service/core/plan/drop_order.h"
#include "service/core/plan/rings.h"
#include "service/core/plan/schedule.h"
#include "service/core/survey/notice.h"
#include "service/core/survey/references.h"
#include "service/core/survey/registry.h"
#include "service/core/units/judge_all.h"
#include "service/core/units/ties.h"

namespace tablegc {
namespace {

bool IsReview(const Policy& policy, const Server& server) {
  return server.only_reads && policy.only_looks && policy.from_file;
}

using Sizes = absl::flat_hash_map<Oid, int64_t>;  // In pages.

// Reads the footprints and ties of the tables that are due or in quarantine, and of the parents
// whose children may be collected. Updates their sizes in the survey, and blocks the tables whose
// ties prevent the drop.
absl::StatusOr<Inspection> Inspect(Transaction& transaction, Survey& survey, Depth depth,
                                   const Server& server, const Sizes& measured) {
  std::vector<Oid> candidates;
  for (const Entry& entry : survey.entries) {
    const State state = entry.verdict.state;
    if (state == State::kDue || state == State::kQuarantined ||
        survey.parted.contains(entry.oid())) {
      candidates.push_back(entry.oid());
    }
  }
  if (candidates.empty()) return Inspection{};
  ASSIGN_OR_RETURN(Inspection inspection, transaction.catalog().Inspect(candidates, depth));
  RETURN_IF_ERROR(AddReferenceTies(transaction.catalog(), survey, candidates, inspection.ties));
  RETURN_IF_ERROR(SurveyDependents(transaction, survey, inspection.ties));

  for (Oid oid : candidates) {
    Entry& entry = *survey.Find(oid);
    if (const auto found = inspection.footprints.find(oid); found != inspection.footprints.end()) {
      if (measured.contains(oid)) found->second.pages = measured.at(oid);
      entry.table.pages = found->second.pages;
    } else {
      entry.verdict = {.reason = Reason::kGone,
                       .obstacle = absl::Cord("someone else has dropped it")};
    }
  }
  CompleteTies(survey, inspection.ties);
  QuarantineCyclesTogether(survey, inspection.ties);
  BlockByTies(survey, candidates, inspection.ties, server);
  return inspection;
}

// Inspects the tables that a rule only reports. Someone who tries out a rule wants to know how much
// space it would free, and what would prevent the drops.
absl::Status InspectReported(Catalog& catalog, Survey& survey) {
  std::vector<Oid> reported;
  std::vector<Oid> going;
  for (const Entry& entry : survey.entries) {
    if (entry.verdict.state == State::kReported) reported.push_back(entry.oid());
    if (entry.verdict.state == State::kReported || entry.verdict.due())
      going.push_back(entry.oid());
  }
  if (reported.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(Inspection inspection, catalog.Inspect(reported, Depth::kThorough));
  RETURN_IF_ERROR(AddReferenceTies(catalog, survey, reported, inspection.ties));
  for (const auto& [oid, footprint] : inspection.footprints)
    survey.Find(oid)->table.pages = footprint.pages;
  survey.would_block = WouldBlock(going, inspection.ties);
  return absl::OkStatus();
}

// Decides which tables are over a `keep_size` budget. Returns the sizes that it has measured.
absl::StatusOr<Sizes> ApplyBudgets(Transaction& transaction, Survey& survey, const Server& server) {
  Sizes sizes;
  const std::vector<Oid> counted = AssumeOverBudget(survey);
  if (counted.empty()) return sizes;
  for (Oids chunk : Chunks<Oid>(counted)) {  // One call of Inspect() measures no more than a chunk.
    ASSIGN_OR_RETURN(const Inspection inspection,
                     transaction.catalog().Inspect(chunk, Depth::kThorough));
    for (const auto& [oid, footprint] : inspection.footprints)
      survey.Find(oid)->table.pages = sizes[oid] = footprint.pages;
  }
  RETURN_IF_ERROR(Inspect(transaction, survey, Depth::kDependents, server, sizes).status());
  ChooseOverBudget(survey);
  return sizes;
}

// A selected table stays if a table outside the selection depends on it, so the ties are checked
// again.
void Narrow(Plan& plan, const RunSelection& selection, std::span<const Tie> ties) {
  const auto due = [&] {
    std::vector<Oid> oids;
    for (const Entry& entry : plan.survey.entries) {
      if (entry.verdict.due()) oids.push_back(entry.oid());
    }
    return oids;
  };
  const int64_t due_before = std::ssize(due());
  plan.narrowing = {Tally(plan.survey)};
  KeepUnselected(plan.survey, selection);
  BlockByTies(plan.survey, due(), ties, plan.server);
  plan.narrowing->left_out = due_before - std::ssize(due());
}

}  // namespace

absl::StatusOr<std::vector<Oid>> FindStayingAt(Transaction& transaction,
                                               const std::shared_ptr<const Policy>& policy,
                                               absl::Time time) {
  ASSIGN_OR_RETURN(const Server server, transaction.catalog().ReadServer());
  ASSIGN_OR_RETURN(Survey survey, SurveyManaged(transaction, policy));
  survey.control.now = time;
  survey.is_review = IsReview(*policy, server);
  for (Entry& entry : survey.entries) {
    const std::optional<Hold>& hold = entry.table.marks().hold;
    if (!hold || hold->until > time) continue;
    Marks marks = entry.table.marks();
    marks.hold.reset();
    entry.table.stored_marks = std::make_shared<const Marks>(std::move(marks));
  }
  JudgeAll(survey);
  RETURN_IF_ERROR(Inspect(transaction, survey, Depth::kDependents, server, {}).status());
  std::vector<Oid> staying;
  for (const Entry& entry : survey.entries) {
    if (entry.verdict.state == State::kBlocked || entry.verdict.reason == Reason::kAmongNewest)
      staying.push_back(entry.oid());
  }
  return staying;
}

Forecast MakeForecast(const Groups& groups, const Sizer& sizer, const Limits& limits) {
  const CostModel& model = sizer.model();
  Forecast forecast = {.lock_budget = sizer.lock_budget(), .calibrated = model.calibrated()};
  Schedule schedule(groups);
  std::multimap<absl::Time, Batch> under_way;  // By their end.
  absl::Time now = absl::UnixEpoch();
  absl::Time turn_passes = now;  // When the latest batch gives up the turn.
  absl::Time lead_passes = now;  // When the next batch may begin its checks.
  while (!schedule.done() && now != absl::InfiniteFuture()) {
    if (std::optional<Batch> batch = now < lead_passes ? std::nullopt : schedule.Take(sizer, now)) {
      const Timing predicted = model.Predict(batch->load);
      forecast.batches.push_back(
          {batch->load, batch->live_set, batch->locks, batch->limit, predicted.total()});
      forecast.connections = std::max(forecast.connections, schedule.connections());
      forecast.replay += model.Replay(batch->load);
      // A batch that shares the lock budget makes its checks while the one before it has the turn.
      const absl::Time working = batch->shares_budget
                                     ? std::max(now + predicted.checks, turn_passes)
                                     : std::max(now, turn_passes) + predicted.checks;
      turn_passes = working + predicted.work;
      lead_passes = batch->shares_budget ? working : turn_passes;
      under_way.emplace(turn_passes + predicted.commit, *std::move(batch));
    }

    now = now < lead_passes ? lead_passes : schedule.NextChange(now);
    if (under_way.empty() || now < under_way.begin()->first) continue;
    const auto ended = under_way.extract(under_way.begin());
    now = ended.key();
    forecast.predicted = now - absl::UnixEpoch();
    schedule.Return(ended.mapped());
    for (int group : ended.mapped().groups) schedule.Finish(group);
    const Load& load = ended.mapped().load;
    const Timing took = model.Predict(load);
    if (!schedule.done())
      lead_passes = std::max(lead_passes, now + sizer.RestForServer(took.total()));
    for (const LiveTable& table : groups.live_sets[ended.mapped().live_set])
      schedule.Rest(table.oid, now + RestAfter(load, took, limits));
  }
  for (const Group& group : groups.all) {
    if (group.step == Step::kDrop) forecast.one_at_a_time += model.PlainDrop(group.footprint);
  }
  return forecast;
}

absl::StatusOr<Plan> MakePlan(Transaction& transaction, const std::shared_ptr<const Policy>& policy,
                              const CostModel& model, Depth depth, Extent extent,
                              const RunSelection& selection) {
  Catalog& catalog = transaction.catalog();
  Plan plan;
  ASSIGN_OR_RETURN(plan.server, catalog.ReadServer());
  // A plan that people read shows the evidence of use, whether or not a rule asks for it.
  ASSIGN_OR_RETURN(plan.survey,
                   SurveyManaged(transaction, policy, {.usage = depth >= Depth::kMeasured}));
  plan.survey.is_review = IsReview(*policy, plan.server);
  RETURN_IF_ERROR(ConsultRegistries(
      transaction, plan.survey,
      plan.survey.is_review ? Thoroughness::kQueries : Thoroughness::kAlsoStatements));
  ASSIGN_OR_RETURN(const Sizes measured, ApplyBudgets(transaction, plan.survey, plan.server));
  ASSIGN_OR_RETURN(const Inspection inspection,
                   Inspect(transaction, plan.survey, depth, plan.server, measured));
  if (const std::vector<Oid> were_due = AwaitNotices(plan.survey); !were_due.empty())
    BlockByTies(plan.survey, were_due, inspection.ties, plan.server);
  if (!selection.empty()) Narrow(plan, selection, inspection.ties);
  if (depth >= Depth::kMeasured) RETURN_IF_ERROR(InspectReported(catalog, plan.survey));
  ASSIGN_OR_RETURN(plan.server_load, catalog.ReadServerLoad());

  const Sizer sizer(model, policy->limits, plan.server, plan.server_load);
  plan.groups = FormGroups(plan.survey, inspection, sizer, plan.server, extent);
  plan.forecast = MakeForecast(plan.groups, sizer, policy->limits);
  plan.tally = Tally(plan.survey);
  return plan;
}

}  // namespace tablegc
