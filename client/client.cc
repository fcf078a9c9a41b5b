#include "client/client.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/cord.h"
#include "client/channel.h"
#include "client/run_stream.h"
#include "common/chunks.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "grpcpp/channel.h"
#include "tablegc/v1/collector_service.grpc.pb.h"
#include "tablegc/v1/sandbox_service.grpc.pb.h"
#include "tablegc/v1/table_service.grpc.pb.h"

namespace tablegc::client {
namespace {

using CollectorStub = v1::CollectorService::Stub;
using TableStub = v1::TableService::Stub;
using SandboxStub = v1::SandboxService::Stub;

constexpr size_t kMaxTablesInCall = 10'000;
constexpr int64_t kMaxPageSize = 5'000;
constexpr absl::Duration kLastAttempt = absl::Milliseconds(100);
constexpr const char* kServiceAwayPayload = "tablegc/service-away";
constexpr const char* kAdvicePayload = "type.googleapis.com/tablegc.v1.Advice";

absl::Status WithAdvice(absl::Status error, const grpc::ClientContext& context) {
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto advice = trailers.find("tablegc-advice-bin"); advice != trailers.end())
    error.SetPayload(kAdvicePayload,
                     absl::Cord(std::string(advice->second.begin(), advice->second.end())));
  return error;
}

template <typename Request>
Request WithRequestId(Request request) {
  if constexpr (requires { request.request_id(); }) {
    if (request.request_id().empty()) request.set_request_id(UniqueId());
  }
  return request;
}

// The ways in which a stream ends when its service stops or dies.
bool BrokeOff(const grpc::Status& status) {
  const grpc::StatusCode code = status.error_code();
  return code == grpc::OK || code == grpc::UNAVAILABLE || code == grpc::CANCELLED ||
         code == grpc::UNKNOWN;
}

template <typename Request, typename Response>
absl::StatusOr<Response> JoinPages(const Client& client,
                                   absl::StatusOr<Response> (Client::*list)(const Request&) const,
                                   int (Response::*size)() const, Request request, int64_t limit) {
  const int64_t page_size = request.page_size() > 0 ? request.page_size() : kMaxPageSize;
  Response all;
  do {
    request.set_page_size(std::min(page_size, limit - (all.*size)()));
    const absl::StatusOr<Response> page = (client.*list)(request);
    if (!page.ok()) return page.status();
    all.MergeFrom(*page);
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty() && (all.*size)() < limit);
  all.set_next_page_token(request.page_token());
  return all;
}

}  // namespace

struct Client::Connection {
  explicit Connection(const std::shared_ptr<grpc::Channel>& to)
      : channel(to), collector(to), tables(to), sandbox(to) {}

  // Returns the service's own errors unchanged, and rewords gRPC's errors so that a person can act
  // on them.
  absl::Status Explain(const grpc::Status& status, absl::Duration waited) const {
    const auto code = static_cast<absl::StatusCode>(status.error_code());
    // An in-process channel has no state to ask for.
    const bool unreachable = code == absl::StatusCode::kUnavailable && !address.empty() &&
                             channel->GetState(false) != GRPC_CHANNEL_READY;
    const bool silent =
        code == absl::StatusCode::kDeadlineExceeded && status.error_message().empty();
    if (!unreachable && !silent) return {code, status.error_message()};
    if (unreachable && address.starts_with("unix:") &&
        status.error_message().find("Permission denied") != std::string::npos) {
      return absl::PermissionDeniedError(
          fmt::format("you may not use the socket {}. If its configuration has no `callers`, the "
                      "service admits only its own system user and root. Run "
                      "the command as that user, or ask the operator to add you to `callers` and "
                      "to the socket's group",
                      address));
    }
    absl::Status away(
        code, fmt::format(
                  "no answer from the service{} for {}. Check that tablegcd is running there, and "
                  "that both sides agree on TLS: --ca, --server-name and --certificate. If a TLS "
                  "handshake failed, the service's log says why.{}",
                  address.empty() ? "" : " at " + address, text::FormatDuration(waited),
                  unreachable ? " gRPC says: " + status.error_message() : ""));
    away.SetPayload(kServiceAwayPayload, absl::Cord());
    return away;
  }

