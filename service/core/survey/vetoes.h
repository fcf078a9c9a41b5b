#pragma once

#include "absl/status/status.h"
#include "service/core/database/database.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// `unless_in` protects more than the live tables of its own rule. It also protects a table in
// quarantine, a view that the rule would take along, and a table that another configuration or a
// sweep selects. This function asks the registries about such objects and sets Table::veto(), but
// does not judge anew. A veto lasts for as long as the survey does.
absl::Status AskForVetoes(Transaction& transaction, Survey& survey);

}  // namespace tablegc
