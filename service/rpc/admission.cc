#include "service/rpc/admission.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "common/text/printable.h"
#include "grpc/grpc_security_constants.h"

namespace tablegc::rpc {
namespace {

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

// Names a caller that has not authenticated. The user name that the caller sends cannot be
// verified, but is still more useful than an address alone.
std::string UnverifiedCallerName(const grpc::ServerContext& context) {
  const auto user = context.client_metadata().find("tablegc-user-bin");
  if (user == context.client_metadata().end()) return AddressOf(context);
  const std::string name = text::Printable({user->second.data(), user->second.size()});
  return fmt::format("{} (unverified) at {}", Clip(name, 64), AddressOf(context));
}

absl::Status CheckSystemUser(std::span<const Endpoint> listeners,
                             const grpc::ServerContext& context) {
  if (context.peer().starts_with("unix:")) return absl::OkStatus();
  const absl::StatusOr<std::vector<uid_t>> users = UsersAt(AddressOf(context), listeners);
  const auto is_trusted = [](uid_t user) { return user == 0 || user == geteuid(); };
  if (users.ok() && !users->empty() && std::ranges::all_of(*users, is_trusted))
    return absl::OkStatus();
  return Forbidden(fmt::format(
      "the service has no callers configured, so only its own system user (uid {}) and root may "
      "call it{}. "
      "Run the command as that user, or ask the operator to add you to `callers` in the "
      "configuration",
      geteuid(), users.ok() ? "" : ", and it cannot tell who you are: " + Message(users.status())));
}

}  // namespace

std::string AddressOf(const grpc::ServerContext& context) {
  if (context.peer().starts_with("unix:")) return "unix socket";
  return absl::StrReplaceAll(context.peer(),
                             {{"ipv4:", ""}, {"ipv6:", ""}, {"%5B", "["}, {"%5D", "]"}});
}

absl::StatusOr<Call> Admit(const Backing& backing, std::span<const Endpoint> listeners,
                           const grpc::ServerContext& context, const Method& method) {
  if (method.audience == Audience::kAnyone) return Call{.role = Role::kReader};
  if (!backing.caller.empty()) return Call{.caller = backing.caller};
  const Proof proof = ProofOf(context);
  ASSIGN_OR_RETURN(const std::optional<Caller> caller, backing.authenticator.Identify(proof));
  if (!caller) {
    const auto& names = proof.certificate_names;
    if (names.empty() && !backing.open_to_all) RETURN_IF_ERROR(CheckSystemUser(listeners, context));
    return Call{.caller =
                    names.empty() ? UnverifiedCallerName(context) : "certificate " + names.front()};
  }
  if (!method.Admits(caller->role)) {
    return Forbidden(fmt::format("{} is a {}, and so may not call {}", caller->name,
                                 Name(caller->role), method.name));
  }
  return Call{.caller = caller->name,
              .configured = true,
              .scope = caller->scope,
              .databases = caller->databases,
              .role = caller->role};
}

}  // namespace tablegc::rpc
