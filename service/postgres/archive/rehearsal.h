#pragma once

#include <map>
#include <string>
#include <vector>

#include "service/postgres/archive/description.h"
#include "service/postgres/archive/script.h"

namespace tablegc::postgres {

// What a rehearsal has made of one unit.
struct Rehearsed {
  std::string failure;  // The first step that has failed, if one has.
  // Describes the copy under the originals' names in quarantine, so that the two can be compared.
  Description copy;
};

// Restores the script's units whose status is OK into scratch schemas. Every transaction is rolled
// back, so nothing is left behind however the process ends. `samples` has the rows to load for some
// steps, by the indexes of the steps.
absl::StatusOr<std::vector<Rehearsed>> Rehearse(DirectConnection& connection, Script script,
                                                const std::map<size_t, RowSample>& samples,
                                                const ArchiveLimits& limits);

}  // namespace tablegc::postgres