  // Waits for the channel to connect. Between calls nothing drives gRPC's attempts to connect, so
  // without this wait gRPC would not notice that the service is back.
  void Await(absl::Duration at_most) const {
    if (!address.empty()) channel->WaitForConnected(After(at_most));
  }

  // Empty if the caller brought the channel.
  std::string address;
  Credentials credentials;
  std::shared_ptr<grpc::Channel> channel;
  CollectorStub collector;
  TableStub tables;
  SandboxStub sandbox;
};

Client::Client(const std::string& address, Timeouts timeouts)
    : Client(*Connect(address, {}, timeouts)) {}

absl::StatusOr<Client> Client::Connect(const std::string& address, const Credentials& credentials,
                                       Timeouts timeouts) {
  const absl::StatusOr<std::shared_ptr<grpc::Channel>> channel = OpenChannel(address, credentials);
  if (!channel.ok()) return channel.status();
  Client client(*channel, timeouts);
  client.connection_->address = address;
  client.connection_->credentials = credentials;
  return client;
}

Client::Client(const std::shared_ptr<grpc::Channel>& channel, Timeouts timeouts)
    : connection_(std::make_shared<Connection>(channel)), timeouts_(timeouts) {}

Client Client::With(Timeouts timeouts) const {
  Client client = *this;
  client.timeouts_ = timeouts;
  return client;
}

template <typename Stub, typename Request, typename Response>
absl::StatusOr<Response> Client::Call(Stub& stub,
                                      grpc::Status (Stub::*method)(grpc::ClientContext*,
                                                                   const Request&, Response*),
                                      const Request& request) const {
  const Request identified = WithRequestId(request);
  const Stopwatch stopwatch;
  Backoff backoff(timeouts_.patience);
  while (true) {
    grpc::ClientContext context;
    context.set_deadline(After(timeouts_.attempt));
    if (absl::Status token = Authorize(context, connection_->credentials); !token.ok())
      return token;
    Response response;
    const grpc::Status status = (stub.*method)(&context, identified, &response);
    if (status.ok()) return response;
    if (status.error_code() == grpc::DEADLINE_EXCEEDED &&
        stopwatch.elapsed() >= timeouts_.attempt) {
      return connection_->Explain(Silence(), stopwatch.elapsed());
    }
    if (status.error_code() != grpc::UNAVAILABLE || !backoff.Wait()) {
      return WithAdvice(connection_->Explain(status, stopwatch.elapsed()), context);
    }
    connection_->Await(backoff.time_left() - kLastAttempt);
  }
}

absl::StatusOr<v1::Run> Client::WatchRun(const v1::Run& run, RunObserver observe) const {
  v1::WatchRunRequest request;
  request.set_database(run.database());
  request.set_run_id(run.id());
  Backoff backoff(timeouts_.patience);
  grpc::Status status;
  do {
    grpc::ClientContext context;
    if (absl::Status token = Authorize(context, connection_->credentials); !token.ok())
      return token;
    RunStream stream(connection_->collector, context, request, backoff.time_left());
    while (std::optional<v1::Run> news = stream.Next(backoff.time_left())) {
      observe(*news);
      if (news->state() != v1::RUN_STATE_RUNNING) {
        stream.Finish();
        return *std::move(news);
      }
      backoff = Backoff(timeouts_.patience);
    }
    status = stream.Finish();
    if (BrokeOff(status)) connection_->Await(backoff.time_left() - kLastAttempt);
  } while (BrokeOff(status) && backoff.Wait());

  if (status.ok()) status = grpc::Status(grpc::UNAVAILABLE, "the service ended the stream early");
  const absl::Status cause = connection_->Explain(status, timeouts_.patience);
  absl::Status error(cause.code(),
                     fmt::format("cannot follow run {}{}: {}", run.id(),
                                 run.database().empty() ? "" : " of " + run.database(),
                                 std::string(cause.message())));
  if (ServiceIsAway(cause)) error.SetPayload(kServiceAwayPayload, absl::Cord());
  return error;
}

