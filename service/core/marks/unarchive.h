#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/remedy.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

struct UnarchiveRequest {
  ArchiveQuery which;
  bool one_unit = false;  // If true, it is an error for several generations of a table to match.
  std::string new_name;   // As in RestoreRequest.
  bool rows_only = false;
};

struct Unarchived {
  // The roots of the requested units. Empty if no archive contains such a unit.
  std::vector<Oid> roots;
  // The roots of other units that the requested units refer to, and that can return too.
  std::vector<Oid> needed;
  std::vector<TableName> failed;  // The old names of what could not be loaded.
  std::vector<std::string> notes;
  std::vector<Remedy> remedies;  // For the notes.
  bool incomplete = false;       // The notes say what is missing.
};

// Recreates dropped units from their archives, together with any other dropped units that they
// refer to. The units arrive in quarantine. `accept` is called in the transaction that marks them
// as quarantined, so it can begin an ordinary restore with no gap. If the call is interrupted,
// repeating it finishes the work.
absl::Status Unarchive(ManagedDatabase& database, const UnarchiveRequest& request,
                       absl::FunctionRef<absl::Status(Transaction&, const Unarchived&)> accept);

// Reads the new name of a unit with this root, and checks that a restore may give that name.
absl::StatusOr<TableName> ParseNewName(const std::string& text, const TableName& old_root,
                                       const Policy& policy);

absl::StatusOr<std::vector<ArchivedUnit>> FindArchived(ManagedDatabase& database,
                                                       const ArchiveQuery& query);

}  // namespace tablegc
