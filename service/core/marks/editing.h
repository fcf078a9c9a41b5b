// The transaction that every change of a lease, a hold or a quarantine goes through.
#pragma once

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "service/core/marks/marks.h"

namespace tablegc {

// Edits a copy of one table's marks, and says which kind it changed, if any.
using ChangedKind = absl::StatusOr<std::optional<MarkKind>>;
using Change = absl::FunctionRef<ChangedKind(const Table&, Marks&, const Survey&)>;

struct Editing {
  Target target;
  Change change;
  const Terms* heartbeat = nullptr;
  // A hold is written whatever it was before, so it need not wait for a job that has the lease's
  // row locked.
  bool only_holds = false;
  bool asks_registries = false;  // The change looks at Table::veto() of tables in quarantine.
  // The ledger gets this note, and this event for a change to a quarantine.
  std::string note;
  Event quarantine_event = Event::kReleased;
};

absl::StatusOr<Changed> Edit(ManagedDatabase& database, const Call& call, const Editing& edit);

// Adds to `oids` the tables in quarantine that once had one of the names.
absl::Status AddNamesakes(Transaction& transaction, std::span<const TableName> names,
                          std::vector<Oid>& oids);

// PermissionDenied if a worker names the id of a job that is not its own.
absl::Status CheckOwnerAccess(ManagedDatabase& database, Transaction& transaction, const Call& call,
                              const std::string& owner);

// Ends the quarantine's time. That also calls off a restore that has not finished.
absl::Status EndQuarantine(Quarantine& mark, bool lift_flag);

}  // namespace tablegc
