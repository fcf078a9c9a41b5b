#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "service/core/survey/survey.h"

// The statements that move tables into quarantine, once a batch has locked and confirmed them. The
// statements refer to tables by name, and a table's lock does not prevent a rename of its schema.
// So a move ends by checking that it affected exactly the intended OIDs.

namespace tablegc {

// The error for a statement whose names did not lead to exactly the intended OIDs.
absl::Status SchemaRenamed();

// A Checkpoint is called before each statement. If it returns an error, the work stops.
using Checkpoint = absl::FunctionRef<absl::Status()>;

// Returns what makes the table due. If an earlier batch has begun to remove the table, this is the
// cause that the earlier batch recorded.
Cause CauseOf(const Entry& entry);

// Returns who took the lease that applies to the table, or that applied when the table was
// quarantined. The result is empty if there is no such lease.
std::string LeasedBy(const Entry& entry);

// Returns a new quarantine mark, at Stage::kLeaving, for each of these due tables that has no
// quarantine mark yet. The caller has to store the marks.
std::vector<MarkedTable> MarkAsLeaving(const Survey& survey, Oids tables, RunId run);

// Moves the tables into new schemas, one for each schema that they come from, so that no name
// collides. Only a root is detached from its parent. Returns the marks to store, under the new
// names. The result includes marks for whole schemas, but the caller has to rename those schemas
// with RenameSchemas().
absl::StatusOr<std::vector<MarkedTable>> MoveToQuarantine(Transaction& transaction,
                                                          const Survey& survey, Oids tables,
                                                          std::span<const Tie> ties, RunId run,
                                                          Checkpoint checkpoint);

// Renames each whole schema in `renamed` to the name that its element of `renamed` gives.
absl::Status RenameSchemas(Transaction& transaction, const Survey& survey,
                           std::span<const MarkedTable> renamed);

// Stores these quarantine marks, except for the marks that members inherit from their schema.
absl::Status SaveQuarantines(Store& store, std::span<const MarkedTable> tables);

// Moves the tables, which are in one schema or several, a few in each statement.
absl::Status MoveTables(Transaction& transaction, std::span<const TableName> tables,
                        const std::string& schema, Checkpoint checkpoint);

// Checks that each table is now in the catalog under the given name.
absl::Status ConfirmNames(Catalog& catalog, std::span<const MarkedTable> tables);

}  // namespace tablegc
