#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

struct MHD_Daemon;

namespace prometheus {
class Collectable;
class Counter;
class Registry;
class Summary;
}  // namespace prometheus

namespace tablegc {

// Serves /metrics and /healthz. prometheus-cpp has a server of its own, but Debian builds that
// server without IPv6. Borrows its arguments, and counts its scrapes in the registry.
class Endpoint {
 public:
  Endpoint(const prometheus::Collectable& source, prometheus::Registry& registry);
  ~Endpoint();

  // Starts listening at `address`, which is HOST:PORT. Returns the port.
  absl::StatusOr<int> Listen(const std::string& address);

  std::string Scrape(bool gzip);

 private:
  const prometheus::Collectable& source_;
  prometheus::Counter& bytes_;
  prometheus::Counter& scrapes_;
  prometheus::Summary& microseconds_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace tablegc
