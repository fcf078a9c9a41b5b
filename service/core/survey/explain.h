#pragma once

#include <string>

#include "common/remedy.h"
#include "service/core/database/catalog.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// The verdict as a sentence about the table and the cause, and the remedies for it. If other
// tables of the survey block the table, the sentence follows that chain.
Advice Advise(const Entry& entry, const Survey& survey);

// Returns the result of Advise() as one text, in the terms of the API.
inline std::string Explain(const Entry& entry, const Survey& survey) {
  return InWords(Advise(entry, survey));
}

// A clause that says why the survey's unseen standby leaves idleness unproven.
std::string DescribeUnseenStandby(const Survey& survey);

// The name that users know the object by, for use in a sentence: "scratch.t", or "schema pr_17".
std::string Mention(const Table& table);

std::string Mention(const TableName& name);

// Returns a sentence that says how many members the unit of `root` has lost.
std::string DescribeLoss(const Survey& survey, const Entry& root);

// Such as "process 4711 (psql, in a transaction for 12 s)".
std::string Describe(const Blocker& blocker);

// A clause that says that `blocker` holds a lock on a table, or is at work in a schema.
std::string Obstacle(const Blocker& blocker);

// A clause that says that removing a table would lock the table `live`. `which` completes the
// clause by saying why `live` is busy, and HeldBy() returns one such completion.
std::string LocksLiveTable(const TableName& live, const std::string& which);
std::string HeldBy(const Blocker& blocker);

}  // namespace tablegc
