#pragma once

#include <string>
#include <string_view>

#include "service/postgres/values.h"

// A string of several statements cannot have parameters, and neither can a DO block. These
// functions put values into such SQL. They rely on standard_conforming_strings.
namespace tablegc::postgres {

std::string Literal(std::string_view text);

// Replaces $1, $2 and so on with literals. If there are parameters, `sql` must be tablegc's own
// text, with no block comment, dollar quote or escaped quote.
std::string WithLiterals(std::string_view sql, const Params& params);

// Returns the statement that runs this PL/pgSQL.
inline std::string DoBlock(std::string_view code) { return "DO " + Literal(code); }

}  // namespace tablegc::postgres
