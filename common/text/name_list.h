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
// names. If the header has only one column, its text is stored in `lone_heading`.
absl::StatusOr<std::vector<std::string>> ParseNameList(std::string_view content,
                                                       std::string* lone_heading = nullptr);

// ParseNameList on a file, or on standard input if `path` is "-". Errors name the file.
absl::StatusOr<std::vector<std::string>> ReadNameList(const std::string& path);

}  // namespace tablegc::text