absl::StatusOr<v1::Run> Client::RunToEnd(const v1::StartRunRequest& request,
                                         RunObserver observe) const {
  const absl::StatusOr<v1::StartRunResponse> started = StartRun(request);
  if (!started.ok()) return started.status();
  return WatchRun(started->run(), observe);
}

absl::StatusOr<v1::ListTablesResponse> Client::ListAll(const v1::ListTablesRequest& request,
                                                       int64_t limit) const {
  return JoinPages(*this, &Client::ListTables, &v1::ListTablesResponse::tables_size, request,
                   limit);
}

absl::StatusOr<v1::ListHistoryResponse> Client::ListAll(const v1::ListHistoryRequest& request,
                                                        int64_t limit) const {
  return JoinPages(*this, &Client::ListHistory, &v1::ListHistoryResponse::entries_size, request,
                   limit);
}

absl::StatusOr<v1::ListRunsResponse> Client::ListAll(const v1::ListRunsRequest& request,
                                                     int64_t limit) const {
  return JoinPages(*this, &Client::ListRuns, &v1::ListRunsResponse::runs_size, request, limit);
}

absl::StatusOr<v1::GetStatusResponse> Client::GetStatus(const v1::GetStatusRequest& request) const {
  return Call(connection_->collector, &CollectorStub::GetStatus, request);
}

absl::StatusOr<v1::CreatePlanResponse> Client::CreatePlan(
    const v1::CreatePlanRequest& request) const {
  return Call(connection_->collector, &CollectorStub::CreatePlan, request);
}

absl::StatusOr<v1::StartRunResponse> Client::StartRun(const v1::StartRunRequest& request) const {
  return Call(connection_->collector, &CollectorStub::StartRun, request);
}

absl::StatusOr<v1::GetRunResponse> Client::GetRun(const v1::GetRunRequest& request) const {
  return Call(connection_->collector, &CollectorStub::GetRun, request);
}

absl::StatusOr<v1::ListRunsResponse> Client::ListRuns(const v1::ListRunsRequest& request) const {
  return Call(connection_->collector, &CollectorStub::ListRuns, request);
}

absl::StatusOr<v1::CancelRunResponse> Client::CancelRun(const v1::CancelRunRequest& request) const {
  return Call(connection_->collector, &CollectorStub::CancelRun, request);
}

absl::StatusOr<v1::PauseResponse> Client::Pause(const v1::PauseRequest& request) const {
  return Call(connection_->collector, &CollectorStub::Pause, request);
}

absl::StatusOr<v1::ForgetConfigurationResponse> Client::ForgetConfiguration(
    const v1::ForgetConfigurationRequest& request) const {
  return Call(connection_->collector, &CollectorStub::ForgetConfiguration, request);
}

absl::StatusOr<v1::ResumeResponse> Client::Resume(const v1::ResumeRequest& request) const {
  return Call(connection_->collector, &CollectorStub::Resume, request);
}

absl::StatusOr<v1::GetModelResponse> Client::GetModel(const v1::GetModelRequest& request) const {
  return Call(connection_->collector, &CollectorStub::GetModel, request);
}

absl::StatusOr<v1::DiagnoseResponse> Client::Diagnose(const v1::DiagnoseRequest& request) const {
  return Call(connection_->collector, &CollectorStub::Diagnose, request);
}

absl::StatusOr<v1::ListTablesResponse> Client::ListTables(
    const v1::ListTablesRequest& request) const {
  return Call(connection_->tables, &TableStub::ListTables, request);
}

absl::StatusOr<v1::ExplainTableResponse> Client::ExplainTable(
    const v1::ExplainTableRequest& request) const {
  return Call(connection_->tables, &TableStub::ExplainTable, request);
}

absl::StatusOr<v1::SuggestRulesResponse> Client::SuggestRules(
    const v1::SuggestRulesRequest& request) const {
  return Call(connection_->tables, &TableStub::SuggestRules, request);
}

absl::StatusOr<v1::ListHistoryResponse> Client::ListHistory(
    const v1::ListHistoryRequest& request) const {
  return Call(connection_->tables, &TableStub::ListHistory, request);
}

absl::StatusOr<v1::RegisterTablesResponse> Client::RegisterTables(
    const v1::RegisterTablesRequest& request) const {
  return Call(connection_->tables, &TableStub::RegisterTables, request);
}

