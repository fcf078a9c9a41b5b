#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/survey/survey.h"

// What one transaction of a restore does to tables that it has locked. `fresh` was taken under
// those locks, and `whole` has their whole units, from before the first transaction. A table that
// is no longer marked as returning is passed over.

namespace tablegc {

using Notes = std::vector<std::string>;
using ReturnStep = absl::StatusOr<Notes> (*)(Transaction& transaction, const Survey& fresh,
                                             const Survey& whole, Oids tables);

// Attaches tables to the parents that they were detached from, while both are in quarantine.
absl::StatusOr<Notes> AttachPieces(Transaction& transaction, const Survey& fresh,
                                   const Survey& whole, Oids tables);

// Gives the tables their names back. A root also gets a hold, and is attached to its old parent.
absl::StatusOr<Notes> MoveBack(Transaction& transaction, const Survey& fresh, const Survey& whole,
                               Oids tables);

absl::Status RecordRefusal(Transaction& transaction, std::shared_ptr<const Policy> policy,
                           Oid table, const std::string& refusal);

// Null unless there is such an entry, and it has a mark of its own that says it is returning.
const Quarantine* ReturningMark(const Entry* entry);

}  // namespace tablegc
