#pragma once

#include <span>
#include <string>
#include <vector>

#include <map>
#include "service/core/database/catalog.h"
#include "service/core/units/survey_result.h"

namespace tablegc {

// Blocks those of the due `candidates` that may not go, with their units, and then those that the
// blocked ones need, and so on. A table that is not a candidate counts as staying. Also flags the
// candidates in quarantine that have gained a dependent.
void BlockByTies(Survey& survey, Oids candidates, std::span<const Tie> ties, const Server& server);

// For tables that nothing makes due yet: the first obstacle that each would meet if all of them
// were. `going` is sorted.
std::map<Oid, std::string> WouldBlock(Oids going, std::span<const Tie> ties);

// The statements that would let our role drop the table; none if it may.
std::vector<std::string> MissingGrants(const Table& table, const Server& server);

}  // namespace tablegc
