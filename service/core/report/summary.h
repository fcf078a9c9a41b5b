#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "common/remedy.h"
#include "service/core/plan/plan.h"

namespace tablegc {

// What the reader of a plan should know beyond its batches.
struct Summary {
  struct OfRule {
    const Rule* rule = nullptr;
    int64_t matched = 0;
    int64_t due = 0;
    std::set<Evidence> evidence;
    KindCounts others_matched;
    KindCounts others_due;
  };
  struct LiveParent {
    TableName name;
    int64_t children = 0;
    int64_t bytes = 0;
  };

  std::vector<OfRule> rules;
  std::vector<LiveParent> live_parents;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::vector<Remedy> remedies;  // For the notes.
};

// The summary points into the plan.
Summary Summarize(const Plan& plan);

// How the server could prove the age of tables that were there before tablegc.
std::string HowToGetAgeEvidence(const Server& server);

}  // namespace tablegc
