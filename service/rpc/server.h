#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/tls_files.h"
#include "service/core/managed/observer.h"
#include "service/rpc/authenticator.h"

namespace grpc {
class Channel;
class Server;
class Service;
}  // namespace grpc

namespace tablegc {
class Driver;
namespace embedded {
class Cluster;
}
}  // namespace tablegc

namespace tablegc::rpc {

class Dispatcher;

// What the services work on.
struct Backing {
  Driver& driver;
  Authenticator& authenticator;
  ApiObserver& observer;
  embedded::Cluster* embedded = nullptr;  // Set only in test mode.
  std::string caller;  // If set, every call counts as made by an operator of this name.
  // If no callers are configured, only the service's own system user and root may call the service.
  // Setting this field lifts that restriction.
  bool open_to_all = false;
};

// The gRPC server, with health checking and reflection, which need no token. It is healthy whenever
// it runs, whatever state the databases are in.
class Server {
 public:
  // An address is HOST:PORT or unix:PATH. A server without addresses can be reached only through
  // InProcessChannel(). `tls` applies to the TCP ports, and a change to its files takes effect
  // within seconds.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::vector<std::string>& addresses,
                                                       const TlsFiles& tls, Backing backing);

  // Gives the calls under way a second, cancels them, and waits for their handlers.
  ~Server();

  // One port for each address.
  const std::vector<int>& ports() const { return ports_; }
  std::shared_ptr<grpc::Channel> InProcessChannel() const;
  // Widens the permissions of the Unix sockets as far as the umask allows, once callers are
  // configured and so must authenticate.
  void SetSocketModes() const;

 private:
  explicit Server(Backing backing);

  const std::unique_ptr<Dispatcher> dispatcher_;
  std::vector<std::string> socket_paths_;
  mode_t umask_ = 0;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::vector<int> ports_;
};

}  // namespace tablegc::rpc
