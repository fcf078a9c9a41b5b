#pragma once

#include <string>
#include <thread>

#include "tests/support/postgres_server.h"

namespace tablegc::bench {

// Runs pgbench with four clients, for one second at a time, until Stop() is called.
class Application {
 public:
  // `rate` is in transactions a second. If it is 0, pgbench runs as fast as it can.
  Application(const std::string& conninfo, const std::string& script, int rate = 0);

  struct Experience {
    double worst_ms = 0;
    int64_t transactions = 0;
    int errors = 0;
  };
  // Stops pgbench, and reports on the transactions that ended between `from` and `to`. Stop() may
  // be called again for another span.
  Experience Stop(absl::Time from = absl::InfinitePast(), absl::Time to = absl::InfiniteFuture());

 private:
  testing::TempDir files_;
  int errors_ = 0;
  std::jthread thread_;
};

}  // namespace tablegc::bench
