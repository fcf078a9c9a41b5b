#pragma once

#include "absl/status/status.h"
#include "service/core/database/database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

enum class Thoroughness : uint8_t {
  kOnlyUnlessIn,  // The last answers of `only_in` stand.
  kQueries,
  kAlsoStatements,  // An `on_collect` that cannot work is a doubt too.
};

// Asks each rule's `unless_in` and `only_in` about the live tables that it decides, and judges
// anew. A rule whose answer is in doubt keeps them all. It also asks for vetoes: see vetoes.h.
absl::Status ConsultRegistries(Transaction& transaction, Survey& survey, Thoroughness thoroughness);

}  // namespace tablegc
