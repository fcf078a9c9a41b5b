#include <atomic>

#include "absl/cleanup/cleanup.h"
#include "service/core/collect/pause.h"
#include "service/core/managed/configurations.h"
#include "service/core/managed/planning.h"
#include "service/core/marks/by_hand.h"
#include "service/core/report/doctor.h"
#include "service/rpc/convert.h"
#include "service/rpc/page.h"
#include "service/rpc/request.h"
#include "service/rpc/services.h"
#include "service/rpc/status_reporter.h"
#include "tablegc/v1/collector_service.grpc.pb.h"

namespace tablegc::rpc {
namespace {

using grpc::ServerContext;

constexpr absl::Duration kWatchInterval = absl::Milliseconds(200);
// Each watcher occupies a thread. The limit leaves threads for other calls.
constexpr int kMaxWatchers = 256;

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

absl::StatusOr<Plan> PlanQuarantine(ManagedDatabase& database, const v1::QuarantineByHand& request,
                                    v1::CreatePlanResponse& response) {
  if (!request.tables().empty() && !request.whole_schemas().empty())
    return Invalid("give either tables or whole schemas");
  RETURN_IF_ERROR(CheckText("note", request.note(), kMaxNoteBytes));
  QuarantineByHand parsed = {.note = request.note()};
  ASSIGN_OR_RETURN(parsed.names, ParseNames(request.tables(), request.whole_schemas()));
  ASSIGN_OR_RETURN(parsed.keep_for, ParseDuration("keep_for", request.keep_for()));
  ASSIGN_OR_RETURN(parsed.take_along, ParseTakeAlong(request.take_along()));
  ASSIGN_OR_RETURN(PlanByHand planned, PlanQuarantine(database, parsed));
  const Survey& survey = planned.plan.survey;
  for (Oid oid : planned.staying) *response.add_staying() = ToProto(*survey.Find(oid), survey);
  return std::move(planned.plan);
}

class CollectorService final : public v1::CollectorService::Service {
 public:
  explicit CollectorService(const Dispatcher& dispatcher)
      : dispatcher_(dispatcher), driver_(dispatcher.backing().driver), status_(driver_.fleet()) {}

  grpc::Status GetStatus(ServerContext* context, const v1::GetStatusRequest* request,
                         v1::GetStatusResponse* response) override {
    return dispatcher_.Handle(*context, *request, [&](const Call& call) {
      response->set_version(TABLEGC_VERSION);
      response->set_embedded(dispatcher_.backing().embedded != nullptr);
      return status_.Describe(call, *request, *response);
    });
  }

  grpc::Status CreatePlan(ServerContext* context, const v1::CreatePlanRequest* request,
                          v1::CreatePlanResponse* response) override {
    return dispatcher_.InDatabase(
        *context, *request, [&](ManagedDatabase& database, const Call& call) -> absl::Status {
          driver_.plans().MakeRoom(call.identity());
          ASSIGN_OR_RETURN(Plan plan,
                           request->has_quarantine()
                               ? PlanQuarantine(database, request->quarantine(), *response)
                               : PlanRun(database, request->thorough()));
          v1::Plan& out = *response->mutable_plan() = ToProto(plan, database.policy()->limits);
          out.set_database(database.name());
          out.set_id(driver_.plans().Add(call.identity(), database.name(),
                                         std::make_shared<const Plan>(std::move(plan))));
          return absl::OkStatus();
        });
  }

  grpc::Status StartRun(ServerContext* context, const v1::StartRunRequest* request,
                        v1::StartRunResponse* response) override {
    return dispatcher_.WithMember(
        *context, *request, [&](Member& member, const Call& call) -> absl::Status {
          const ManagedDatabase& database = member.database;
          ASSIGN_OR_RETURN(const RunRequest parsed, ParseRunRequest(*request, call.caller));
          const auto plan = request->plan_id().empty()
                                ? std::shared_ptr<const Plan>()
                                : driver_.plans().Find(database.name(), request->plan_id());
          RETURN_IF_ERROR(
              Reply(member.runner.Start(plan, parsed), database, *response->mutable_run()));
          AddReloadProblem(*database.policy(), *response->mutable_run());
          return absl::OkStatus();
        });
  }

  grpc::Status GetRun(ServerContext* context, const v1::GetRunRequest* request,
                      v1::GetRunResponse* response) override {
    return dispatcher_.WithMember(*context, *request, [&](Member& member, const Call&) {
      return Reply(member.runner.Get(request->run_id()), member.database, *response->mutable_run());
    });
  }

