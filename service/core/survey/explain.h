#pragma once

#include <string>

#include "common/remedy.h"
#include "service/core/database/catalog.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// The verdict as a sentence about the table and the cause, and the remedies for it. If other
// tables of the survey block the table, the sentence follows that chain.
Advice Advise(const Entry& entry, const Survey& survey);

// The same as one text, in the terms of the API.
inline std::string Explain(const Entry& entry, const Survey& survey) {
  return InWords(Advise(entry, survey));
}

// A clause that says why the survey's unseen standby leaves idleness unproven.
std::string DescribeUnseenStandby(const Survey& survey);

// The name that people know it by, for a sentence: "scratch.t", or "schema pr_17".
std::string Mention(const Table& table);

std::string Mention(const TableName& name);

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
