#pragma once

#include <span>

#include "service/core/managed/managed_database.h"
#include "service/core/units/survey_result.h"

namespace tablegc {

// The locks that dropping a signpost takes: for the view, its two types, its rule, its two triggers
// and its column default.
inline constexpr int64_t kLocksOfSignpost = 7;

// Records which of the tables that a batch has just moved are to get a signpost. The batch does not
// put the signposts up itself, so they add nothing to its locks or to a live table's stall.
absl::Status OrderSignposts(Transaction& transaction, const Survey& survey,
                            std::span<const MarkedTable> moved);

// Puts up the signposts that have been ordered, and takes down those whose tables have left
// quarantine. A failure is recorded and logged, and the next call tries again.
void TendSignposts(ManagedDatabase& database);

}  // namespace tablegc
