#include "service/rpc/server.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "absl/strings/str_join.h"

#include "grpcpp/resource_quota.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"

#include "service/rpc/dispatcher.h"

namespace tablegc::rpc {
namespace {

constexpr int kMaxRequestBytes = 4 << 20;
// For the buffers of all connections together. Beyond it, gRPC closes idle connections and then
// cancels calls.
constexpr size_t kMaxTransportBytes = size_t{96} << 20;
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
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(kMaxTransportBytes));
  // With probing, gRPC would let a client send megabytes on a call that we have not admitted yet.
  // Without it, a client can send 64 KiB until we ask for the message.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  // gRPC checks a message's size only before it is decompressed.
  for (const auto algorithm : {GRPC_COMPRESS_DEFLATE, GRPC_COMPRESS_GZIP})
    builder.SetCompressionAlgorithmSupportStatus(algorithm, false);
  // A connection that never makes a call must not hold its socket for ever. A client whose idle
  // connection is closed opens another for its next call.
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 20'000);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, 300'000);
}

void Poll(grpc::ServerCompletionQueue& queue) {
  void* tag = nullptr;
  for (bool ok = false; queue.Next(&tag, &ok);) {
    const std::unique_ptr<Completion> completion(static_cast<Completion*>(tag));
    (*completion)(ok);
  }
}

}  // namespace

Server::Server(Backing backing)
    : backing_(std::move(backing)),
      dispatcher_(std::make_unique<Dispatcher>(backing_)),
      service_(std::make_unique<grpc::AsyncGenericService>()) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::vector<std::string>& addresses,
                                                      const TlsFiles& tls, Backing backing) {
  std::unique_ptr<Server> server(new Server(std::move(backing)));
  grpc::ServerBuilder builder;
  SetLimits(builder);
  builder.RegisterAsyncGenericService(server->service_.get());
  server->queue_ = builder.AddCompletionQueue();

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
        "a socket's folder is missing or not writable",
        absl::StrJoin(addresses, " and "));
  }
  server->SetSocketModes();
  server->dispatcher_->SetListeners(addresses, server->ports_);
  server->AcceptNext();
  server->poller_ = std::thread(Poll, std::ref(*server->queue_));
  return server;
}

void Server::AcceptNext() {
  Exchange::Accept(
      *service_, *queue_,
      [this](const std::shared_ptr<Exchange>& exchange) {
        if (exchange == nullptr) return accepts_no_more_.Notify();
        AcceptNext();
        dispatcher_->Begin(exchange);
      },
      [this](const std::shared_ptr<Exchange>& exchange) { dispatcher_->End(exchange); });
}

void Server::SetSocketModes() const {
  if (!backing_.open_to_all && !backing_.authenticator.required()) return;
  for (const std::string& path : socket_paths_) chmod(path.c_str(), ACCESSPERMS & ~umask_);
}

Server::~Server() {
  if (!poller_.joinable()) {
    queue_->Shutdown();
    Poll(*queue_);
    return;
  }
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
  // No operation may be started on a queue that has been shut down.
  accepts_no_more_.WaitForNotification();
  dispatcher_->Join();
  queue_->Shutdown();
  poller_.join();
}

std::shared_ptr<grpc::Channel> Server::InProcessChannel() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return server_->InProcessChannel(arguments);
}

}  // namespace tablegc::rpc
