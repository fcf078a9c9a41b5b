#pragma once

#include <string>

#include "service/core/database/catalog.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// The verdict as a sentence or two: the table, the cause and the remedy. For a table that other
// tables of the survey block, it follows the chain.
std::string Explain(const Entry& entry, const Survey& survey);

// Why the survey's unseen standby leaves idleness unproven, as a clause, and what to do about that.
std::string DescribeUnseenStandby(const Survey& survey);
std::string RemedyForUnseenStandby(const Survey& survey);

// The name that people know it by, for a sentence: "scratch.t", or "schema pr_17".
std::string Mention(const Table& table);

// How a command names a table or a schema.
std::string AsArgument(const TableName& name);

// For the root of a unit that has lost tables.
std::string DescribeLoss(const Survey& survey, const Entry& root);

// Such as "process 4711 (psql, in a transaction for 12 s)".
std::string Describe(const Blocker& blocker);

// The obstacle of the table or schema that it has locked.
std::string Obstacle(const Blocker& blocker);

// The obstacle of a table whose removal needs a busy live table, and what may be said of that.
std::string LocksLiveTable(const TableName& live, const std::string& which);
std::string HeldBy(const Blocker& blocker);

}  // namespace tablegc
