#pragma once

#include "service/core/survey/survey.h"

// How the verdicts of a unit's tables become one. A table that stays for a reason of its own keeps
// that reason, and the others point to it.

namespace tablegc {

// Whether its rule's registry or budget keeps it.
bool IsKeptByItsRule(const Verdict& verdict);

// Whether only that, time, or newer tables of its family stand between a live table and being due.
bool IsYoung(const Verdict& verdict);

// Stops a table whose rows also belong to a table outside its unit. Only a live root can be taken
// from its parent, and only if it has just one.
void StopIfShared(const Survey& survey, Entry& entry);

// Afterwards either all of the tables are due, with one action, or none is.
void GiveOneVerdict(Survey& survey, const Unit& unit);

// The entry stays, so the rest of its unit stays too.
void KeepUnitOf(Survey& survey, const Entry& keeper);

}  // namespace tablegc
