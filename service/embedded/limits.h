#pragma once

#include <string>
#include <vector>

#include "fmt/format.h"
#include "service/core/policy/rule.h"

namespace tablegc::embedded {

// Returns a sentence for each part of the rule that works differently in test mode than on a
// server.
inline std::vector<std::string> LimitsFor(const Rule& rule) {
  std::vector<std::string> limits;
  if (!rule.unless_in.empty() || !rule.only_in.empty() || !rule.on_collect.empty()) {
    limits.push_back(
        fmt::format("Test mode runs no SQL, so {}, which has unless_in, only_in or on_collect, "
                    "collects no table.",
                    rule.title()));
  }
  if (!rule.archive_to.empty()) {
    limits.push_back(
        fmt::format("Test mode writes no archives, so the tables of {} stay in quarantine unless "
                    "their archive is waived.",
                    rule.title()));
  }
  if (rule.signpost)
    limits.push_back(fmt::format("Test mode puts up no signposts for {}.", rule.title()));
  if (!rule.bound_column.empty() || rule.bound_format) {
    limits.push_back(
        fmt::format("Test mode has no CHECK constraints and no ranges of numbers, so {} can date "
                    "only partitions by a range of dates.",
                    rule.title()));
  }
  return limits;
}

}  // namespace tablegc::embedded
