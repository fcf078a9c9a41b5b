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
  embedded::Cluster* embedded = nullptr;  // In test mode.
  std::string caller;                     // If set, it stands for every caller, as an operator.
  // Without callers, only the service's own system user and root may call it, unless this is set.
  bool open_to_all = false;
};

// The gRPC server, with health checking and reflection, which need no token. It is healthy whenever
// it runs, whatever state the databases are in.
class Server {
 public:
  // An address is HOST:PORT or unix:PATH. Without any, it is reached only through
  // InProcessChannel(). `tls` is for the ports, and a change to its files is taken up within
  // seconds.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::vector<std::string>& addresses,
                                                       const TlsFiles& tls, Backing backing);

  // Gives the calls under way a second, cancels them, and waits for their handlers.
  ~Server();

  // One for each address.
  const std::vector<int>& ports() const { return ports_; }
  std::shared_ptr<grpc::Channel> InProcessChannel() const;
  // Opens the Unix sockets as far as the umask allows, once there are callers to tell apart.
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
