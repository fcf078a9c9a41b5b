// How the members of a unit come to one verdict. A member that stays for a reason of its own keeps
// that reason, and the verdicts of the other members point to that member.
#pragma once

#include "service/core/units/survey_result.h"

namespace tablegc {

// Whether a live table stays only for now: it is too young or too recently used, it is among the
// newest of its family, or its rule's registry or budget keeps it.
bool MayFallDueLater(const Verdict& verdict);

// Whether a member with this verdict is due, or only waits for the end of its quarantine.
bool YieldsToOtherMembers(const Verdict& verdict);

// Gives the unit one verdict: afterwards either all members are due, with the same action, or no
// member is due.
void Agree(Survey& survey, const Unit& unit);

// Keeps all other members of the unit of `keeper`, which is a member that is not due.
void KeepUnitOf(Survey& survey, const Entry& keeper);

}  // namespace tablegc
