// The names that units get when they return from quarantine.
#pragma once

#include <map>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "common/remedy.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// Returns a remedy that identifies this table in quarantine, even if others had the same name.
Remedy RemedyFor(const Survey& survey, Oid table, RemedyKind kind);

// Writes the new name of `root` into its mark among `tables`. The members follow their root into a
// new schema. A member whose own name is taken is named after the root: tmp_p_1 of tmp_p becomes
// saved_1 of saved.
absl::Status GiveNewNames(Catalog& catalog, const Survey& survey, Oid root,
                          const std::string& new_name, std::span<MarkedTable> tables);

// Returns an error for each unit, keyed by its root, that cannot return because a name is taken or
// a schema is missing. A detached partition whose name is taken causes no error if it is restored
// among other tables. Its mark records a refusal instead, so that the other tables return.
absl::StatusOr<std::map<Oid, absl::Status>> CheckTargets(Catalog& catalog, const Survey& survey,
                                                         std::span<MarkedTable> tables);

}  // namespace tablegc
