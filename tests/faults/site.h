#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/faults/history.h"
#include "tests/faults/proxy.h"
#include "tests/faults/small_disk.h"
#include "tests/support/postgres_server.h"
#include "tests/support/service.h"

namespace tablegc::testing {

struct Layout {
  int instances = 1;
  bool timers = true;    // If false, the service calls the database only to answer a request.
  bool standby = false;  // Whether the server has a synchronous standby.
  bool small_disk = false;
  bool false_clock = false;
};

// A tablegcd that reaches the server through a proxy of its own.
class Instance {
 public:
  Instance(int server_port, const Layout& layout);
  ~Instance();

  Proxy& proxy() { return proxy_; }
  Service& service() { return service_; }

  void StartTimers();
  // Kills the service. Throws if the service has already exited by itself.
  void Kill();
  void AwaitReady() const;
  // Sets the service's clock this far from the true time, and waits until the service's log shows
  // the new time.
  void SetClock(absl::Duration offset);

 private:
  std::string Config(bool timers) const;

  TempDir files_;
  Proxy proxy_;
  Service service_;
};

// A server with the witness's triggers, and the instances that collect on that server. In schema
// `scratch`, tmp_* is due for dropping at once, and old_* for a short quarantine. Two tables always
// stay: scratch.live, which is partitioned by list, and scratch.target, which foreign keys refer
// to.
//
// Only the thread that made the site may use it, except that any thread may call AppConninfo().
class Site {
 public:
  explicit Site(const Layout& layout);

  PostgresServer& server() { return *server_; }
  std::deque<Instance>& instances() { return instances_; }
  const SmallDisk& disk() const { return *disk_; }
  // Returns the connection string for the current primary, bypassing the proxies.
  std::string AppConninfo() const;

  // Stops replication, so that the standby receives nothing that the primary does from now on.
  void StallStandby();
  // Crashes the primary, promotes the standby, and starts a standby for the new primary.
  void FailOver();

  // Gives runs time to collect what is due, and returns the violations that remain.
  std::vector<std::string> Settle(Journal journal);
  Evidence ReadEvidence();

 private:
  void AddStandby();

  std::unique_ptr<PostgresServer> server_;
  std::unique_ptr<PostgresServer> standby_;
  std::atomic<int> port_;
  std::optional<SmallDisk> disk_;
  std::deque<Instance> instances_;
  Journal bystanders_;
  bool failed_over_ = false;
};

}  // namespace tablegc::testing
