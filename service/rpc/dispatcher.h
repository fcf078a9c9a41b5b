#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/notification.h"
#include "google/protobuf/message.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/status.h"
#include "service/core/policy/access.h"
#include "service/driver/driver.h"
#include "service/rpc/local_peer.h"
#include "service/rpc/server.h"

namespace tablegc::rpc {

// The way in for every call: it finds out who is calling, checks the role, and counts the outcome.
// Thread-safe.
class Dispatcher {
 public:
  explicit Dispatcher(Backing backing) : backing_(std::move(backing)) {}

  const Backing& backing() const { return backing_; }

  // Call this once, when the ports are known. Until then, API calls that depend on the ports wait.
  void SetListeners(const std::vector<std::string>& addresses, const std::vector<int>& ports);

  // Admits the call and runs `body`. The method is derived from the request's type. The Call that
  // `body` receives has no request id yet.
  grpc::Status Handle(grpc::ServerContext& context, const google::protobuf::Message& request,
                      absl::FunctionRef<absl::Status(const Call&)> body) const;

  // Runs `body(member, call)` on the request's database, if the caller may see that database.
  template <typename Request, typename Body>
  grpc::Status WithMember(grpc::ServerContext& context, const Request& request, Body body) const {
    return Handle(context, request, [&](const Call& call) -> absl::Status {
      ASSIGN_OR_RETURN(const std::shared_ptr<Member> member,
                       backing_.driver.fleet().Find(request.database(), call.databases));
      return body(*member, call);
    });
  }

  // The same for `body(database)`, or `body(database, call)`.
  template <typename Request, typename Body>
  grpc::Status InDatabase(grpc::ServerContext& context, const Request& request, Body body) const {
    return WithMember(context, request, [&](Member& member, const Call& call) -> absl::Status {
      if constexpr (std::is_invocable_v<Body, ManagedDatabase&>) {
        return body(member.database);
      } else {
        return body(member.database, call);
      }
    });
  }

 private:
  absl::StatusOr<Call> Admit(const grpc::ServerContext& context, std::string_view method) const;

  absl::Status CheckSystemUser(const grpc::ServerContext& context) const;

  const Backing backing_;
  std::vector<Endpoint> listeners_;
  absl::Notification listening_;
};

}  // namespace tablegc::rpc
