// A rule as command-line options. They are read by the parser of the configuration file, so a sweep
// can say all that a rule can, with the same meaning.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/policy/policy.h"

namespace tablegc::config {

struct RuleOption {
  enum class Form : uint8_t {
    kFlag,
    kValue,
    kList,
    kWords,  // A list that may also be divided by commas.
  };

  const char* name;
  const char* key;  // The key of a rule that it sets.
  Form form;
  const char* type;  // What --help calls its value.
  const char* help;
};

// There is an option for each key of a rule, except for `name`, `databases`, `schemas`, `action`
// and `keep_for`, which the command sets itself.
std::span<const RuleOption> RuleOptions();

// The options that the user gave, by rule key. An entry that is false or empty counts as not given.
struct GivenRuleOptions {
  std::map<std::string, bool> flags;
  std::map<std::string, std::string> values;
  std::map<std::string, std::vector<std::string>> lists;
};

// An error names the option.
absl::StatusOr<Rule> ReadRuleOptions(const GivenRuleOptions& given);

}  // namespace tablegc::config
