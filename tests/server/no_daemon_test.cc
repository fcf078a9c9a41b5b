// Quarantine, leases and restores by `tablegcd sweep` and `tablegcd do`.

#include <csignal>

#include "tests/server/people.h"

namespace tablegc::testing {
namespace {

class NoDaemonTest : public PeopleTest {
 protected:
  NoDaemonTest() { app_.Repeat(1, 3, "CREATE TABLE scratch.tmp_# AS SELECT # AS a"); }

  Ended Sweep(Arguments arguments) const {
    arguments.insert(arguments.end(), {"--schema", "scratch", "--match", "tmp_*", "--yes"});
    return Daemonless("sweep", arguments);
  }

  Ended Do(const std::string& config, Arguments arguments) const {
    arguments.insert(arguments.begin(),
                     {Tablegcd(), "do", "--config", files_.Write("gc.yaml", Config(config))});
    return Execute({arguments});
  }

  TempDir files_;
};

TEST_F(NoDaemonTest, TheLastLineOfASweepUndoesItAndHasNoPassword) {
  const Ended swept = Execute(
      {{Tablegcd(), "sweep", "--postgres", server_.Conninfo() + " password=hunter2", "--schema",
        "scratch", "--match", "tmp_*", "--older-than", "0s", "--quarantine", "7d", "--yes"}});
  EXPECT_THAT(Tables(), IsEmpty());
  EXPECT_THAT(swept.out, Not(HasSubstr("hunter2")));
  const Ended restored = PasteLast(swept.out, "tablegc --postgres");
  EXPECT_EQ(app_.Int("SELECT a FROM scratch.tmp_2"), 2) << restored.err;
  EXPECT_THAT(PasteLast(restored.out, "tablegc --postgres").out,
              HasSubstr("Lifted the hold on 3 tables."));
}

TEST_F(NoDaemonTest, ALaterSweepDropsOnlyWhatHasServedItsQuarantine) {
  const Arguments options = {"--older-than", "0s", "--quarantine", "1h"};
  Sweep(options);
  Sweep(options);
  EXPECT_EQ(Ledger(), 0);
  admin_(
      "UPDATE tablegc.marks SET since = since - interval '2 h' WHERE table_name = 'tmp_1';"
      "UPDATE tablegc.sightings SET idle_since = idle_since - interval '2 h'");
  Sweep({"--older-than", "0s"});
  EXPECT_EQ(Ledger(), 0);
  Sweep(options);
  EXPECT_EQ(Ledger(), 1);
}

TEST_F(NoDaemonTest, ASweepProvesIdlenessAgainstAnEarlierOne) {
  EXPECT_THAT(Sweep({"--idle-for", "1h"}).out, HasSubstr("Idleness counts from"));
  admin_("UPDATE tablegc.sightings SET idle_since = idle_since - interval '2 h'");
  server_.Connect()("TABLE scratch.tmp_2");
  ASSERT_TRUE(Eventually(
      [&] { return admin_.Int("SELECT pg_stat_get_numscans('scratch.tmp_2'::regclass)") > 0; }));
  Sweep({"--idle-for", "1h"});
  EXPECT_THAT(Tables(), ElementsAre("tmp_2"));
}

TEST_F(NoDaemonTest, ItFindsItsDatabaseAsPsqlDoes) {
  const std::string services = files_.Write(
      "services",
      fmt::format("[w]\nhost=127.0.0.1\nport={}\nuser=gc\ndbname=app\n", server_.port()));
  for (const std::string& how :
       {fmt::format("PGPORT={} PGUSER=app $0 report", server_.port()),
        fmt::format("PGPORT={} PGUSER=gc $0 report --postgres app", server_.port()),
        "PGSERVICEFILE=" + services + " $0 report --postgres service=w"}) {
    EXPECT_THAT(
        MustExecute({{"bash", "-c", "unset PGDATABASE; PGHOST=127.0.0.1 " + how, Tablegcd()}}),
        HasSubstr("3 numbered tables"))
        << how;
  }
}

TEST_F(NoDaemonTest, ASweepSpeaksOfItsOwnOptions) {
  EXPECT_THAT(Sweep({"--older-than", "0s", "--quarantin", "1d"}).err,
              HasSubstr("Did you mean --quarantine?"));
  EXPECT_THAT(Daemonless("sweep", {"--from", "-", "--yes"}, "\n").err, HasSubstr("--allow-empty"));
  EXPECT_EQ(Daemonless("sweep", {"--from", "-", "--yes", "--allow-empty"}, "\n").status, 0);
  EXPECT_THAT(Sweep({"--older-than", "7d"}).out,
              AllOf(HasSubstr("--date-format"), Not(HasSubstr("age_from"))));
  EXPECT_THAT(Tables(), SizeIs(3));
  app_("CREATE VIEW scratch.v AS TABLE scratch.tmp_1");
  EXPECT_THAT(Sweep({"--older-than", "0s"}).out,
              AllOf(HasSubstr("--exclude"), HasSubstr("--take-along"), Not(HasSubstr("hold"))));
}

TEST_F(NoDaemonTest, ACronJobEndsLeasesAndKeepsHolds) {
  ASSERT_EQ(Do("", {"register", "scratch.tmp_1", "scratch.tmp_2", "--ttl", "100ms"}).status, 0);
  app_("SELECT tablegc.hold('scratch.tmp_2'), tablegc.lease('scratch.tmp_3', '1 hour')");
  absl::SleepFor(absl::Milliseconds(200));
  EXPECT_THAT(Daemonless("do", {"run", "--yes"}).err, HasSubstr("needs --config"));
  EXPECT_EQ(Do("start_paused: true", {"run", "--yes"}).status, 1);
  EXPECT_THAT(Tables(), SizeIs(3));
  EXPECT_EQ(Do("", {"run", "--yes"}).status, 0);
  EXPECT_THAT(Tables(), ElementsAre("tmp_2", "tmp_3"));
  EXPECT_THAT(Daemonless("do", {"history"}).out,
              AllOf(HasSubstr("run 1 dropped 1"), HasSubstr("(tablegc do)")));
}

TEST_F(NoDaemonTest, ALeaseThatRanOutWhileItsServiceWasDownKeepsItsGrace) {
  Service& service = Serve("");
  service.Ask({"register", "scratch.tmp_1", "--ttl", "1s"});
  service.process().Signal(SIGKILL);
  service.process().Wait();
  absl::SleepFor(absl::Seconds(1));
  EXPECT_EQ(Do("", {"run", "--yes"}).status, 0);
  service.Start();
  Collect();
  EXPECT_THAT(Tables(), SizeIs(3));
}

TEST_F(NoDaemonTest, ASweepByPresetKeepsItsExclusionsAndItsIdleness) {
  app_("CREATE TABLE scratch.a_airbyte_tmp (); CREATE TABLE scratch._airbyte_raw_a_airbyte_tmp ()");
  const Json plan(Daemonless("sweep", {"--schema", "scratch", "--preset", "airbyte", "--older-than",
                                       "0s", "--json"})
                      .out);
  EXPECT_THAT(
      plan.Each("plans.0.counts", "reason"),
      ::testing::UnorderedElementsAre("REASON_EXCLUDED", "REASON_NO_RULE", "REASON_NOT_IDLE"));
}

TEST_F(NoDaemonTest, LookingInstallsNothing) {
  EXPECT_EQ(Do("", {"status"}).status, 0);
  for (const std::string command : {"list", "history", "runs", "plan", "doctor", "status"}) {
    const Ended ended = Daemonless("do", {command});
    EXPECT_EQ(ended.status, 0) << command << ended.err;
  }
  EXPECT_THAT(Daemonless("do", {"hold", "--match", "tmp_*"}).out, HasSubstr("Nothing was changed"));
  EXPECT_THAT(Daemonless("do", {"release", "--match", "*"}).err, HasSubstr("nothing to release"));
  EXPECT_EQ(admin_.Text("SELECT to_regnamespace('tablegc')"), "");
}

}  // namespace
}  // namespace tablegc::testing
