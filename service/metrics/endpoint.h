#pragma once

#include <list>
#include <memory>
#include <mutex>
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
  // Called when a client connects, and before its socket is closed.
  void Opened(int socket);
  void Closing(int socket);

 private:
  const prometheus::Collectable& source_;
  prometheus::Counter& bytes_;
  prometheus::Counter& scrapes_;
  prometheus::Summary& microseconds_;
  // Allows one scrape at a time, because a scrape of many databases takes much memory.
  std::mutex scraping_;
  std::mutex sockets_mutex_;
  std::list<int> sockets_;  // Of the clients, oldest first.
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace tablegc
