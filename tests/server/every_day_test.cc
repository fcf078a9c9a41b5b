// Tests the output that an operator reads, and the commands that act on many tables at once.

#include "tests/server/people.h"

namespace tablegc::testing {
namespace {

using EveryDayTest = PeopleTest;

TEST_F(EveryDayTest, ARuleThatOnlyReportsShowsTrueSizesAndBlockers) {
  app_.Repeat(
      1, 600,
      "CREATE TABLE scratch.tmp_# " + kTypical + "; INSERT INTO scratch.tmp_# DEFAULT VALUES");
  app_("CREATE VIEW public.needs AS TABLE scratch.tmp_7");
  const Json plan = Serve("rules: [{name: tmp, tables: 'tmp_*'}]").Ask({"plan"});
  EXPECT_EQ(
      plan.Int("plans.0.counts.0.size_bytes"),
      admin_.Int(
          "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relname ~ '^tmp_\\d+$'"));
  EXPECT_THAT(plan.Each("plans.0.notes", ""), Contains(HasSubstr("view public.needs")));
  EXPECT_THAT(Why("scratch.tmp_7"), HasSubstr("view public.needs"));
}

TEST_F(EveryDayTest, EachFactComesOnceWithACountAndFitsAHundredColumns) {
  admin_("CREATE ROLE stranger; GRANT ALL ON SCHEMA scratch TO stranger");
  admin_.Repeat(
      1, 50,
      "CREATE TABLE scratch.tmp_theirs_# (); ALTER TABLE scratch.tmp_theirs_# OWNER TO stranger");
  app_.Repeat(1, 30, "CREATE TABLE scratch.tmp_# ()");
  const Service& service = Serve(kQuarantineTmp);
  for (const Arguments& command : {Arguments{"plan"}, {"run", "--yes"}}) {
    const std::string out = service.Cli(command).out;
    ExpectFits(out);
    EXPECT_EQ(Times(out, "may not drop it"), 1) << out;
    EXPECT_THAT(out, HasSubstr("50 stay"));
    EXPECT_EQ(Times(out, "scratch.tmp_1 "), 1) << out;
  }
  for (const std::string command :
       {"list", "runs", "history", "doctor", "status", "model", "upcoming", "suggest"}) {
    ExpectFits(service.Cli({command}).out);
  }
  ExpectFits(service.Cli({"why", "scratch.tmp_1"}).out);
}

TEST_F(EveryDayTest, HistorySaysWhoAndWhy) {
  app_("CREATE TABLE scratch.job (); CREATE TABLE scratch.tmp_1 ()");
  const Service& service = Serve();
  app_("SELECT tablegc.lease('scratch.job', '1 hour'), tablegc.hold('scratch.job', 'audit')");
  service.Ask({"unhold", "scratch.job"});
  service.Ask({"release", "scratch.job"});
  service.Ask({"run", "--yes", "--approve"});

  const Json job = service.Ask({"history", "scratch.job"});
  EXPECT_THAT(job.Each("entries", "event"),
              ElementsAre("EVENT_DROPPED", "EVENT_RELEASED", "EVENT_UNHELD", "EVENT_HELD"));
  EXPECT_EQ(job.Text("entries.0.leased_by"), "role app");
  EXPECT_THAT(job.Text("entries.0.caller"), HasSubstr("(unverified) at 127.0.0.1"));
  EXPECT_THAT(
      service.Cli({"history"}).out,
      AllOf(HasSubstr("who also approved it"), HasSubstr("tmp: drop tmp_* in managed schemas"),
            HasSubstr("first seen: "), HasSubstr("Leased by   role app"), HasSubstr("audit")));
}

TEST_F(EveryDayTest, WhatOneCommandPrintsTheNextAccepts) {
  app_.Repeat(1, 4, "CREATE TABLE scratch.tmp_# ()");
  app_(R"(CREATE TABLE scratch."Two  Words" ())");
  const Service& service = Serve(kQuarantineTmp);
  const auto with_list = [&](const std::string& verb, const std::string& list) {
    Command command = service.CliCommand({verb, "--from", "-"});
    command.input = list;
    const Ended ended = Execute(command);
    return ended.out + ended.err;
  };
  EXPECT_THAT(with_list("hold", service.Cli({"list"}).out), HasSubstr("Held 5 tables."));
  EXPECT_THAT(
      with_list("unhold",
                "Tables for the "
                "audit,,\r\n\r\nschema,table,note\r\nscratch,tmp_1,x\r\nscratch,tmp_2,y\r\n"),
      HasSubstr("on 2 tables."));
  Collect();
  service.Ask({"restore", service.Ask({"list", "--state", "quarantined"}).Text("tables.0.name")});
  service.Ask({"release", "scratch.tmp_2"});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_THAT(Tables(), ElementsAre("Two  Words", "tmp_1", "tmp_3", "tmp_4"));
  EXPECT_THAT(service.Cli({"list", "--owner", "app"}).out, HasSubstr("--role app"));
  EXPECT_EQ(service.Ask({"list", "--role", "app"}).Int("total_size"), 4);
}

TEST_F(EveryDayTest, AJobThatReleasesLateEndsNoQuarantine) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  const Service& service = Serve(kQuarantineTmp);
  service.Ask({"register", "scratch.tmp_1", "--ttl", "1ms"});
  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 1);
  EXPECT_THAT(service.Cli({"release", "scratch.tmp_1"}).err, HasSubstr("in quarantine already"));
}