absl::StatusOr<v1::RenewLeasesResponse> Client::RenewLeases(
    const v1::RenewLeasesRequest& request) const {
  return Call(connection_->tables, &TableStub::RenewLeases, request);
}

absl::StatusOr<v1::ReleaseLeasesResponse> Client::ReleaseLeases(
    const v1::ReleaseLeasesRequest& request) const {
  return Call(connection_->tables, &TableStub::ReleaseLeases, request);
}

absl::StatusOr<v1::UnregisterTablesResponse> Client::UnregisterTables(
    const v1::UnregisterTablesRequest& request) const {
  return Call(connection_->tables, &TableStub::UnregisterTables, request);
}

absl::StatusOr<v1::HoldTablesResponse> Client::HoldTables(
    const v1::HoldTablesRequest& request) const {
  return Call(connection_->tables, &TableStub::HoldTables, request);
}

absl::StatusOr<v1::UnholdTablesResponse> Client::UnholdTables(
    const v1::UnholdTablesRequest& request) const {
  return Call(connection_->tables, &TableStub::UnholdTables, request);
}

absl::StatusOr<v1::WaiveArchivesResponse> Client::WaiveArchives(
    const v1::WaiveArchivesRequest& request) const {
  return Call(connection_->tables, &TableStub::WaiveArchives, request);
}

absl::StatusOr<v1::RestoreTablesResponse> Client::RestoreTables(
    const v1::RestoreTablesRequest& request) const {
  return Call(connection_->tables, &TableStub::RestoreTables, request);
}

absl::StatusOr<v1::CreateTablesResponse> Client::CreateTables(
    const v1::CreateTablesRequest& request) const {
  return Call(connection_->sandbox, &SandboxStub::CreateTables, request);
}

absl::StatusOr<v1::RenameTableResponse> Client::RenameTable(
    const v1::RenameTableRequest& request) const {
  return Call(connection_->sandbox, &SandboxStub::RenameTable, request);
}

absl::StatusOr<v1::DropTablesResponse> Client::DropTables(
    const v1::DropTablesRequest& request) const {
  return Call(connection_->sandbox, &SandboxStub::DropTables, request);
}

absl::StatusOr<v1::TouchPagesResponse> Client::TouchPages(
    const v1::TouchPagesRequest& request) const {
  return Call(connection_->sandbox, &SandboxStub::TouchPages, request);
}

absl::StatusOr<v1::AddDependentResponse> Client::AddDependent(
    const v1::AddDependentRequest& request) const {
  return Call(connection_->sandbox, &SandboxStub::AddDependent, request);
}

absl::StatusOr<v1::AcquireLockResponse> Client::AcquireLock(
    const v1::AcquireLockRequest& request) const {
  return Call(connection_->sandbox, &SandboxStub::AcquireLock, request);
}

absl::StatusOr<v1::ReleaseLockResponse> Client::ReleaseLock(
    const v1::ReleaseLockRequest& request) const {
  return Call(connection_->sandbox, &SandboxStub::ReleaseLock, request);
}

absl::StatusOr<v1::AdvanceClockResponse> Client::AdvanceClock(
    const v1::AdvanceClockRequest& request) const {
  return Call(connection_->sandbox, &SandboxStub::AdvanceClock, request);
}

absl::StatusOr<v1::ResetResponse> Client::Reset(const v1::ResetRequest& request) const {
  return Call(connection_->sandbox, &SandboxStub::Reset, request);
}

std::optional<v1::Advice> AdviceOf(const absl::Status& status) {
  v1::Advice advice;
  const auto payload = status.GetPayload(kAdvicePayload);
  if (!payload || !advice.ParseFromString(std::string(*payload))) return std::nullopt;
  return advice;
}

bool ServiceIsAway(const absl::Status& status) {
  return status.GetPayload(kServiceAwayPayload).has_value();
}

std::string UniqueId() {
  absl::BitGen bits;
  return fmt::format("{:016x}{:016x}", bits(), bits());
}

std::vector<std::span<const std::string>> SplitIntoCalls(std::span<const std::string> tables) {
  return Chunks(tables, kMaxTablesInCall);
}

}  // namespace tablegc::client
