#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"

namespace tablegc::testing {

using TableOid = uint32_t;

// A period in which tablegc has promised not to drop or quarantine a table.
struct Promise {
  TableOid table = 0;
  std::string why;  // "held", "leased" or "unmanaged".
  absl::Time from;
  absl::Time until = absl::InfiniteFuture();
};

// What the jobs know.
struct Journal {
  std::vector<Promise> promises;
  // For each table and event, the number of distinct requests that asked for the event. A request
  // that was sent several times counts once.
  std::map<std::pair<TableOid, std::string>, int> asked;

  void Add(const Journal& other);
};

// Something that the service committed.
struct Deed {
  TableOid table = 0;  // 0 for the start of a run.
  // One of the ledger's events, which are "dropped", "quarantined" and "restored", or else "held",
  // "leased", "released" or "started".
  std::string event;
  int64_t transaction = 0;
  absl::Time committed;
};

struct RunRecord {
  int64_t id = 0;
  bool ended = false;
  int64_t counted = 0;  // The number of tables that the run claims to have collected.
  int64_t in_ledger = 0;
};

// What one snapshot of the database shows.
struct Evidence {
  absl::Time at;
  std::vector<Deed> witnessed;
  std::vector<Deed> ledger;
  std::vector<RunRecord> runs;
  std::set<TableOid> present;
  // The tables that still exist, and are due unless a promise protects them.
  std::set<TableOid> garbage;
  // True after a failover. A run may then have counted batches whose commits the failover lost.
  bool failed_over = false;
};

// Returns one sentence for each broken promise. Call this after the faults have stopped and runs
// have had time to collect the garbage.
std::vector<std::string> Violations(const Journal& journal, const Evidence& evidence);

}  // namespace tablegc::testing
