// What looks like garbage, for `tablegc suggest` and `tablegc report`.
#pragma once

#include <string>

#include "client/cli/invocation.h"

namespace tablegc::v1 {
class SuggestRulesResponse;
}  // namespace tablegc::v1

namespace tablegc::cli {

// `sweep` is the text of a `tablegc sweep` command, with the options that reach the database.
Lines GarbageView(const v1::SuggestRulesResponse& garbage, const std::string& sweep);

// Returns a header, and a line for each member. Cells are escaped so that a spreadsheet cannot take
// them for formulas.
Lines GarbageAsCsv(const v1::SuggestRulesResponse& garbage);

Result Suggest(const Invocation& invocation);

}  // namespace tablegc::cli
