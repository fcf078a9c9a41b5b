#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/app/tls_keeper.h"
#include "service/config/config.h"
#include "service/driver/driver.h"
#include "service/embedded/cluster.h"
#include "service/metrics/metrics.h"
#include "service/postgres/cluster.h"
#include "service/rpc/server.h"

namespace tablegc {

// The parts of the service, wired together. Nothing connects, listens or ticks until it is told to.
class Assembly {
 public:
  // Checks the files that the configuration names.
  static absl::StatusOr<std::unique_ptr<Assembly>> Create(const Config& config, BackEnd back_end);

  // Lets the run end cleanly if it can, then cuts the connections so that no handler is left
  // waiting for SQL.
  ~Assembly();

  // If `caller` is given, every call counts as made by an operator of that name.
  absl::StatusOr<rpc::Server*> Serve(const Config& config, const std::string& caller = "");

  CurrentPolicy& policy() { return policy_; }
  rpc::Authenticator& authenticator() { return authenticator_; }
  Metrics& metrics() { return metrics_; }
  Driver& driver() { return *driver_; }

 private:
  explicit Assembly(const Config& config);
  // Returns the databases' names.
  absl::StatusOr<std::vector<std::string>> OpenPostgres(const Config& config);
  Fleet::Source SourceOfDatabases(const Config& config);

  const SteadyClock clock_;
  CurrentPolicy policy_;
  const Context context_;
  Metrics metrics_;
  TlsKeeper tls_;
  rpc::Authenticator authenticator_;
  std::unique_ptr<postgres::Cluster> postgres_;
  std::unique_ptr<embedded::Cluster> embedded_;
  std::unique_ptr<Driver> driver_;
  std::unique_ptr<rpc::Server> server_;
};

// The databases that `now` names on the server that `started` connects to.
absl::StatusOr<std::vector<std::string>> StillNamed(const Config& started, const Config& now);

}  // namespace tablegc
