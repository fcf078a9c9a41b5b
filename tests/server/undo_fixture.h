#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/server/ways_in.h"

namespace tablegc::testing {

// Archives tables named tmp_*, with their views, and schemas named job_*. There is no daemon, so
// each run ends with a round of archiving.
class UndoTest : public WaysInTest {
 protected:
  UndoTest() { Configure(Rules()); }

  std::string Rules(const std::string& more = "") const {
    return fmt::format(
        "rules: [{{name: jobs, whole_schemas: 'job_*', {0}}},"
        " {{name: tmp, tables: 'tmp_*', kinds: [table, view], take_along: [views], {0}}}]\n",
        fmt::format("older_than: 0s, action: drop, archive_to: '{}', {}", files_ / "archives",
                    more));
  }

  // Returns the number of relations and whole schemas in quarantine.
  int64_t Waiting() {
    return admin_.Int("SELECT count(*) FROM tablegc.present_marks WHERE kind = 'quarantine'");
  }

  // Runs until all that is due has been archived and dropped.
  void ArchiveAndDrop() {
    RunOnce();
    ASSERT_GT(Waiting(), 0);
    for (int run = 0; run < 3 && Waiting() > 0; ++run) RunOnce();
    ASSERT_EQ(Waiting(), 0) << Try({"list"}).out << Try({"doctor"}).out;
  }

  // Runs twice, and returns why the table is still in quarantine after that.
  std::string WhyItStays(const std::string& table) {
    RunOnce();
    RunOnce();
    EXPECT_EQ(Told(table, "reason"), "REASON_NOT_ARCHIVED");
    return Told(table);
  }

  // Runs `restore`, and returns all that the command printed, without line breaks.
  std::string Restore(Arguments arguments, int status = 0) const {
    arguments.insert(arguments.begin(), "restore");
    const Ended ended = Try(arguments);
    EXPECT_EQ(ended.status, status) << ended.out << ended.err;
    return Unwrapped(ended.out + ended.err);
  }

  // Archives and drops what is due, makes these restores, and expects the database to be as before.
  void ExpectRoundTrip(const std::vector<Arguments>& restores) {
    const std::string before = Dump();
    ASSERT_NO_FATAL_FAILURE(ArchiveAndDrop());
    for (const Arguments& arguments : restores) Restore(arguments);
    EXPECT_EQ(Dump(), before);
    EXPECT_EQ(Waiting(), 0);
  }

  std::vector<std::string> Archives() const {
    std::vector<std::string> paths;
    if (!std::filesystem::exists(files_ / "archives")) return paths;
    for (const auto& entry : std::filesystem::directory_iterator(files_ / "archives"))
      paths.push_back(entry.path());
    std::ranges::sort(paths);
    return paths;
  }

  std::string InQuarantine(const std::string& table) const { return Told(table, "name"); }

  // As Make(), for each number from 1 to `count` in the place of #.
  void MakeEach(int count, const std::string& sql) {
    admin_("SET ROLE app");
    admin_.Repeat(1, count, sql);
    admin_("RESET ROLE");
  }
};

}  // namespace tablegc::testing
