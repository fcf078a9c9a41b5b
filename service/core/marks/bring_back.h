#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

struct BroughtBack {
  // A unit, or a table that was detached from one, that is still in quarantine.
  struct Failure {
    Oid table = 0;
    TableName name;
    absl::Status error;
    bool refused = false;  // Trying again will not help until someone removes the cause.
  };

  std::vector<Failure> failures;
  std::vector<std::string> notes;
};

// Brings back the tables that are marked as returning, in the units of `tables`. It first attaches
// the detached pieces of each tree to each other, then moves the members, and finally gives each
// root its name and a hold. It uses as many transactions as the lock budget requires. If one unit
// fails, the others still return. Any number of instances may call this at once. The transactions
// are not durable, but if a failover loses one, the marks let any instance repeat it.
absl::StatusOr<BroughtBack> BringBack(ManagedDatabase& database, Oids tables);

// Calls BringBack() for every restore that was interrupted, and logs what it cannot finish.
void FinishRestores(ManagedDatabase& database);

// Waits until no other restore is in a transaction.
absl::Status TakeRestoreTurn(Transaction& transaction);

}  // namespace tablegc
