// Text files, as editors and shells of any system save them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tablegc::text {

// Returns the bytes of a file, or of standard input if `path` is "-". Errors do not name the file;
// InFile() adds the name.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Decodes `content` as its byte-order mark says. Content in UTF-8 is returned without validation,
// so that a later error can show the line that has a bad byte.
absl::StatusOr<std::string> ToUtf8(std::string_view content);

// Joins each letter with its accents, which some programs save as separate characters.
std::string Composed(const std::string& utf8);

// Decodes `content` with ToUtf8(), and splits the text at LF, CRLF or CR.
absl::StatusOr<std::vector<std::string>> SplitIntoLines(std::string_view content);

// Returns `error` with the file's name in front of the message.
absl::Status InFile(const std::string& path, const absl::Status& error);

}  // namespace tablegc::text
