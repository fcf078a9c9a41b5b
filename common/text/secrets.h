// Reads files that hold secrets. An error never quotes the content. It names the file only if the
// file exists, since someone may have given the secret itself in place of a path.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tablegc::text {

// The file must have one token on each line that is not blank, and at least one token.
absl::StatusOr<std::vector<std::string>> ReadTokens(const std::string& path);

// Returns the token without the white space around it. A token must have from 16 to 4,096 printable
// ASCII characters.
absl::StatusOr<std::string> ParseToken(std::string_view text);

// The file must have exactly one line that is not empty. Returns that line, spaces included.
absl::StatusOr<std::string> ReadPassword(const std::string& path);

}  // namespace tablegc::text
