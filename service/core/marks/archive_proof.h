#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

struct Proved {
  bool some_failed = false;
  bool some_outdated = false;  // A new dump of these units may pass.
};

// Proves the archives of units that are in quarantine, and records the outcome. `just_dumped` says
// that the files have been written since the survey.
absl::StatusOr<Proved> ProveArchives(ManagedDatabase& database, ArchiveSession& session,
                                     const Survey& survey, std::span<const ArchivedUnit> units,
                                     bool just_dumped);

}  // namespace tablegc
