#include "service/rpc/dispatcher.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "common/log.h"
#include "common/text/printable.h"
#include "grpc/grpc_security_constants.h"
#include "service/rpc/convert.h"

namespace tablegc::rpc {
namespace {

// An operator may call every method. A method that is not listed here is for operators only.
constexpr auto kForReaders =
    Names("GetStatus", "CreatePlan", "GetRun", "ListRuns", "WatchRun", "GetModel", "Diagnose",
          "ListTables", "ExplainTable", "SuggestRules", "ListHistory");
constexpr auto kForWorkers =
    Names("GetStatus", "RegisterTables", "RenewLeases", "ReleaseLeases", "UnregisterTables");

bool May(Role role, std::string_view method) {
  const auto in = [method](const auto& list) { return std::ranges::count(list, method) > 0; };
  return role == Role::kOperator || (role == Role::kReader ? in(kForReaders) : in(kForWorkers));
}

Proof ProofOf(const grpc::ServerContext& context) {
  Proof proof;
  const auto& headers = context.client_metadata();
  if (const auto header = headers.find("authorization"); header != headers.end()) {
    proof.authorization.emplace(header->second.begin(), header->second.end());
  }
  if (const auto peer = context.auth_context()) {
    for (const char* property : {GRPC_X509_CN_PROPERTY_NAME, GRPC_X509_SAN_PROPERTY_NAME}) {
      for (const grpc::string_ref& name : peer->FindPropertyValues(property)) {
        proof.certificate_names.emplace_back(name.begin(), name.end());
      }
    }
  }
  return proof;
}

std::string AddressOf(const grpc::ServerContext& context) {
  if (context.peer().starts_with("unix:")) return "unix socket";
  return absl::StrReplaceAll(context.peer(),
                             {{"ipv4:", ""}, {"ipv6:", ""}, {"%5B", "["}, {"%5D", "]"}});
}

// Names a caller that has not authenticated. The user name that the caller sends cannot be
// verified, but is still more useful than an address alone.
std::string UnverifiedCallerName(const grpc::ServerContext& context) {
  const auto user = context.client_metadata().find("tablegc-user-bin");
  if (user == context.client_metadata().end()) return AddressOf(context);
  const std::string name = text::Printable({user->second.data(), user->second.size()});
  return fmt::format("{} (unverified) at {}", Clip(name, 64), AddressOf(context));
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

void Dispatcher::SetListeners(const std::vector<std::string>& addresses,
                              const std::vector<int>& ports) {
  for (size_t i = 0; i < addresses.size(); ++i) {
    for (const Endpoint& endpoint : EndpointsOf(addresses[i], ports[i]))
      listeners_.push_back(endpoint);
  }
  listening_.Notify();
}

absl::Status Dispatcher::CheckSystemUser(const grpc::ServerContext& context) const {
  if (backing_.open_to_all || context.peer().starts_with("unix:")) return absl::OkStatus();
  listening_.WaitForNotification();
  const absl::StatusOr<std::vector<uid_t>> users = UsersAt(AddressOf(context), listeners_);
  const auto is_trusted = [](uid_t user) { return user == 0 || user == geteuid(); };
  if (users.ok() && !users->empty() && std::ranges::all_of(*users, is_trusted))
    return absl::OkStatus();
  return Forbidden(fmt::format(
      "the service has no callers, so only its own system user (uid {}) and root may call it{}. "
      "Run the "
      "command as that user, or ask the operator to add you to `callers` in the configuration",
      geteuid(), users.ok() ? "" : ", and it cannot tell who you are: " + Message(users.status())));
}

absl::StatusOr<Call> Dispatcher::Admit(const grpc::ServerContext& context,
                                       std::string_view method) const {
  if (!backing_.caller.empty()) return Call{.caller = backing_.caller};
  const Proof proof = ProofOf(context);
  ASSIGN_OR_RETURN(const std::optional<Caller> caller, backing_.authenticator.Identify(proof));
  if (!caller) {
    const auto& names = proof.certificate_names;
    if (names.empty()) RETURN_IF_ERROR(CheckSystemUser(context));
    return Call{.caller =
                    names.empty() ? UnverifiedCallerName(context) : "certificate " + names.front()};
  }
  if (!May(caller->role, method)) {
    return Forbidden(fmt::format("{} is a {}, and so may not call {}", caller->name,
                                 Name(caller->role), method));
  }
  return Call{.caller = caller->name,
              .configured = true,
              .scope = caller->scope,
              .databases = caller->databases};
}

grpc::Status Dispatcher::Handle(grpc::ServerContext& context,
                                const google::protobuf::Message& request,
                                absl::FunctionRef<absl::Status(const Call&)> body) const {
  std::string method(request.GetDescriptor()->name());
  method.resize(method.rfind("Request"));
  const SteadyClock clock;
  const absl::Time started = clock.Now();
  const absl::StatusOr<Call> call = Admit(context, method);
  const absl::Status status = call.ok() ? RecodeDatabaseDenial(body(*call)) : call.status();
  backing_.observer.Answered(method, status.code(), clock.Now() - started);
  if (!call.ok() || IsForbidden(status)) {
    Log(LogLevel::kWarning, {.caller = call.value_or(Call()).caller}, "refused {} from {}: {}",
        method, AddressOf(context), Message(status));
  }
  return ToGrpc(status, context);
}

}  // namespace tablegc::rpc
