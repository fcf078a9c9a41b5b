#pragma once

#include "absl/status/status.h"
#include "service/core/database/database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

enum class Thoroughness : uint8_t {
  kOnlyUnlessIn,  // Asks only `unless_in`. The previous answers of `only_in` remain in force.
  kQueries,
  kAlsoStatements,  // Also rehearses `on_collect`, and puts the rule in doubt if that fails.
};

// Asks each rule's `unless_in` and `only_in` about the live tables that the rule decides, asks
// for vetoes (see vetoes.h), and judges anew. If a rule's answer is in doubt, the rule keeps
// all of its tables.
absl::Status ConsultRegistries(Transaction& transaction, Survey& survey, Thoroughness thoroughness);

}  // namespace tablegc