TEST_F(EveryDayTest, AJobThatReleasesTwiceEndsNoQuarantineOfAnEarlierTable) {
  app_("CREATE TABLE scratch.tmp_1 ()");
  const Service& service = Serve(kQuarantineTmp);
  Collect();
  app_(
      "CREATE TABLE scratch.tmp_1 (); SELECT tablegc.lease('scratch.tmp_1', '1 hour'); DROP TABLE "
      "scratch.tmp_1");
  EXPECT_THAT(service.Cli({"release", "scratch.tmp_1"}).err, HasSubstr("in quarantine already"));
}

TEST_F(EveryDayTest, ARestoredRunIsOneSummaryAndOneCommandLiftsItsHolds) {
  app_.Repeat(0, 97, "CREATE TABLE scratch.tmp_# ()");
  const Service& service = Serve(kQuarantineTmp);
  service.Ask({"hold", "scratch.tmp_0"});
  Collect();
  const std::string restored = service.Cli({"restore", "--run", "1"}).out;
  EXPECT_THAT(LinesOf(restored), SizeIs(::testing::Le(10))) << restored;
  EXPECT_THAT(PasteLast(restored, "tablegc").out, HasSubstr("Lifted the hold on 97 tables."));
  EXPECT_THAT(service.Ask({"list", "--state", "held"}).Each("tables", "name"),
              ElementsAre("scratch.tmp_0"));
}

TEST_F(EveryDayTest, AChangeInBulkIsOnlyAPreviewWithoutYes) {
  app_.Repeat(1, 25, "CREATE TABLE scratch.tmp_# ()");
  const Service& service = Serve(kQuarantineTmp);
  EXPECT_THAT(service.Cli({"hold", "--match", "tmp_2?"}).out,
              HasSubstr("This would hold 6 tables."));
  service.Ask({"hold", "--role", "app", "--match", "tmp_?", "--yes"});
  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 16);
  EXPECT_THAT(service.Cli({"restore", "--run", "1", "--preview"}).out,
              HasSubstr("This would restore 16 tables."));
  EXPECT_EQ(service.Ask({"restore", "--match", "tmp_2?", "--yes"}).Int("table_count"), 6);
  service.Ask({"release", "--rule", "tmp"});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  service.Ask({"release", "--rule", "tmp", "--yes"});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 10);
  EXPECT_THAT(Tables(), SizeIs(15));
}

TEST_F(EveryDayTest, DoctorNamesTheTemporaryTablesThatACrashHasLeft) {
  admin_("CREATE ROLE batch LOGIN");
  // Create the temporary tables in a high backend slot, so that no session reuses the slot, and
  // cleans up its tables, after the restart.
  std::vector<Sql> idle;
  idle.reserve(20);
  while (idle.size() < 20) idle.push_back(server_.Connect("batch"));
  idle.back().Repeat(1, 100, "CREATE TEMPORARY TABLE t_# ()");
  const auto findings = [&] {
    return Json(Daemonless("do", {"doctor", "--json"}).out).Each("databases.0.findings", "message");
  };
  EXPECT_THAT(findings(), Contains("no temporary tables hold back wraparound"));
  admin_("CHECKPOINT");
  server_.Crash();
  server_.Start();
  EXPECT_THAT(findings(), Contains(AllOf(HasSubstr("has 100 temporary tables"),
                                         HasSubstr("seems to be gone"))));
}

}  // namespace
}  // namespace tablegc::testing
