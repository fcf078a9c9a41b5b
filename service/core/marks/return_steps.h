#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/survey/survey.h"

// The steps that one transaction of a restore applies to tables that it has locked. `fresh` is a
// survey that was taken under those locks. `whole` is a survey of the tables' whole units, taken
// before the first transaction. A step skips any table that is no longer marked as returning.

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

// Returns the entry's quarantine mark, if that mark is its own and says that the table is
// returning. Otherwise, or if `entry` is null, returns null.
const Quarantine* ReturningMark(const Entry* entry);

}  // namespace tablegc
