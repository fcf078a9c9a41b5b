#include "common/text/secrets.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "common/text/file.h"
#include "fmt/format.h"

namespace tablegc::text {
namespace {

constexpr size_t kMaxSecretBytes = size_t{64} << 10;
constexpr size_t kMinTokenBytes = 16;
constexpr size_t kMaxTokenBytes = 4096;

absl::StatusOr<std::vector<std::string>> ReadLines(std::string_view kind, const std::string& path) {
  if (std::error_code error; !std::filesystem::exists(path, error)) {
    return absl::NotFoundError(fmt::format(
        "cannot find the {0} file{1}. Its path is not shown, in case it is the {0} itself", kind,
        error ? ": " + error.message() : ""));
  }
  const absl::StatusOr<std::string> content = ReadFile(path, kMaxSecretBytes);
  auto lines = content.ok() ? SplitIntoLines(*content) : content.status();
  return lines.ok() ? lines : InFile(path, lines.status());
}

absl::Status Invalid(const std::string& path, const std::string& problem) {
  return InFile(path, absl::InvalidArgumentError(problem));
}

}  // namespace

absl::StatusOr<std::string> ParseToken(std::string_view text) {
  std::string token(text);
  absl::StripAsciiWhitespace(&token);
  if (token.size() >= kMinTokenBytes && token.size() <= kMaxTokenBytes &&
      std::all_of(token.begin(), token.end(), absl::ascii_isgraph)) {
    return token;
  }
  return absl::InvalidArgumentError(
      fmt::format("a token has from {} to {} ASCII characters and no space. Make one with "
                  "`openssl rand -hex 32`",
                  kMinTokenBytes, kMaxTokenBytes));
}

absl::StatusOr<std::vector<std::string>> ReadTokens(const std::string& path) {
  const absl::StatusOr<std::vector<std::string>> lines = ReadLines("token", path);
  if (!lines.ok()) return lines.status();
  std::vector<std::string> tokens;
  for (int number = 0; const std::string& line : *lines) {
    ++number;
    if (absl::StripAsciiWhitespace(line).empty()) continue;
    const absl::StatusOr<std::string> token = ParseToken(line);
    if (!token.ok()) {
      return Invalid(path,
                     fmt::format("line {}: {}", number, std::string(token.status().message())));
    }
    tokens.push_back(*token);
  }
  if (tokens.empty()) return Invalid(path, "it holds no token");
  return tokens;
}

absl::StatusOr<std::string> ReadPassword(const std::string& path) {
  absl::StatusOr<std::vector<std::string>> lines = ReadLines("password", path);
  if (!lines.ok()) return lines.status();
  std::erase(*lines, "");
  if (lines->size() != 1 || lines->front().find('\0') != std::string::npos) {
    return Invalid(path, "it must hold the password alone, on one line");
  }
  return lines->front();
}

}  // namespace tablegc::text
