// References in pg_partman and pg_cron. Only Debian's server has these extensions.
#include "tests/server/ways_in.h"

namespace tablegc::testing {
namespace {

using ExtensionReferencesTest = WaysInTest;

TEST_F(ExtensionReferencesTest, TheParentOfASetOfPgPartmanIsBlockedWhileItsConfigurationNamesIt) {
  admin_("CREATE SCHEMA partman; CREATE EXTENSION pg_partman SCHEMA partman");
  Make(
      "CREATE TABLE scratch.tmp_set (at date NOT NULL) PARTITION BY RANGE (at);"
      "CREATE TABLE scratch.tmp_plain (id int) PARTITION BY LIST (id); CREATE TABLE "
      "scratch.tmp_plain_1 PARTITION OF scratch.tmp_plain DEFAULT");
  admin_("SELECT partman.create_parent('scratch.tmp_set', 'at', 'native', 'daily')");
  Configure(TmpRule("action: quarantine, take_along: partitions"));
  RunOnce();
  EXPECT_THAT(Quarantined(), IsEmpty());
  EXPECT_THAT(Told("scratch.tmp_plain"), HasSubstr("GRANT SELECT ON partman.part_config"));

  server_.RunRoleSql("app");
  RunOnce();
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_plain", "tmp_plain_1"));
  EXPECT_THAT(Told("scratch.tmp_set"), HasSubstr("part_config names it"));
  admin_("SELECT partman.run_maintenance()");
}

TEST_F(ExtensionReferencesTest, TheReportLeavesASetWithARetentionToPgPartman) {
  admin_("CREATE SCHEMA partman; CREATE EXTENSION pg_partman SCHEMA partman");
  server_.RunRoleSql("app");
  Make("CREATE TABLE scratch.events (at date NOT NULL) PARTITION BY RANGE (at)");
  admin_(
      "SELECT partman.create_parent('scratch.events', 'at', 'native', 'yearly'); UPDATE "
      "partman.part_config SET retention = '7 years'");
  EXPECT_THAT(
      Unwrapped(WithoutConfiguration({"suggest"}).out),
      AllOf(HasSubstr("old partitions low confidence"),
            HasSubstr("pg_partman already keeps the partitions of scratch.events for 7 years"),
            Not(HasSubstr("rules:"))));
}

TEST_F(ExtensionReferencesTest, ATableThatAVisibleJobOfPgCronNamesIsBlocked) {
  admin_("ALTER SYSTEM SET shared_preload_libraries = pg_cron");
  for (const char* next : {"ALTER SYSTEM SET cron.database_name = app",
                           "CREATE EXTENSION pg_cron; GRANT USAGE ON SCHEMA cron TO gc"}) {
    server_.Stop();
    server_.Start();
    (admin_ = server_.Connect("postgres"))(next);
  }
  MakeTables({"scratch.tmp_1", "scratch.tmp_2"});
  server_.Connect("gc")("SELECT cron.schedule('0 0 30 2 *', 'DELETE FROM scratch.tmp_1')");
  Configure(kDropTmp);
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
  EXPECT_THAT(Told("scratch.tmp_1"), HasSubstr("job 1 of pg_cron"));
}

}  // namespace
}  // namespace tablegc::testing
