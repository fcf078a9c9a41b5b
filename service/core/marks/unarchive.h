#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

struct UnarchiveRequest {
  ArchiveQuery which;
  bool one_unit = false;  // It is an error if several generations match.
  bool renamed = false;   // The unit will get a new name, so its old one need not be free.
  bool rows_only = false;
};

struct Unarchived {
  std::vector<Oid> roots;  // Of the units that were asked for. Empty if no archive has such a unit.
  std::vector<Oid>
      needed;  // The roots of other units that those refer to, and that can return too.
  std::vector<std::string> notes;
  bool incomplete = false;  // The notes say what is missing.
};

// Makes dropped units anew from their archives, with any other dropped units that they refer to.
// They arrive in quarantine, where they do not expire, and an ordinary restore does the rest.
// Repeating the call finishes what an interruption has left.
absl::StatusOr<Unarchived> Unarchive(ManagedDatabase& database, const UnarchiveRequest& request);

absl::StatusOr<std::vector<ArchivedUnit>> FindArchived(ManagedDatabase& database,
                                                       const ArchiveQuery& query);

}  // namespace tablegc
