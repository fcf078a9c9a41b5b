#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "service/app/target.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace tablegc {

class Assembly;

struct LocalOptions {
  std::string config_path;  // If empty, `target` names the database and there are no rules.
  DatabaseOptions target;
  bool acknowledge_publications = false;
  bool only_looks = false;
  bool stands_alone = false;  // See Policy::stands_alone. The rules then wait for no notice either.
};

// The service's code inside this process, for one command. It listens on no port.
class LocalService {
 public:
  LocalService();
  // If there has been a run, the destructor surveys, vacuums and archives, as a service would.
  ~LocalService();

  absl::StatusOr<std::shared_ptr<grpc::Channel>> Start(const LocalOptions& options);

  // The options with which a sweep reaches the same server and standbys. Call this after Start().
  const std::string& server_options() const { return server_options_; }

 private:
  std::string server_options_;
  std::unique_ptr<Assembly> parts_;
};

}  // namespace tablegc
