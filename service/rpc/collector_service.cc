#include <atomic>

#include "absl/cleanup/cleanup.h"
#include "service/core/collect/pause.h"
#include "service/core/managed/configurations.h"
#include "service/core/managed/planning.h"
#include "service/core/marks/by_hand.h"
#include "service/core/plan/breaker.h"
#include "service/core/report/doctor.h"
#include "service/rpc/convert.h"
#include "service/rpc/page.h"
#include "service/rpc/request.h"
#include "service/rpc/services.h"
#include "service/rpc/status_reporter.h"
#include "tablegc/v1/collector_service.pb.h"

namespace tablegc::rpc {
namespace {

constexpr absl::Duration kWatchInterval = absl::Milliseconds(200);

absl::StatusOr<RunRequest> ParseRunRequest(const v1::StartRunRequest& request, std::string caller) {
  RETURN_IF_ERROR(CheckText("request_id", request.request_id()));
  if (request.max_tables() < 0) return Invalid("max_tables must not be negative");
  if (request.stop_after_bytes() < 0) return Invalid("stop_after_bytes must not be negative");
  RunRequest parsed = {request.request_id(), std::move(caller), request.approve()};
  if (request.max_tables() > 0) parsed.max_tables = request.max_tables();
  if (request.stop_after_bytes() > 0) parsed.stop_after_bytes = request.stop_after_bytes();
  if (request.has_max_duration()) {
    ASSIGN_OR_RETURN(parsed.max_time, ParseDuration("max_duration", request.max_duration()));
  }
  return parsed;
}

void AddReloadProblem(const Policy& policy, auto& proto) {
  if (!policy.reload_problem.empty()) proto.add_warnings(policy.reload_problem);
}

absl::Status Reply(const absl::StatusOr<Run>& run, const ManagedDatabase& database, v1::Run& out) {
  if (run.ok()) out = ToProto(*run, database.name());
  return run.status();
}

absl::StatusOr<Plan> PlanQuarantine(ManagedDatabase& database, const Call& call,
                                    const v1::QuarantineByHand& request,
                                    v1::CreatePlanResponse& response) {
  if (!request.tables().empty() && !request.whole_schemas().empty())
    return Invalid("give either tables or whole schemas");
  RETURN_IF_ERROR(CheckText("note", request.note(), kMaxNoteBytes));
  if (request.signpost() && !request.whole_schemas().empty())
    return Invalid("a whole schema leaves no place for a signpost");
  QuarantineByHand parsed = {.note = request.note(), .signpost = request.signpost()};
  ASSIGN_OR_RETURN(parsed.names, ParseNames(request.tables(), request.whole_schemas()));
  ASSIGN_OR_RETURN(parsed.keep_for, ParseDuration("keep_for", request.keep_for()));
  ASSIGN_OR_RETURN(parsed.take_along, ParseTakeAlong(request.take_along()));
  RETURN_IF_ERROR(RefuseTwins(database, call, NamesAsWritten(request)));
  ASSIGN_OR_RETURN(PlanByHand planned, PlanQuarantine(database, parsed));
  const Survey& survey = planned.plan.survey;
  for (Oid oid : planned.staying) *response.add_staying() = ToProto(*survey.Find(oid), survey);
  return std::move(planned.plan);
}

// A rule that applies only to other databases is no error, since a job may run in all of them.
absl::StatusOr<RunSelection> ParseSelection(const v1::CreatePlanRequest& request,
                                            const Policy& policy) {
  constexpr int kMaxGlobs = 100;
  if (request.schema_globs_size() > kMaxGlobs)
    return Invalid("a plan takes at most {} schema_globs", kMaxGlobs);
  RunSelection selection = {{request.rules().begin(), request.rules().end()}};
  ASSIGN_OR_RETURN(selection.schemas, Globs(std::vector(request.schema_globs().begin(),
                                                        request.schema_globs().end())));
  for (const std::string& name : selection.rules) {
    if (!policy.FindRule(name)) return Invalid("the configuration has no rule {}", Clip(name, 200));
  }
  if (request.has_quarantine() && !selection.empty())
    return Invalid("a quarantine by hand takes no rules and no schema_globs");
  return selection;
}

absl::Status CreatePlan(Driver& driver, ManagedDatabase& database, const Call& call,
                        const v1::CreatePlanRequest& request, v1::CreatePlanResponse& response) {
  ASSIGN_OR_RETURN(const RunSelection selection,
                   ParseSelection(request, *database.context().policy.Get()));
  ASSIGN_OR_RETURN(const SurveyGate::Pass pass, driver.surveys().Enter(database));
  driver.plans().MakeRoom(call.identity());
  ASSIGN_OR_RETURN(Plan plan, request.has_quarantine()
                                  ? PlanQuarantine(database, call, request.quarantine(), response)
                                  : PlanRun(database, request.thorough(), selection));
  v1::Plan& out = *response.mutable_plan() = ToProto(plan, database.policy()->limits);
  out.set_database(database.name());
  out.set_id(driver.plans().Add(
      call.identity(), database.name(), std::make_shared<const Plan>(std::move(plan)),
      call.role == Role::kReader ? PlanCache::Purpose::kReading : PlanCache::Purpose::kRun));
  return absl::OkStatus();
}

// A runner may collect only what the rules and the leases make due, within the breaker. `plan` is
// null if the run makes its own plan.
absl::Status CheckRunner(const Call& call, const Plan* plan, const Limits& limits,
                         const RunRequest& request) {
  if (plan && plan->survey.policy->by_hand)
    return Forbidden(
        fmt::format("{} is a runner, and so may not quarantine tables by hand", call.caller));
  // The command line sets `approve` whenever a person confirms a plan. So a runner's `approve` is
  // refused only if the plan trips the breaker, or if there is no plan to check.
  if (request.approve && (!plan || !WhyApprovalIsNeeded(*plan, limits).empty()))
    return Forbidden(
        fmt::format("{} is a runner, and so may not approve a run past the breaker", call.caller));
  return absl::OkStatus();
}

absl::Status StartRun(Driver& driver, Member& member, const Call& call,
                      const v1::StartRunRequest& request, v1::StartRunResponse& response) {
  ManagedDatabase& database = member.database;
  ASSIGN_OR_RETURN(RunRequest parsed, ParseRunRequest(request, call.caller));
  const bool makes_plan = request.plan_id().empty();
  const auto plan = makes_plan ? std::shared_ptr<const Plan>()
                               : driver.plans().Find(database.name(), request.plan_id());
  if (call.role == Role::kRunner) {
    if (plan.ok())
      RETURN_IF_ERROR(CheckRunner(call, plan->get(), database.policy()->limits, parsed));
    parsed.approve = false;
  }
  ASSIGN_OR_RETURN(const SurveyGate::Pass pass,
                   makes_plan ? driver.surveys().Enter(database) : SurveyGate::Pass());
  RETURN_IF_ERROR(Reply(member.runner.Start(plan, parsed), database, *response.mutable_run()));
  AddReloadProblem(*database.policy(), *response.mutable_run());
  return absl::OkStatus();
}

absl::Status GetRun(Member& member, const Call& /*call*/, const v1::GetRunRequest& request,
                    v1::GetRunResponse& response) {
  return Reply(member.runner.Get(request.run_id()), member.database, *response.mutable_run());
}

absl::Status ListRuns(Member& member, const Call& /*call*/, const v1::ListRunsRequest& request,
                      v1::ListRunsResponse& response) {
  ManagedDatabase& database = member.database;
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, database.name()));
  ASSIGN_OR_RETURN(
      const std::vector<Run> runs,
      database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
        return transaction.store().Runs({.before_id = page.place, .limit = page.size + 1});
      }));
  response.set_next_page_token(FillPageById(
      page, runs, [&](const Run& run) { return ToProto(run, database.name()); },
      *response.mutable_runs()));
  return absl::OkStatus();
}

