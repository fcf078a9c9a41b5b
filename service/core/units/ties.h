#pragma once

#include <span>
#include <string>
#include <vector>

#include <map>
#include "service/core/database/catalog.h"
#include "service/core/units/survey_result.h"

namespace tablegc {

// Blocks each due candidate that may not be removed, together with its unit. Then blocks the
// candidates that a blocked table depends on, and so on. A table that is not among `candidates` is
// assumed to stay. Also flags each quarantined candidate that has gained a dependent.
void BlockByTies(Survey& survey, Oids candidates, std::span<const Tie> ties, const Server& server);

// Says what the tie does to its table, as in "view reports.daily depends on it".
std::string AsObstacle(const Tie& tie);

// For tables that are not due yet, returns the first obstacle that each would meet if all tables in
// `going` were due. `going` must be sorted.
std::map<Oid, std::string> WouldBlock(Oids going, std::span<const Tie> ties);

// The statements that would let our role drop the table; none if it may.
std::vector<std::string> MissingGrants(const Table& table, const Server& server);

}  // namespace tablegc
