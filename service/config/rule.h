#pragma once

#include <vector>

#include "service/config/mapping.h"
#include "service/core/policy/policy.h"

namespace tablegc::config {

Keys RuleKeys(Rule& rule);

// Checks a value of `archive_to`, and makes a relative path absolute. Such a path starts at
// `folder`, which is empty or ends with a slash.
absl::StatusOr<std::string> ParseDestination(const std::string& text, const std::string& folder);

// Null is no rules.
absl::StatusOr<std::vector<Rule>> ReadRules(const Value& value);

}  // namespace tablegc::config
