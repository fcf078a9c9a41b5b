#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/managed/observer.h"
#include "service/metrics/service_metrics.h"

namespace prometheus {
class Exposer;
class Registry;
}  // namespace prometheus

namespace tablegc {

// The Prometheus endpoint. A scrape reads only what the observers have been told, so it never waits
// for a database. docs/monitoring.md lists the metrics.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // Creates the database's series, at zero. They are served for as long as the observer lives, or
  // until another database has that name.
  std::shared_ptr<Observer> Add(const std::string& database);

  ServiceMetrics& service() { return service_; }

  // Serves /metrics and /healthz at HOST:PORT, and returns the port.
  absl::StatusOr<int> Serve(const std::string& address);

 private:
  class Databases;

  std::shared_ptr<prometheus::Registry> registry_;
  ServiceMetrics service_{*registry_};
  std::shared_ptr<Databases> databases_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace tablegc
