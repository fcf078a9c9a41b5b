#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"

namespace tablegc {

struct Unarchived {
  std::vector<Oid> roots;  // Empty if no archive has such a thing.
  std::vector<std::string> notes;
  bool incomplete = false;  // The notes say what is missing.
};

// Makes the dropped units that the query names anew from their archives, in quarantine, where they
// do not expire. An ordinary restore does the rest. Repeating it finishes what an interruption has
// left. With `renamed`, their old names need not be free.
absl::StatusOr<Unarchived> Unarchive(ManagedDatabase& database, const ArchiveQuery& query,
                                     bool renamed);

}  // namespace tablegc
