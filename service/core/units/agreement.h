// How the members of a unit come to one verdict. A member that stays for a reason of its own keeps
// that reason, and the verdicts of the other members point to that member.
#pragma once

#include "service/core/units/survey_result.h"

namespace tablegc {

// Whether a live table stays only for now: it is too young or too recently used, it is among the
// newest of its family, or its rule's registry or budget keeps it.
bool MayFallDueLater(const Verdict& verdict);

// Whether a member with this verdict has no reason of its own to stay, other than the time of its
// quarantine.
bool YieldsToOtherMembers(const Verdict& verdict);

// Afterwards either all members are due, with one action, or none is.
void Agree(Survey& survey, const Unit& unit);

// The `keeper` stays, so this makes the other members of its unit stay too.
void KeepUnitOf(Survey& survey, const Entry& keeper);

}  // namespace tablegc
