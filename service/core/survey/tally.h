#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "service/core/survey/survey.h"

namespace tablegc {

// How many of a survey's managed tables are in each state, and why.
struct Tally {
  struct Count {
    int64_t tables = 0;
    int64_t bytes = 0;
    int64_t trees = 0;  // How many of the tables are roots of partition or inheritance trees.
  };

  Tally() = default;
  explicit Tally(const Survey& survey);

  Count Of(State state) const;
  KindCounts OthersIn(State state) const;
  int64_t managed() const;

  absl::Time at;
  absl::Duration oldest_overdue;
  int64_t rules_in_doubt = 0;
  // Leased tables with less than a quarter of their ttl left, or in their grace period.
  int64_t leases_ending = 0;
  // The size of everything in quarantine, even if it is held, flagged or due.
  int64_t quarantine_bytes = 0;
  bool has_quarantine = false;
  std::map<std::string, int64_t> budgeted_bytes;  // By rule.
  // Counts the tables of each rule. Tables without a rule are under the empty name.
  std::map<std::string, std::map<State, Count>, std::less<>> by_rule;
  // Counts only tables. `others` counts the other kinds of object.
  std::map<std::pair<State, Reason>, Count> counts;
  std::map<std::tuple<Kind, State, Reason>, Count> others;
};

}  // namespace tablegc
