#pragma once

#include <vector>

#include "service/config/mapping.h"
#include "service/core/policy/policy.h"

namespace tablegc::config {

Keys RuleKeys(Rule& rule);

absl::StatusOr<Rule> ReadRule(const Value& value);

// A null value means that there are no rules.
absl::StatusOr<std::vector<Rule>> ReadRules(const Value& value);

}  // namespace tablegc::config
