// Lists of table names, as people and psql write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tablegc::text {

// Reads one table a line, written as in SQL, or as a schema column and a name column (psql's
// output or CSV) that spell them as stored. Skips a byte-order mark (UTF-8 or UTF-16), blank lines,
// # comments, a header with a title above it, and psql's padding, rules and footer. It also reads
// what `tablegc list` prints.
//
// Returns the names in SQL form and in order. The list may be empty, which never means "all
// tables". Returns InvalidArgument, naming the line, if a line is ambiguous about the table that it
// names.
absl::StatusOr<std::vector<std::string>> ParseNameList(std::string_view content);

// Whether ParseNameList() takes this text for the heading of the column of names.
bool IsNameHeading(std::string_view text);

// ParseNameList on a file, or on standard input if `path` is "-". Errors name the file.
absl::StatusOr<std::vector<std::string>> ReadNameList(const std::string& path);

}  // namespace tablegc::text
