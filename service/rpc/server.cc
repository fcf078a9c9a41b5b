#include "service/rpc/server.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <tuple>

#include "absl/strings/str_join.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/impl/service_type.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "health.pb.h"
#include "service/rpc/services.h"

namespace tablegc::rpc {
namespace {

constexpr int kMaxRequestBytes = 4 << 20;
constexpr int kMaxCalls = 1024;  // Each call occupies a thread.
constexpr std::string_view kUnixPrefix = "unix:";

// Newer versions of gRPC have replaced the TLS functions of Debian's version. This supports both.
template <typename Options = grpc::experimental::TlsServerCredentialsOptions>
Options TlsOptions(const auto& provider, bool mutual) {
  if constexpr (requires { Options::Create(provider); }) {
    Options options = *Options::Create(provider);
    if (mutual) options.set_root_certificate_provider(provider);
    return options;
  } else {
    Options options(provider);
    options.watch_identity_key_cert_pairs();
    if (mutual) options.watch_root_certs();
    return options;
  }
}

std::shared_ptr<grpc::ServerCredentials> Transport(const TlsFiles& tls) {
  if (tls.empty()) return grpc::InsecureServerCredentials();
  constexpr int kRereadSeconds = 1;
  auto options = TlsOptions(std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
                                tls.key, tls.certificate, tls.ca, kRereadSeconds),
                            !tls.ca.empty());
  if (!tls.ca.empty())
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  return grpc::experimental::TlsServerCredentials(options);
}

// gRPC replaces whatever socket it finds at the path, even one that a service listens on.
bool IsServed(std::string_view path) {
  sockaddr_un address = {.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const bool served = connect(probe, reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0 ||
                      errno == EAGAIN;
  close(probe);
  return served;
}

void SetLimits(grpc::ServerBuilder& builder) {
  // With SO_REUSEPORT, two services could listen on the same port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Pings find the watchers that have vanished.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxCalls));
}

}  // namespace

Server::Server(Backing backing) : dispatcher_(std::make_unique<Dispatcher>(std::move(backing))) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::vector<std::string>& addresses,
                                                      const TlsFiles& tls, Backing backing) {
  std::unique_ptr<Server> server(new Server(std::move(backing)));
  const Dispatcher& dispatcher = *server->dispatcher_;
  grpc::EnableDefaultHealthCheckService(true);
  // This reference makes the linker keep the health service's descriptor, for reflection.
  std::ignore = grpc::health::v1::HealthCheckRequest::descriptor();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  SetLimits(builder);

  std::vector<std::string> names;
  const auto offer = [&](const std::string& name, std::unique_ptr<grpc::Service> service) {
    builder.RegisterService(server->services_.emplace_back(std::move(service)).get());
    const auto& descriptor = *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(
        names.emplace_back("tablegc.v1." + name));
    for (int i = 0; i < descriptor.method_count(); ++i) {
      const google::protobuf::MethodDescriptor& method = *descriptor.method(i);
      dispatcher.backing().observer.Offered(std::string(method.name()), method.server_streaming());
    }
  };
  offer("CollectorService", MakeCollectorService(dispatcher));
  offer("TableService", MakeTableService(dispatcher));
  if (dispatcher.backing().embedded) offer("SandboxService", MakeSandboxService(dispatcher));

  server->ports_.resize(addresses.size());
  for (size_t i = 0; const std::string& address : addresses) {
    const bool local = address.starts_with(kUnixPrefix);
    if (local && IsServed(std::string_view(address).substr(kUnixPrefix.size()))) {
      return Refused("cannot listen on {} (listen): the socket is in use", address);
    }
    if (local) server->socket_paths_.push_back(address.substr(kUnixPrefix.size()));
    builder.AddListeningPort(address, Transport(local ? TlsFiles() : tls), &server->ports_[i++]);
  }
  // gRPC does not say who is at the other end of a Unix socket, so the socket's mode has to control
  // access. The umask closes each socket to other users from the moment of its creation.
  server->umask_ = umask(S_IRWXG | S_IRWXO);
  server->server_ = builder.BuildAndStart();
  umask(server->umask_);
  if (server->server_ == nullptr) {
    return Refused(
        "cannot listen on {} (listen): the port is in use, the address is not this machine's, or "
        "a socket's folder is missing or closed to us",
        absl::StrJoin(addresses, " and "));
  }
  server->SetSocketModes();
  server->dispatcher_->SetListeners(addresses, server->ports_);
  for (const std::string& name : names) {
    server->server_->GetHealthCheckService()->SetServingStatus(name, true);
  }
  return server;
}

void Server::SetSocketModes() const {
  const Backing& backing = dispatcher_->backing();
  if (!backing.open_to_all && !backing.authenticator.required()) return;
  for (const std::string& path : socket_paths_) chmod(path.c_str(), ACCESSPERMS & ~umask_);
}

Server::~Server() {
  if (server_) server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
}

std::shared_ptr<grpc::Channel> Server::InProcessChannel() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return server_->InProcessChannel(arguments);
}

}  // namespace tablegc::rpc
