// What the ledger and a cron job's mail say about a run.

#include "tests/server/people.h"

namespace tablegc::testing {
namespace {

class RecordTest : public PeopleTest {
 protected:
  RecordTest() { app_.Repeat(1, 2, "CREATE TABLE scratch.tmp_# ()"); }
};

TEST_F(RecordTest, HistoryKeepsTheOwnerAndTakesTheUsualFilters) {
  admin_(
      "CREATE ROLE other; GRANT other TO gc; CREATE SCHEMA job_1 AUTHORIZATION other CREATE TABLE "
      "old_1 ()");
  const Service& service = Serve(
      "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: quarantine},"
      " {name: old, tables: 'old_*', older_than: 0s, action: drop}]");
  Collect();
  service.Ask({"release", "scratch.tmp_1"});
  Collect();
  const auto tables = [&](Arguments filters) {
    filters.insert(filters.begin(), "history");
    return service.Ask(filters).Each("entries", "table");
  };

  EXPECT_THAT(tables({"--role", "other"}), ElementsAre("job_1.old_1"));
  EXPECT_THAT(tables({"--schema", "job_*"}), ElementsAre("job_1.old_1"));
  EXPECT_THAT(tables({"--match", "*_2"}), ElementsAre("scratch.tmp_2"));
  EXPECT_THAT(tables({"--match", "tmp%"}), IsEmpty());
  EXPECT_THAT(tables({"--rule", "tmp", "--run", "2"}), ElementsAre("scratch.tmp_1"));
  EXPECT_THAT(service.Ask({"history", "scratch.tmp_1"}).Each("entries", "owner_role"),
              ElementsAre("app", "app", "app"));
}

TEST_F(RecordTest, ASweepsNoteAndListAreOnRecord) {
  const TempDir files;
  const std::string list = files.Write("list.txt", "scratch.tmp_1\n");
  ASSERT_EQ(Daemonless("sweep", {"--from", list, "--note", "ticket 7", "--yes"}).status, 0);
  EXPECT_THAT(Unwrapped(Daemonless("history", {}).out),
              AllOf(HasSubstr("ticket 7"), HasSubstr("the 1 name listed in " + list)));
}

TEST_F(RecordTest, AQuietJobPrintsOnlyIfItHadSomethingToDo) {
  const Arguments sweep = {"--table", "scratch.tmp_1", "--quarantine", "1d", "--yes", "--quiet"};
  EXPECT_THAT(Daemonless("sweep", sweep).out, HasSubstr("restore --run 1"));
  const Ended again = Daemonless("sweep", sweep);
  EXPECT_EQ(again.out + again.err, "");
  EXPECT_EQ(again.status, 0);

  const Service& service = Serve(kDropTmp + "limits: {retry_for: 100ms}");
  Sql reader = Holding("LOCK scratch.tmp_2");
  const Ended hindered = service.Cli({"run", "--yes", "--quiet"});
  EXPECT_EQ(hindered.status, 3);
  EXPECT_THAT(hindered.out, HasSubstr("scratch.tmp_2"));
  reader("COMMIT");
  Collect();
  const Ended idle = service.Cli({"run", "--yes", "--quiet"});
  EXPECT_EQ(idle.out + idle.err, "");
}

TEST_F(RecordTest, TheHistoryShowsAUnitUnderItsRootsOwnerAndFindsItByAnyOwner) {
  admin_(
      "CREATE ROLE viewer; GRANT viewer TO gc; CREATE TABLE scratch.root_1 (); ALTER TABLE "
      "scratch.root_1 OWNER TO app;"
      "CREATE VIEW scratch.on_root AS TABLE scratch.root_1; ALTER VIEW scratch.on_root OWNER TO "
      "viewer");
  const Service& service = Serve(
      "rules: [{name: r, tables: 'root_*', older_than: 0s, take_along: views, action: drop}]");
  Collect();
  for (const char* role : {"app", "viewer"})
    EXPECT_THAT(service.Ask({"history", "--role", role}).Each("entries", "owner_role"),
                ElementsAre("app"));
}

}  // namespace
}  // namespace tablegc::testing
