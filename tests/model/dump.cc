#include "tests/model/dump.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "tests/model/violation.h"
#include "tests/support/postgres_server.h"

namespace tablegc::testing::model {
namespace {

// pg_dump prints SET lines before whichever table comes first, and gives \restrict a random key.
// Such lines would make the dumps of the same objects differ.
bool BelongsToNoObject(const std::string& line) {
  return line.empty() || line == "--" || line.starts_with("SET ") ||
         line.starts_with("\\restrict") || line.starts_with("\\unrestrict");
}

std::string OnlyIn(const Dump& dump, const Dump& other, const std::vector<std::string>& ignored) {
  std::string found;
  for (const std::string& entry : dump) {
    const std::string heading = entry.substr(0, entry.find('\n'));
    const auto names_it = [&](const std::string& tag) { return absl::StrContains(heading, tag); };
    if (!other.contains(entry) && std::ranges::none_of(ignored, names_it)) found += entry;
  }
  return found;
}

}  // namespace

Dump TakeDump(const std::string& conninfo) {
  const std::vector<std::string> lines = absl::StrSplit(
      MustExecute({{PostgresProgram("pg_dump"), "-N", "tablegc*", "-N", "trap", "-d", conninfo}}),
      '\n');
  std::vector<std::string> entries(1);
  for (const std::string& line : lines) {
    if (BelongsToNoObject(line)) continue;
    if (line.starts_with("-- ")) entries.emplace_back();
    entries.back() += line + "\n";
  }
  return {entries.begin(), entries.end()};
}

void CompareDumps(const Dump& before, const Dump& after, const std::vector<std::string>& ignored) {
  const std::string lost = OnlyIn(before, after, ignored);
  const std::string gained = OnlyIn(after, before, ignored);
  if (lost.empty() && gained.empty()) return;
  throw Violation("pg_dump differs:\nBefore:\n{}After:\n{}", lost, gained);
}

}  // namespace tablegc::testing::model