// A watch only reads the run's state, so a slow watcher delays nobody else.
Served WatchRun(Fleet& fleet, Exchange& exchange, const Call& call) {
  v1::WatchRunRequest request;
  RETURN_IF_ERROR(ReadRequest(exchange, request));
  ASSIGN_OR_RETURN(const std::shared_ptr<Member> member,
                   fleet.Find(request.database(), call.databases));
  while (!exchange.ended()) {
    ASSIGN_OR_RETURN(Run run, member->runner.Get(request.run_id()));
    if (!run.ended()) run.listed.clear();
    v1::WatchRunResponse response;
    *response.mutable_run() = ToProto(run, member->database.name());
    AddReloadProblem(*member->database.policy(), *response.mutable_run());
    if (!exchange.Write(response)) break;
    if (run.ended()) return nullptr;
    member->runner.AwaitEnd(run.id, kWatchInterval);
  }
  return absl::CancelledError("the watch was cancelled");
}

absl::Status CancelRun(Member& member, const Call& call, const v1::CancelRunRequest& request,
                       v1::CancelRunResponse& response) {
  return Reply(member.runner.Cancel(request.run_id(), call.caller), member.database,
               *response.mutable_run());
}

absl::Status Pause(Member& member, const Call& call, const v1::PauseRequest& request,
                   v1::PauseResponse& /*response*/) {
  RETURN_IF_ERROR(CheckText("note", request.note(), kMaxNoteBytes));
  return SetPaused(
      member.database, true,
      fmt::format("by {}{}{}", call.caller, request.note().empty() ? "" : ": ", request.note()));
}

