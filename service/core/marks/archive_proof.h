#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

struct Proved {
  bool some_failed = false;
  bool some_outdated = false;  // Some units failed their proof, but may pass after a new dump.
};

// Proves the archives of units that are in quarantine, and records the outcome. `just_dumped` says
// that the files have been written since the survey.
absl::StatusOr<Proved> ProveArchives(ManagedDatabase& database, ArchiveSession& session,
                                     const Survey& survey, std::span<const ArchivedUnit> units,
                                     bool just_dumped);

}  // namespace tablegc
