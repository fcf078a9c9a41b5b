// Turns families into rules that only report, and into a sweep.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "service/core/report/families.h"

namespace tablegc {

// The settings of the rule for one family.
struct SuggestedRule {
  // For a family of schemas, these are the schemas to manage, and `regexes` selects among them.
  std::set<std::string> schemas;
  std::set<std::string> regexes;
  std::set<Kind> kinds;
  bool near_live_data = false;  // The rule must exclude kKnownLive.
  bool has_trees = false;
  absl::Duration older_than;
  absl::Duration idle_for;
};

SuggestedRule SuggestRule(const Family& family, const Inventory& inventory);

// Returns a configuration fragment with a rule for each family, unless the evidence speaks against
// all of the family's members. Each rule has `action: report`.
std::string SuggestRules(std::span<const Family> families, const Inventory& inventory);

// What a sweep can safely be given. It has names and no patterns, so that the sweep can take
// nothing but what the report has listed with high confidence.
struct SuggestedSweep {
  std::vector<TableName> tables;
  std::vector<std::string> schemas;
  bool has_materialized_views = false;
  bool signpost = true;     // No producer seems to create any of `tables` again.
  bool is_partial = false;  // There is more of high confidence than fits a command line.
};

SuggestedSweep SuggestSweep(const Garbage& garbage);

}  // namespace tablegc
