#pragma once

#include <string>
#include <vector>

#include "tests/server/schema_fixture.h"

namespace tablegc::testing {

// Several configuration files, sweeps and SQL, all on one database and with no daemon.
class WaysInTest : public SchemaTest {
 protected:
  using Arguments = std::vector<std::string>;

  // Writes or rewrites the file of the configuration with this name.
  void Configure(const std::string& rest, const std::string& name = "main",
                 const std::string& schemas = "scratch, 'job_*'") {
    files_.Write(name + ".yaml", fmt::format("postgres: {}\nmanaged_schemas: [{}]\n{}",
                                             server_.Conninfo(), schemas, rest));
  }

  Ended Try(Arguments arguments, const std::string& name = "main") const {
    arguments.insert(arguments.begin(), {"do", "--config", files_ / (name + ".yaml")});
    return Program(std::move(arguments));
  }

  // Like Try(), but returns the JSON output. The test fails unless the command exits with `status`.
  Json Do(Arguments arguments, int status = 0, const std::string& name = "main") const {
    arguments.emplace_back("--json");
    const Ended ended = Try(arguments, name);
    EXPECT_EQ(ended.status, status) << arguments.front() << ": " << ended.out << ended.err;
    return Json(ended.out);
  }

  // Performs one run. The test accepts both a complete run and one that leaves due tables behind.
  void RunOnce(const std::string& name = "main") const {
    const Ended ended = Try({"run", "--yes"}, name);
    EXPECT_THAT(ended.status, ::testing::AnyOf(0, 3)) << ended.out << ended.err;
  }

  Ended Sweep(Arguments arguments) const {
    arguments.insert(arguments.begin(),
                     {"sweep", "--postgres", server_.Conninfo(), "--older-than", "0s", "--yes"});
    return Program(std::move(arguments));
  }

  Ended WithoutConfiguration(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"do", "--postgres", server_.Conninfo()});
    return Program(std::move(arguments));
  }

  std::string Told(const std::string& table, const std::string& field = "explanation",
                   const std::string& name = "main") const {
    return Do({"why", table}, 0, name).Text("table." + field);
  }

  // Creates the tables, each with one row.
  void MakeTables(const Arguments& tables) {
    for (const std::string& table : tables)
      Make(fmt::format("CREATE TABLE {} AS SELECT 1 AS id", table));
  }

  std::vector<std::string> Quarantined() {
    return admin_.Column(
        "SELECT tablename FROM pg_tables WHERE schemaname ~ '^tablegc_quarantine' ORDER BY 1");
  }

  // Returns once the server has counted the write.
  void WriteTo(const std::string& table) {
    const std::string count =
        fmt::format("SELECT pg_stat_get_tuples_inserted('{}'::regclass)", table);
    const int64_t before = admin_.Int(count);
    server_.Connect("postgres")("INSERT INTO " + table + " VALUES (2)");
    ASSERT_TRUE(Eventually([&] { return admin_.Int(count) > before; }));
  }

  std::string ArchivingRule(const std::string& folder = "archives") const {
    return TmpRule(fmt::format("action: drop, archive_to: '{}'", files_ / folder));
  }

  TempDir files_;

 private:
  static Ended Program(Arguments arguments) {
    arguments.insert(
        arguments.begin(),
        {"env", fmt::format("PATH={}:{}", PostgresProgram(""), std::getenv("PATH")), Tablegcd()});
    return Execute({arguments});
  }
};

}  // namespace tablegc::testing
