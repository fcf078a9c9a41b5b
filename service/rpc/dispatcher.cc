#include "service/rpc/dispatcher.h"

#include "common/log.h"
#include "service/core/database/errand.h"
#include "service/rpc/admission.h"
#include "service/rpc/convert.h"
#include "service/rpc/services.h"

namespace tablegc::rpc {
namespace {

constexpr size_t kMaxWatches = 256;
constexpr size_t kMaxLeftOpen = 1024;

// A waiting call holds its headers and at most 64 KiB of its message. A running call holds its
// request and its response, which have at most 4 MiB each.
WorkQueue::Capacity CapacityOf(Lane lane) {
  switch (lane) {
    case Lane::kUrgent:
      return {.threads = 32, .calls = 1024};
    case Lane::kChange:
      return {.threads = 16, .calls = 512};
    case Lane::kRead:
    case Lane::kSurvey:
      return {.threads = 8, .calls = 256};
    case Lane::kWatch:
      return {.threads = kMaxWatches, .calls = kMaxWatches};
    case Lane::kOpen:
      break;
  }
  return {.threads = 32, .calls = 32, .evicts = true};
}

// A change that has begun is finished even if its caller has gone, so that a hold takes effect and
// a restore does not stop halfway.
bool Changes(Lane lane) { return lane == Lane::kUrgent || lane == Lane::kChange; }

absl::Status Full(Lane lane) {
  if (lane == Lane::kWatch) {
    return absl::ResourceExhaustedError(
        fmt::format("{} watches are open already. Poll with GetRun instead", kMaxWatches));
  }
  return absl::UnavailableError(
      "the service is overloaded with calls of this kind, and has done nothing. Try again later");
}

// The message and the advice travel in headers, which clients limit to 8 KiB in all after escaping.
grpc::Status ToGrpc(const absl::Status& status, grpc::ServerContext& context) {
  constexpr size_t kMostRemedies = 10;
  constexpr size_t kMostBytesOfRemedies = 500;
  Advice advice = AdviceIn(status);
  advice.cause = std::string(Clip(advice.cause, advice.remedies.empty() ? 2000 : 1100));
  if (advice.remedies.size() > kMostRemedies) advice.remedies.resize(kMostRemedies);
  while (ToProto(Advice{"", advice.remedies}).ByteSizeLong() > kMostBytesOfRemedies)
    advice.remedies.pop_back();
  if (!advice.remedies.empty())
    context.AddTrailingMetadata("tablegc-advice-bin", ToProto(advice).SerializeAsString());
  return {static_cast<grpc::StatusCode>(status.code()), InWords(advice)};
}

// If PostgreSQL refuses tablegc's own role, a client would take the status code to be about the
// client's credentials. So such an error becomes FailedPrecondition.
absl::Status RecodeDatabaseDenial(const absl::Status& status) {
  const bool denied = absl::IsPermissionDenied(status) || absl::IsUnauthenticated(status);
  return denied && !IsForbidden(status) ? absl::FailedPreconditionError(status.message()) : status;
}

}  // namespace

Dispatcher::Dispatcher(const Backing& backing) : backing_(backing), api_(backing.driver) {
  AddCollectorService(api_, backing.embedded != nullptr);
  AddTableService(api_, backing.embedded != nullptr);
  if (backing.embedded) AddSandboxService(api_, *backing.embedded);
  for (const auto& [path, method] : api_.methods())
    backing.observer.Offered(method.name, method.streams);
  AddOpenServices(api_);
  for (Lane lane : AllOf<Lane>())
    lanes_.try_emplace(lane, lane, CapacityOf(lane), backing.observer);
}

void Dispatcher::SetListeners(const std::vector<std::string>& addresses,
                              const std::vector<int>& ports) {
  for (size_t i = 0; i < addresses.size(); ++i) {
    for (const Endpoint& endpoint : EndpointsOf(addresses[i], ports[i]))
      listeners_.push_back(endpoint);
  }
}

const Method* Dispatcher::MethodOf(Exchange& exchange) const {
  const auto found = api_.methods().find(exchange.context().method());
  return found == api_.methods().end() ? nullptr : &found->second;
}

void Dispatcher::Begin(const std::shared_ptr<Exchange>& exchange) {
  const Method* method = MethodOf(*exchange);
  if (method == nullptr) {
    CountRefusal(exchange->context());
    return exchange->Refuse({grpc::UNIMPLEMENTED, "the service has no such method"});
  }
  const absl::Time arrived = backing_.context.clock.Now();
  absl::StatusOr<Call> call = Admit(backing_, listeners_, exchange->context(), *method);
  if (!call.ok())
    return exchange->Refuse(Conclude(*exchange, *method, {.arrived = arrived}, call.status()));
  call->arrived = arrived;

  // Any of the calls that change something may be a job's attempt to keep its tables.
  Hindrances& hindrances = backing_.context.hindrances;
  Hindrances::Ticket waiting = Changes(method->lane) ? hindrances.Await() : nullptr;
  const WorkQueue::Admission admission =
      lanes_.at(method->lane)
          .Submit(exchange, [this, exchange, method, admitted = *call,
                             ticket = std::move(waiting)]() mutable {
            ticket.reset();
            Serve(exchange, *method, admitted);
          });
  // If any lane is full, gRPC may also be dropping renewals that we never see. So every refusal or
  // eviction counts as an overload, and leases that end meanwhile get their grace.
  if (admission != WorkQueue::Admission::kAdmitted) hindrances.Note();
  if (admission == WorkQueue::Admission::kRefused)
    exchange->Refuse(Conclude(*exchange, *method, *call, Full(method->lane)));
}

void Dispatcher::End(const std::shared_ptr<Exchange>& exchange) {
  const Method* method = MethodOf(*exchange);
  if (method == nullptr) return;
  if (method->lane == Lane::kOpen) {
    const std::lock_guard lock(mutex_);
    left_open_.remove(exchange);
  }
  if (!lanes_.at(method->lane).Abandon(*exchange) || method->lane == Lane::kOpen) return;
  backing_.observer.Abandoned(method->name);
  if (Changes(method->lane)) backing_.context.hindrances.Note();
}

void Dispatcher::Serve(const std::shared_ptr<Exchange>& exchange, const Method& method,
                       const Call& call) {
  const Errand errand(method.lane == Lane::kUrgent,
                      Changes(method.lane) ? nullptr : &exchange->ended());
  const Served answer = method.serve(*exchange, call);
  if (exchange->left_open()) return KeepOpen(exchange);
  exchange->Finish(Conclude(*exchange, method, call, answer.status()),
                   answer.ok() ? answer->get() : nullptr);
}

void Dispatcher::KeepOpen(const std::shared_ptr<Exchange>& exchange) {
  const std::lock_guard lock(mutex_);
  if (exchange->ended()) return;
  left_open_.push_back(exchange);
  if (left_open_.size() <= kMaxLeftOpen) return;
  backing_.observer.TurnedAway(Lane::kOpen);
  left_open_.front()->Cancel();
  left_open_.pop_front();
}

grpc::Status Dispatcher::Conclude(Exchange& exchange, const Method& method, const Call& call,
                                  const absl::Status& status) {
  // A call that was not admitted has no caller. Its error is never the database's.
  const bool admitted = !call.caller.empty();
  const absl::Status sent = admitted ? RecodeDatabaseDenial(status) : status;
  if (method.lane == Lane::kOpen) return ToGrpc(sent, exchange.context());
  backing_.observer.Answered(method.name, sent.code(), backing_.context.clock.Now() - call.arrived);
  // A flood is not logged, since a client without a token must not be able to fill the disk.
  if ((!admitted || IsForbidden(sent)) && CountRefusal(exchange.context()) == Refusal::kOneOfFew) {
    Log(LogLevel::kWarning, {.caller = call.caller}, "refused {} from {}: {}", method.name,
        AddressOf(exchange.context()), Message(sent));
  }
  return ToGrpc(sent, exchange.context());
}

// Refused calls fill no lane. But gRPC delays or drops calls of every kind when they arrive faster
// than we take them. So a flood of refused calls can hide renewals, and counts as an overload.
Dispatcher::Refusal Dispatcher::CountRefusal(const grpc::ServerContext& context) {
  constexpr int kMostInAMinute = 600;
  const absl::Time now = backing_.context.clock.Now();
  const std::lock_guard lock(mutex_);
  if (now - counting_since_ >= absl::Minutes(1)) {
    counting_since_ = now;
    refusals_ = 0;
  }
  if (++refusals_ <= kMostInAMinute) return Refusal::kOneOfFew;
  backing_.context.hindrances.Note();
  if (refusals_ == kMostInAMinute + 1) {
    Log(LogLevel::kWarning,
        "more than {} calls within a minute were refused for their token or role, or for an "
        "unknown method, the last from {}. The rest of this minute's refusals are counted, but not "
        "logged. This is an overload, so leases that run out during it get lease_grace",
        kMostInAMinute, AddressOf(context));
  }
  return Refusal::kPartOfFlood;
}

void Dispatcher::Join() {
  for (auto& [lane, queue] : lanes_) queue.Join();
}

}  // namespace tablegc::rpc
