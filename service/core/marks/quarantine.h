#pragma once

#include <map>
#include <string>
#include <vector>

#include "service/core/survey/survey.h"

// The statements that move tables into quarantine, once a batch has locked and confirmed them. The
// statements refer to tables by name, and a table's lock does not prevent a rename of its schema.
// So a move ends by checking that it affected exactly the intended OIDs.

namespace tablegc {

// The message for a statement whose names did not lead to exactly the intended OIDs.
inline constexpr char kSchemaRenamed[] =
    "a schema was renamed while the batch was running, so the batch was rolled back";

// Returns what makes the table due. If an earlier batch has begun to remove the table, this is the
// cause that the earlier batch recorded.
Cause CauseOf(const Entry& entry);

// Returns who took the lease that applies to the table, or that applied when the table was
// quarantined. The result is empty if there is no such lease.
std::string LeasedBy(const Entry& entry);

// Returns a new quarantine mark, at Stage::kLeaving, for each of these due tables that has no
// quarantine mark yet. The caller has to store the marks.
std::vector<MarkedTable> MarkAsLeaving(const Survey& survey, Oids tables, RunId run);

// Records in the mark of each root among `tables` how that root is attached to its parent. Returns
// the roots that have a parent.
std::vector<const MarkedTable*> NoteAttachments(const Survey& survey, std::span<const Tie> ties,
                                                std::span<MarkedTable> tables);

// Maps each schema that tables come from to the quarantine schema that they are moved to.
using QuarantineSchemas = std::map<std::string, std::string>;

// Creates a quarantine schema for each schema that the tables come from, so that no name collides.
absl::StatusOr<QuarantineSchemas> CreateQuarantineSchemas(Transaction& transaction,
                                                          const Survey& survey, Oids tables);

// Moves the tables into the quarantine schemas. Only a root is detached from its parent, and
// `detached` says that this has happened already. Returns the marks to store, under the new names.
// The result includes marks for whole schemas, but the caller has to rename those schemas with
// RenameSchemas().
absl::StatusOr<std::vector<MarkedTable>> MoveToQuarantine(Transaction& transaction,
                                                          const Survey& survey, Oids tables,
                                                          std::span<const Tie> ties, RunId run,
                                                          const QuarantineSchemas& destinations,
                                                          bool detached);

// Renames each whole schema in `renamed` to the name that its element of `renamed` gives.
absl::Status RenameSchemas(Transaction& transaction, const Survey& survey,
                           std::span<const MarkedTable> renamed);

// Stores these quarantine marks, except for the marks that members inherit from their schema.
absl::Status SaveQuarantines(Store& store, std::span<const MarkedTable> tables);

// Checks that each table is now in the catalog under the given name.
absl::Status ConfirmNames(Transaction& transaction, std::span<const MarkedTable> tables);

}  // namespace tablegc