absl::Status Resume(Member& member, const Call& /*call*/, const v1::ResumeRequest& /*request*/,
                    v1::ResumeResponse& /*response*/) {
  return SetPaused(member.database, false, "");
}

absl::Status Forget(Member& member, const Call& call, const v1::ForgetConfigurationRequest& request,
                    v1::ForgetConfigurationResponse& /*response*/) {
  if (request.name().empty()) return Invalid("name the configuration to forget");
  return member.database.Transact(TransactionMode::kDurable, [&](Transaction& transaction) {
    return ForgetConfiguration(transaction, *member.database.policy(), request.name(), call.caller);
  });
}

absl::Status GetModel(ManagedDatabase& database, const v1::GetModelRequest& /*request*/,
                      v1::GetModelResponse& response) {
  ASSIGN_OR_RETURN(const Plan plan, MakePlan(database));
  const CostModel model = database.model().Get();
  response = ToProto(model, DrawCurve(plan, model));
  return absl::OkStatus();
}

absl::Status RunDoctor(ManagedDatabase& database, const v1::DiagnoseRequest& /*request*/,
                       v1::DiagnoseResponse& response) {
  for (const Finding& finding : Diagnose(database)) {
    v1::Finding& out = *response.add_findings();
    out.set_check(finding.check);
    out.set_severity(ToEnum<v1::Severity>(finding.severity));
    out.set_message(finding.message);
    out.set_fix(finding.fix);
  }
  return absl::OkStatus();
}

}  // namespace

void AddCollectorService(Api& api, bool test_mode) {
  Driver& driver = api.driver();
  api.Add<v1::GetStatusRequest, v1::GetStatusResponse>(
      Audience::kReadersAndWorkers, Lane::kRead,
      [test_mode, status = std::make_shared<StatusReporter>(driver.fleet())](
          const Call& call, const auto& request, auto& response) {
        response.set_version(TABLEGC_VERSION);
        response.set_embedded(test_mode);
        return status->Describe(call, request, response);
      });
  api.AddInDatabase<v1::CreatePlanRequest, v1::CreatePlanResponse>(
      Audience::kReaders, Lane::kSurvey,
      [&driver](Member& member, const Call& call, const auto& request, auto& response) {
        return CreatePlan(driver, member.database, call, request, response);
      });
  api.AddInDatabase<v1::StartRunRequest, v1::StartRunResponse>(
      Audience::kRunners, Lane::kChange, std::bind_front(StartRun, std::ref(driver)));
  api.AddFor(*v1::WatchRunRequest::descriptor(),
             {.audience = Audience::kReaders,
              .lane = Lane::kWatch,
              .streams = true,
              .serve = std::bind_front(WatchRun, std::ref(driver.fleet()))});
  api.AddInDatabase(Audience::kReaders, Lane::kRead, GetRun);
  api.AddInDatabase(Audience::kReaders, Lane::kRead, ListRuns);
  api.AddInDatabase(Audience::kRunners, Lane::kUrgent, CancelRun);
  api.AddInDatabase(Audience::kOperators, Lane::kUrgent, Pause);
  api.AddInDatabase(Audience::kOperators, Lane::kChange, Resume);
  api.AddInDatabase(Audience::kOperators, Lane::kChange, Forget);
  api.AddSurvey<v1::GetModelRequest, v1::GetModelResponse>(GetModel);
  api.AddSurvey<v1::DiagnoseRequest, v1::DiagnoseResponse>(RunDoctor);
}

}  // namespace tablegc::rpc
