#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "service/core/survey/survey.h"

// The statements that take locked and confirmed tables away. They go by name, and a schema can be
// renamed under a table's lock, so each ends by checking that it hit exactly the intended OIDs.
// SchemaRenamed() if not.

namespace tablegc {

absl::Status SchemaRenamed();

// Is called before each statement, and can stop the work.
using Checkpoint = absl::FunctionRef<absl::Status()>;

// What makes the table due: for one that is half way, what made it due at first.
Cause CauseOf(const Entry& entry);

// Who took the lease that it has or goes by, or had when it left for quarantine. Empty without one.
std::string LeasedBy(const Entry& entry);

// New marks, at Stage::kLeaving, for those of these due tables that have none. Stores nothing.
std::vector<MarkedTable> MarkAsLeaving(const Survey& survey, Oids tables, RunId run);

// Moves the tables into new schemas, one for each schema that they come from, so that no name
// collides. Only a root is detached from its parent. Returns the marks to store, under the new
// names. Whole schemas are among those, but it leaves them to RenameSchemas().
absl::StatusOr<std::vector<MarkedTable>> MoveToQuarantine(Transaction& transaction,
                                                          const Survey& survey, Oids tables,
                                                          std::span<const Tie> ties, RunId run,
                                                          Checkpoint checkpoint);

// Gives the schemas among `renamed` the names that they have there.
absl::Status RenameSchemas(Transaction& transaction, const Survey& survey,
                           std::span<const MarkedTable> renamed);

// Stores these marks, except those that follow from a schema's.
absl::Status SaveQuarantines(Store& store, std::span<const MarkedTable> tables);

// Moves the tables, which are in one schema or several, a few in each statement.
absl::Status MoveTables(Transaction& transaction, std::span<const TableName> tables,
                        const std::string& schema, Checkpoint checkpoint);

// Checks that each table is now in the catalog under the given name.
absl::Status ConfirmNames(Catalog& catalog, std::span<const MarkedTable> tables);

}  // namespace tablegc
