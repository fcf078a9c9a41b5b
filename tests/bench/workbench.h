#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "tests/support/postgres_server.h"
#include "tests/support/service.h"

namespace tablegc::bench {

// A kind of table. The statements have @ in the place of its name.
struct Shape {
  std::string name;
  int tables;                         // The number of tables in one measurement.
  std::vector<std::string> variants;  // Table i is made by variant i modulo their number.
  double locks;                       // The average number of locks that dropping one table takes.
};

const std::vector<Shape>& Shapes();

// The settings of tablegc that are measured.
enum class Contender : uint8_t { kDefault, kThreeConnections };

// A server with fsync on, stock lock settings and no autovacuum, and idle services on it. Their
// rules drop scratch.t_* and quarantine scratch.q_*.
class Workbench {
 public:
  Workbench(const std::string& shared_buffers, const std::vector<Contender>& contenders,
            std::string more_rules = "");

  testing::PostgresServer& server() { return server_; }
  testing::Service& service(Contender contender) { return services_.at(contender); }
  // Makes the contender survey its database again, and waits until the survey has finished.
  void Survey(Contender contender);

  // Runs `create` quickly, and leaves the server at rest with everything on disk.
  void Prepare(const std::function<void()>& create, const std::string& database = "app");
  // Creates scratch.t_1 and so on.
  void Fill(const Shape& shape, int tables, const std::string& database = "app",
            const std::string& prefix = "t_");

  struct Collected {
    absl::Duration time;
    absl::Duration batches;  // The part of `time` after the plan was made.
    // The error of the plan's predicted time, as a share of the run's actual time.
    double prediction_error;
  };
  // Times `tablegc run --yes`, from its start to its exit.
  Collected Collect(Contender contender, int expected);

  // Drops scratch.t_1 and so on with no safety checks, on fresh connections that take turns.
  struct Script {
    int per_transaction;
    int per_statement = 1;
    int connections = 1;
  };
  absl::Duration Drop(const Script& script, int tables, const std::string& database = "app");

 private:
  std::string Config(Contender contender) const;

  const std::string more_rules_;  // Extra rules in YAML. A comma precedes each rule.
  testing::PostgresServer server_;
  std::map<Contender, testing::Service> services_;
};

// Returns the fastest script that we know. Its connections take turns, and each transaction fills
// `lock_share` of the lock table.
Workbench::Script Floor(const Shape& shape, int connections, double lock_share = 0.5);

// Calls `body` on this many threads, each with its number, and waits for them.
void InParallel(int threads, const std::function<void(int)>& body);

// The value of `--name value` among the arguments.
std::string Option(int argc, char** argv, const std::string& name, const std::string& otherwise);

// Runs a benchmark's body, and turns its failure into a message and an exit status.
int Main(const std::function<void()>& body);

}  // namespace tablegc::bench
