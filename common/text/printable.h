#pragma once

#include <string>
#include <string_view>

namespace tablegc::text {

// Makes text safe for a terminal or a log line, since anyone who can create a table chooses its
// name. Control characters, line separators, bidirectional controls and bytes that are not UTF-8
// become escapes such as \n, \x1b and \u202e. Everything else is unchanged, backslashes included,
// so applying the function twice does no harm.
std::string Printable(std::string_view text);

}  // namespace tablegc::text
