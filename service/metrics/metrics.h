#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/managed/observer.h"
#include "service/metrics/endpoint.h"
#include "service/metrics/service_metrics.h"

namespace prometheus {

class Registry;
}  // namespace prometheus

namespace tablegc {

// The Prometheus endpoint. A scrape reads only what the observers have been told, so it never waits
// for a database. docs/monitoring.md lists the metrics.
class Metrics {
 public:
  // Unless `cluster` is empty, every series has it as its label `pg_cluster`.
  explicit Metrics(const std::string& cluster = "");
  ~Metrics();

  // Creates the database's series, at zero. They are served until the returned observer is
  // destroyed, or until another database is added under the same name.
  std::shared_ptr<Observer> Add(const std::string& database);

  ServiceMetrics& service() { return service_; }

  // Serves /metrics and /healthz at HOST:PORT, and returns the port.
  absl::StatusOr<int> Serve(const std::string& address) { return endpoint_.Listen(address); }

 private:
  class Everything;

  std::shared_ptr<prometheus::Registry> registry_;
  ServiceMetrics service_{*registry_};
  std::shared_ptr<Everything> everything_;
  Endpoint endpoint_;
};

}  // namespace tablegc