  grpc::Status ListRuns(ServerContext* context, const v1::ListRunsRequest* request,
                        v1::ListRunsResponse* response) override {
    return dispatcher_.InDatabase(
        *context, *request, [&](ManagedDatabase& database) -> absl::Status {
          ASSIGN_OR_RETURN(const Page page, Page::Of(*request, database.name()));
          ASSIGN_OR_RETURN(
              std::vector<Run> runs,
              database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                return transaction.store().Runs({.before_id = page.place, .limit = page.size + 1});
              }));
          response->set_next_page_token(CutToPage(runs, page));
          for (const Run& run : runs) *response->add_runs() = ToProto(run, database.name());
          return absl::OkStatus();
        });
  }

  // A watch only reads the run's state, so a slow watcher delays nobody else.
  grpc::Status WatchRun(ServerContext* context, const v1::WatchRunRequest* request,
                        grpc::ServerWriter<v1::WatchRunResponse>* writer) override {
    return dispatcher_.WithMember(
        *context, *request, [&](Member& member, const Call&) -> absl::Status {
          const ManagedDatabase& database = member.database;
          const absl::Cleanup leave = [this] { --watchers_; };
          if (++watchers_ > kMaxWatchers) {
            return absl::ResourceExhaustedError(
                fmt::format("{} watches are open already. Poll with GetRun instead", kMaxWatchers));
          }
          while (!context->IsCancelled()) {
            ASSIGN_OR_RETURN(Run run, member.runner.Get(request->run_id()));
            if (!run.ended()) run.listed.clear();
            v1::WatchRunResponse response;
            *response.mutable_run() = ToProto(run, database.name());
            AddReloadProblem(*database.policy(), *response.mutable_run());
            if (!writer->Write(response)) break;
            if (run.ended()) return absl::OkStatus();
            member.runner.AwaitEnd(run.id, kWatchInterval);
          }
          return absl::CancelledError("the watch was cancelled");
        });
  }

  grpc::Status CancelRun(ServerContext* context, const v1::CancelRunRequest* request,
                         v1::CancelRunResponse* response) override {
    return dispatcher_.WithMember(*context, *request, [&](Member& member, const Call& call) {
      return Reply(member.runner.Cancel(request->run_id(), call.caller), member.database,
                   *response->mutable_run());
    });
  }

  grpc::Status Pause(ServerContext* context, const v1::PauseRequest* request,
                     v1::PauseResponse*) override {
    return dispatcher_.InDatabase(
        *context, *request, [&](ManagedDatabase& database, const Call& call) -> absl::Status {
          RETURN_IF_ERROR(CheckText("note", request->note(), kMaxNoteBytes));
          return SetPaused(database, true,
                           fmt::format("by {}{}{}", call.caller,
                                       request->note().empty() ? "" : ": ", request->note()));
        });
  }

  grpc::Status Resume(ServerContext* context, const v1::ResumeRequest* request,
                      v1::ResumeResponse*) override {
    return dispatcher_.InDatabase(*context, *request, [](ManagedDatabase& database) {
      return SetPaused(database, false, "");
    });
  }

  grpc::Status ForgetConfiguration(ServerContext* context,
                                   const v1::ForgetConfigurationRequest* request,
                                   v1::ForgetConfigurationResponse*) override {
    return dispatcher_.InDatabase(
        *context, *request, [&](ManagedDatabase& database, const Call& call) -> absl::Status {
          if (request->name().empty()) return Invalid("name the configuration to forget");
          return database.Transact(TransactionMode::kDurable, [&](Transaction& transaction) {
            return tablegc::ForgetConfiguration(transaction, *database.policy(), request->name(),
                                                call.caller);
          });
        });
  }

  grpc::Status GetModel(ServerContext* context, const v1::GetModelRequest* request,
                        v1::GetModelResponse* response) override {
    return dispatcher_.InDatabase(*context, *request,
                                  [&](ManagedDatabase& database) -> absl::Status {
                                    ASSIGN_OR_RETURN(const Plan plan, MakePlan(database));
                                    const CostModel model = database.model().Get();
                                    *response = ToProto(model, DrawCurve(plan, model));
                                    return absl::OkStatus();
                                  });
  }

  grpc::Status Diagnose(ServerContext* context, const v1::DiagnoseRequest* request,
                        v1::DiagnoseResponse* response) override {
    return dispatcher_.InDatabase(*context, *request, [&](ManagedDatabase& database) {
      for (const Finding& finding : tablegc::Diagnose(database)) {
        v1::Finding& out = *response->add_findings();
        out.set_check(finding.check);
        out.set_severity(ToEnum<v1::Severity>(finding.severity));
        out.set_message(finding.message);
        out.set_fix(finding.fix);
      }
      return absl::OkStatus();
    });
  }

 private:
  const Dispatcher& dispatcher_;
  Driver& driver_;
  StatusReporter status_;
  std::atomic<int> watchers_ = 0;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeCollectorService(const Dispatcher& dispatcher) {
  return std::make_unique<CollectorService>(dispatcher);
}

}  // namespace tablegc::rpc
