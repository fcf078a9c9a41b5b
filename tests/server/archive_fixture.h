#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/server/schema_fixture.h"

namespace tablegc::testing {

// The service's PATH begins with a folder in which a test can put substitutes for programs such as
// pg_dump. The server's own programs come next.
class ArchiveTest : public SchemaTest {
 protected:
  static std::string ServersPrograms() {
    return std::filesystem::path(PostgresProgram("pg_dump")).parent_path();
  }

  std::string ArchiveRule(const std::string& more = "") const {
    return TmpRule(fmt::format("action: drop, archive_to: '{}', {}", destination_, more));
  }

  Service& ServeArchiving(const std::string& rules, Service::Arguments variables = {},
                          const std::string& survey_interval = "1s") {
    variables.insert(variables.begin(),
                     {"env", fmt::format("PATH={}:{}:{}", programs_.path(), ServersPrograms(),
                                         std::getenv("PATH"))});
    return Serve(rules + "survey_interval: " + survey_interval + "\n", variables);
  }

  void StandIn(const std::string& program, const std::string& script) {
    std::filesystem::permissions(programs_.Write(program, "#!/bin/bash\n" + script),
                                 std::filesystem::perms::owner_all);
  }

  // Runs until the ledger has this many drops.
  bool CollectUntilDropped(int64_t count) {
    return Eventually(
        [&] {
          service_->Cli({"run", "--yes"});
          return Ledger() >= count;
        },
        absl::Seconds(30));
  }

  bool ArchiveFailsWith(const std::string& table, const std::string& words) {
    return Eventually(
        [&] {
          return Why(table).find(words) != std::string::npos &&
                 service_->Metric("tablegc_archive_failing") == 1;
        },
        absl::Seconds(30));
  }

  std::vector<std::string> Files() const {
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(shelf_.path())) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
    return files;
  }

  TempDir programs_;
  TempDir shelf_;
  std::string destination_ = shelf_ / "archives";
};

}  // namespace tablegc::testing
