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
  bool one_unit = false;  // It is an error if several generations match.
  std::string new_name;   // As in RestoreRequest.
  bool rows_only = false;
};

struct Unarchived {
  std::vector<Oid> roots;  // Of the units that were asked for. Empty if no archive has such a unit.
  std::vector<Oid>
      needed;  // The roots of other units that those refer to, and that can return too.
  std::vector<TableName> failed;  // The old names of what could not be loaded.
  std::vector<std::string> notes;
  std::vector<Remedy> remedies;  // For the notes.
  bool incomplete = false;       // The notes say what is missing.
};

// Makes dropped units anew from their archives, with any other dropped units that they refer to.
// They arrive in quarantine, and `accept` is called in the transaction that marks them there. So it
// can begin an ordinary restore with no gap. Repeating the call finishes what an interruption has
// left.
absl::Status Unarchive(ManagedDatabase& database, const UnarchiveRequest& request,
                       absl::FunctionRef<absl::Status(Transaction&, const Unarchived&)> accept);

// Reads the new name of a unit with this root, and checks that a restore may give that name.
absl::StatusOr<TableName> ParseNewName(const std::string& text, const TableName& old_root,
                                       const Policy& policy);

absl::StatusOr<std::vector<ArchivedUnit>> FindArchived(ManagedDatabase& database,
                                                       const ArchiveQuery& query);

}  // namespace tablegc
