#include "service/postgres/archive/clients.h"

#include <glob.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <span>

#include "absl/strings/str_split.h"
#include "common/status.h"
#include "fmt/ranges.h"
#include "re2/re2.h"
#include "service/postgres/archive/program.h"

namespace tablegc::postgres {
namespace {

// From this version on, every dump sets transaction_timeout, which older servers refuse.
constexpr int kFirstToSetTransactionTimeout = 17;

bool CanBeRestored(int client_major, int server_major) {
  return client_major >= server_major && (client_major < kFirstToSetTransactionTimeout ||
                                          server_major >= kFirstToSetTransactionTimeout);
}

}  // namespace

std::vector<std::string> ClientFolders() {
  const char* const path = std::getenv("PATH");
  std::vector<std::string> folders = absl::StrSplit(path ? path : "", ':', absl::SkipEmpty());
  for (const char* pattern : {"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin"}) {
    glob_t found{};
    if (glob(pattern, 0, nullptr, &found) == 0) {
      for (const char* folder : std::span(found.gl_pathv, found.gl_pathc))
        folders.emplace_back(folder);
    }
    globfree(&found);
  }
  return folders;
}

std::vector<std::string> FindPrograms(const std::string& name,
                                      const std::vector<std::string>& folders) {
  std::vector<std::string> paths;
  for (const std::string& folder : folders) {
    if (std::string path = fmt::format("{}/{}", folder, name); access(path.c_str(), X_OK) == 0)
      paths.push_back(std::move(path));
  }
  return paths;
}

absl::StatusOr<std::string> ChoosePgDump(int server_major, const std::vector<std::string>& folders,
                                         Heartbeat heartbeat) {
  std::map<int, std::string> by_version;
  for (const std::string& path : FindPrograms("pg_dump", folders)) {
    ASSIGN_OR_RETURN(const std::string words, Capture({{path, "--version"}}, heartbeat));
    // A wrapper script may not print a version. It is then assumed to fit the server, and the proof
    // of its dumps shows whether it does.
    int major = server_major;
    RE2::PartialMatch(words, R"(\(PostgreSQL\) (\d\d))", &major);
    if (major == server_major) return path;
    by_version.try_emplace(major, path);
  }
  std::vector<int> versions;
  for (const auto& [major, path] : by_version) {
    if (CanBeRestored(major, server_major)) return path;
    versions.push_back(major);
  }
  if (versions.empty()) return Refused("pg_dump is not installed, or not in tablegcd's PATH");
  return Refused(
      "pg_dump is of version {0}, which cannot write a dump that a server of version {1} restores. "
      "Install pg_dump {1}, and put it in tablegcd's PATH",
      fmt::join(versions, " or "), server_major);
}

}  // namespace tablegc::postgres
