// Tests that a protection set through one way in, such as a configuration, a sweep or SQL, is
// respected by all the other ways.
#include <filesystem>

#include "tests/server/upgrade.h"
#include "tests/server/ways_in.h"

namespace tablegc::testing {
namespace {

class ProtectionsTest : public WaysInTest {
 protected:
  // A rule whose archives fail, since a file stands where their folder should be.
  std::string FailingArchives() {
    files_.Write("in_the_way", "");
    return ArchivingRule("in_the_way/archives");
  }

  void QuarantineAndFlag() {
    MakeTables({"scratch.tmp_1"});
    MakeSchema("job_1");
    Configure(
        "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: quarantine, keep_for: 1ms},"
        " {name: jobs, whole_schemas: 'job_*', older_than: 0s, action: quarantine, keep_for: "
        "1ms}]");
    RunOnce();
    for (const char* table : {"scratch.tmp_1", "job_1.t_2"}) {
      WriteTo(Told(table, "name"));
      ASSERT_EQ(Told(table, "state"), "TABLE_STATE_FLAGGED");
    }
  }

  void ExpectStillFlagged(Sql& admin) {
    for (int run = 0; run < 2; ++run) RunOnce();
    for (const char* table : {"scratch.tmp_1", "job_1.t_2"}) {
      ASSERT_EQ(Told(table, "state"), "TABLE_STATE_FLAGGED");
      EXPECT_EQ(admin.Int("SELECT count(*) FROM " + Told(table, "name")), 2);
    }
  }
};

TEST_F(ProtectionsTest, ASweepRespectsTheExclusionsAndTheArchivesOfAConfiguration) {
  Configure("exclude: ['*_keep']\n" + ArchivingRule());
  RunOnce();
  MakeTables({"scratch.tmp_keep", "scratch.tmp_1", "scratch.other"});

  for (int sweep = 0; sweep < 2; ++sweep) Sweep({"--schema", "scratch", "--match", "*"});
  EXPECT_THAT(Tables(), ElementsAre("tmp_keep"));
  ASSERT_THAT(Quarantined(), ElementsAre("tmp_1"));
  EXPECT_THAT(Unwrapped(WithoutConfiguration({"why", "scratch.tmp_keep"}).out),
              HasSubstr(files_ / "main.yaml"));

  for (int run = 0; run < 2; ++run) RunOnce();
  EXPECT_THAT(Quarantined(), IsEmpty());
  Do({"restore", "scratch.tmp_1"});
  EXPECT_EQ(app_.Int("SELECT count(*) FROM scratch.tmp_1"), 1);
}

TEST_F(ProtectionsTest, ASweepOfAWholeSchemaOrOfOnePartitionRespectsThemToo) {
  Configure(fmt::format(
      "rules: [{{name: tmp, tables: 'tmp_*', older_than: 1d, take_along: partitions, action: drop, "
      "archive_to: '{}'}},"
      " {{name: jobs, whole_schemas: 'job_*', exclude: [t_2], older_than: 1d, action: drop}}]",
      files_ / "archives"));
  RunOnce();
  MakeSchema("job_1");
  MakeSchema("job_2", 1);
  MakeTables({"job_2.tmp_1"});
  Make(
      "CREATE TABLE scratch.tmp_p (id int) PARTITION BY LIST (id); CREATE TABLE scratch.piece "
      "PARTITION OF scratch.tmp_p FOR VALUES IN (1)");

  Sweep({"--whole-schema", "job_*"});
  Sweep({"--schema", "scratch", "--match", "piece"});
  EXPECT_THAT(Schemas(), ElementsAre("job_1"));
  EXPECT_THAT(Quarantined(), ElementsAre("piece", "t_1", "tmp_1"));
  EXPECT_EQ(Ledger(), 0);
}

TEST_F(ProtectionsTest, AnExclusionKeepsWhatASweepHasQuarantinedAlready) {
  MakeTables({"scratch.tmp_1", "scratch.tmp_2"});
  Sweep({"--schema", "scratch", "--match", "tmp_*", "--quarantine", "1ms"});
  Configure("exclude: [tmp_1]");
  Do({"pause"});
  Do({"resume"});

  Sweep({"--schema", "scratch", "--match", "other_*", "--quarantine", "1ms"});
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_1"));
}

TEST_F(ProtectionsTest, OnlyACommandOnRecordWaivesAnArchive) {
  MakeTables({"scratch.tmp_1", "scratch.tmp_2"});
  Configure(FailingArchives());
  RunOnce();
  Configure(TmpRule("action: report"));
  RunOnce();
  Do({"release", Told("scratch.tmp_2", "name")});
  RunOnce();
  ASSERT_THAT(Quarantined(), ElementsAre("tmp_1", "tmp_2"));
  EXPECT_THAT(Try({"why", "scratch.tmp_1"}).out, HasSubstr("waive-archive"));

  Do({"waive-archive", "scratch.tmp_1", "--note", "the disk is gone"});
  RunOnce();
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_2"));
  EXPECT_EQ(admin_.Text("SELECT note FROM tablegc.ledger WHERE event = 'archive_waived'"),
            "the disk is gone");
  Do({"waive-archive", "--match", "tmp_*", "--yes"});
  RunOnce();
  EXPECT_THAT(Quarantined(), IsEmpty());
}

TEST_F(ProtectionsTest, StricterTermsOfALaterRuleOutlastThatRuleButATrialLeavesNone) {
  MakeTables({"scratch.tmp_1"});
  Configure(kQuarantineBriefly);
  RunOnce();
  Configure(TmpRule("action: quarantine, keep_for: 9d"));
  Do({"plan"});
  Configure(TmpRule("action: quarantine, keep_for: 7d"));
  RunOnce();
  Configure(kQuarantineBriefly);
  RunOnce();
  ASSERT_THAT(Quarantined(), ElementsAre("tmp_1"));
  EXPECT_EQ(Told("scratch.tmp_1", "quarantine.keep_for"), "604800s");
}

TEST_F(ProtectionsTest, EachConfigurationEndsOnlyItsOwnQuarantinesAndArchives) {
  Make("CREATE SCHEMA job_1");
  MakeTables({"scratch.tmp_1", "job_1.tmp_2"});
  Configure(ArchivingRule(), "main", "scratch");
  Configure(kQuarantineBriefly, "second", "job_1");
  RunOnce();
  for (int run = 0; run < 2; ++run) RunOnce("second");
  ASSERT_THAT(Quarantined(), ElementsAre("tmp_1"));

  RunOnce();
  Configure(TmpRule(fmt::format("action: drop, archive_to: '{}', keep_archives_for: 1s",
                                files_ / "others")),
            "second", "job_1");
  EXPECT_TRUE(Eventually(
      [&] {
        RunOnce("second");
        return admin_.Int(
                   "SELECT count(*) FROM tablegc.archives WHERE unneeded_since < now() - interval "
                   "'2s'") > 0;
      },
      absl::Seconds(20)));
  RunOnce("second");
  Do({"restore", "scratch.tmp_1"});
  EXPECT_EQ(app_.Int("SELECT count(*) FROM scratch.tmp_1"), 1);
}

TEST_F(ProtectionsTest, ALongTermHoldsAgainstARuleOfTheSameNameAndForADetachedPartition) {
  MakeTables({"scratch.old_1"});
  Make(
      "CREATE TABLE scratch.old_p (id int) PARTITION BY LIST (id); CREATE TABLE scratch.piece "
      "PARTITION OF scratch.old_p FOR VALUES IN (1)");
  Configure(
      "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: drop},"
      " {name: old, tables: 'old_*', take_along: partitions, older_than: 1d, action: quarantine, "
      "keep_for: 7d}]");
  Do({"migrate"});
  Configure(
      "rules: [{name: tmp, tables: [old_1, piece], older_than: 0s, action: quarantine, keep_for: "
      "1ms}]",
      "second");
  for (int run = 0; run < 2; ++run) RunOnce("second");
  EXPECT_THAT(Quarantined(), ElementsAre("old_1", "piece"));
}

TEST_F(ProtectionsTest, AHoldOnASchemaKeepsItsQuarantinedTablesThroughARename) {
  Make("CREATE SCHEMA job_1");
  MakeTables({"job_1.tmp_1"});
  Configure(kQuarantineBriefly);
  RunOnce();
  app_("SELECT tablegc.hold_schema('job_1'); ALTER SCHEMA job_1 RENAME TO job_2");
  for (int run = 0; run < 2; ++run) RunOnce();
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_1"));
}

TEST_F(ProtectionsTest, TheStrictestBoundsOnLeasesHoldInSqlAndByEveryCommand) {
  MakeTables({"scratch.t"});
  Configure("min_lease: 1h");
  Configure("max_lease: 1d", "second");
  RunOnce();
  RunOnce("second");

  for (const char* ttl : {"1m", "2d"}) {
    EXPECT_THAT(app_.Try(fmt::format("SELECT tablegc.lease('scratch.t', '{}')", ttl)).ToString(),
                HasSubstr("is too"));
    EXPECT_THAT(Try({"register", "scratch.t", "--ttl", ttl}, "second").err, HasSubstr("is too"));
    EXPECT_THAT(WithoutConfiguration({"register", "scratch.t", "--ttl", ttl}).err,
                HasSubstr("is too"));
  }
  Do({"register", "scratch.t", "--ttl", "2h", "--owner", "job"});
  EXPECT_THAT(Try({"renew", "--owner", "job", "--ttl", "2d"}).err, HasSubstr("second.yaml"));
}

TEST_F(ProtectionsTest, DoctorListsAConfigurationUntilItIsForgotten) {
  MakeTables({"scratch.tmp_it_s", "scratch.\"tmp_it's; \"\"odd\"\", {a}\\\""});
  Configure("configuration_name: old\nexclude: ['tmp_it''s; \"odd\", {a}\\', tmp_it_s]", "old");
  Configure(kDropTmp);
  RunOnce("old");
  RunOnce();
  EXPECT_THAT(Tables(), SizeIs(2));
  EXPECT_THAT(Do({"doctor"}).Each("databases.0.findings", "message"),
              Contains(AllOf(HasSubstr("configuration old"), HasSubstr("tmp_it_s"))));

  EXPECT_THAT(Try({"forget-configuration", "old"}, "old").err, HasSubstr("stored again"));
  EXPECT_EQ(Try({"forget-configuration", "odl"}).status, 1);
  Do({"forget-configuration", "old"});
  EXPECT_EQ(Ledger("configuration_forgotten"), 1);
  RunOnce();
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(ProtectionsTest, ACommandThatOnlyLooksStoresNothingAndSaysSo) {
  MakeTables({"scratch.tmp_1"});
  Configure("exclude: [tmp_1]");
  EXPECT_THAT(Do({"why", "scratch.tmp_1"}).Each("warnings", ""), Contains(HasSubstr("not stored")));
  EXPECT_THAT(Schemas("tablegc"), IsEmpty());
  Do({"migrate"});
  EXPECT_THAT(Do({"why", "scratch.tmp_1"}).Each("warnings", ""), IsEmpty());
  Sweep({"--schema", "scratch", "--match", "tmp_*"});
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
}

TEST_F(ProtectionsTest, AFlagOfAnyMemberStopsAReleaseByTheOldName) {
  MakeSchema("job_1");
  Make(
      "CREATE TABLE scratch.tmp_p (id int) PARTITION BY LIST (id); CREATE TABLE scratch.tmp_p_2 "
      "PARTITION OF scratch.tmp_p FOR VALUES IN (2)");
  Configure(
      "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: quarantine},"
      " {name: jobs, whole_schemas: 'job_*', older_than: 0s, action: quarantine}]");
  RunOnce();
  WriteTo(Told("job_1.t_2", "name"));
  WriteTo(Told("scratch.tmp_p_2", "name"));

  EXPECT_EQ(Try({"release", "--whole-schema", "job_1"}).status, 1);
  EXPECT_EQ(Try({"release", "scratch.tmp_p"}).status, 1);
  EXPECT_EQ(Try({"release", "--match", "*", "--yes"}).status, 1);
  RunOnce();
  ASSERT_THAT(Quarantined(), SizeIs(4));

  Do({"release", "--whole-schema", Do({"why", "--whole-schema", "job_1"}).Text("table.name")});
  Do({"release", Told("scratch.tmp_p", "name")});
  RunOnce();
  EXPECT_THAT(Quarantined(), IsEmpty());
}

TEST_F(ProtectionsTest, AFlagSurvivesADumpAndRestore) {
  QuarantineAndFlag();
  admin_("CREATE DATABASE copy OWNER app");
  MustExecute({{"bash", "-o", "pipefail", "-c",
                fmt::format("{} '{}' | {} -X -v ON_ERROR_STOP=1 '{}'", PostgresProgram("pg_dump"),
                            server_.Conninfo("postgres"), PostgresProgram("psql"),
                            server_.Conninfo("postgres", "copy"))}});
  std::string config = ReadFile(files_ / "main.yaml");
  files_.Write("main.yaml", config + "\ndatabases: [copy]");
  Sql copy = server_.Connect("postgres", "copy");
  ExpectStillFlagged(copy);
}

TEST_F(ProtectionsTest, AFlagSurvivesPgUpgrade) {
  QuarantineAndFlag();
  const std::unique_ptr<PostgresServer> upgraded = Upgraded(server_);
  const std::string config = ReadFile(files_ / "main.yaml");
  files_.Write("main.yaml", "postgres: " + upgraded->Conninfo() + config.substr(config.find('\n')));
  Sql admin = upgraded->Connect("postgres");
  ExpectStillFlagged(admin);
}

TEST_F(ProtectionsTest, AResetOfTheStatisticsHidesNeitherAFlagNorAWriteThatNobodyHasSeen) {
  QuarantineAndFlag();
  MakeTables({"scratch.tmp_2"});
  RunOnce();
  WriteTo(Told("scratch.tmp_2", "name"));
  admin_("SELECT pg_stat_reset()");
  ExpectStillFlagged(admin_);
  EXPECT_THAT(Quarantined(), Contains("tmp_2"));
}

TEST_F(ProtectionsTest, AnEmptiedSchemaIsJudgedLikeAnythingElse) {
  for (const char* schema : {"job_1", "job_excluded", "job_of_another", "job_with_quarantine"}) {
    Make(fmt::format("CREATE SCHEMA {}", schema));
    MakeTables({fmt::format("{}.tmp_1", schema)});
  }
  MakeTables({"job_with_quarantine.old"});
  Sweep({"--schema", "job_*", "--match", "old", "--quarantine", "1d"});
  Configure("exclude: [job_of_another]", "second");
  RunOnce("second");
  Configure("exclude: [job_excluded]\n" + TmpRule("action: drop, drop_empty_schemas: true"));
  RunOnce();
  EXPECT_EQ(Ledger(), 4);
  EXPECT_THAT(Schemas(), ElementsAre("job_excluded", "job_of_another", "job_with_quarantine"));
}

}  // namespace
}  // namespace tablegc::testing
