#pragma once

#include "service/core/managed/managed_database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// Whether this survey may store flags and stricter terms.
bool MayTighten(const Survey& survey);

// Writes into each quarantine's mark what the survey has found to be stricter than the mark: a
// longer term, an archive, a registry or a flag. From then on the mark protects the table even if
// the rule changes or the counters are lost. A failure is only logged, since the next survey finds
// the same facts again.
void TightenQuarantines(ManagedDatabase& database, const Survey& survey);

}  // namespace tablegc
