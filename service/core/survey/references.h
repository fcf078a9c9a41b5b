#pragma once

#include <vector>

#include "service/core/database/database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// Reads `survey.mentions`, unless they have been read already or every rule has `allow_references`.
absl::Status ReadMentions(Catalog& catalog, Survey& survey);

// Adds a tie for each function, job or setting that names one of the candidates. Only a table that
// a rule selects or has quarantined gets such ties: whoever leases a table knows what their own
// code does with it.
absl::Status AddReferenceTies(Catalog& catalog, Survey& survey, Oids candidates,
                              std::vector<Tie>& ties);

// Like AddReferenceTies(), but for each of `tables` whatever its rule says.
absl::Status AddEveryReferenceTie(Catalog& catalog, const Survey& survey, const Mentions& mentions,
                                  Oids tables, std::vector<Tie>& ties);

}  // namespace tablegc
