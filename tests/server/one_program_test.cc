// Tests that `tablegc` and `tablegcd` accept the same commands, and that each remedy is worded for
// the way in which its reader called the program.

#include "tests/server/ways_in.h"

namespace tablegc::testing {
namespace {

class OneProgramTest : public WaysInTest {
 protected:
  Ended Run(const std::string& program, Arguments arguments) const {
    // A restore needs a pg_restore that is as new as the server.
    arguments.insert(
        arguments.begin(),
        {"env", fmt::format("PATH={}:{}", PostgresProgram(""), std::getenv("PATH")), program});
    return Execute({arguments});
  }

  Ended OnDatabase(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"--postgres", server_.Conninfo()});
    return Run(Tablegc(), std::move(arguments));
  }
};

TEST_F(OneProgramTest, BothNamesTakeEveryCommand) {
  for (const std::string& program : {Tablegc(), Tablegcd()}) {
    SCOPED_TRACE(program);
    MakeTables({"tmp_a"});
    EXPECT_THAT(Run(program, {"report", "--postgres", server_.Conninfo(), "--csv"}).out,
                HasSubstr("table_name,kind"));
    EXPECT_EQ(
        Run(program, {"sweep", "--postgres", server_.Conninfo(), "--schema", "scratch", "--match",
                      "tmp_*", "--older-than", "0s", "--quarantine", "1d", "--yes"})
            .status,
        0);
    EXPECT_THAT(Tables(), IsEmpty());
    EXPECT_EQ(Run(program, {"--postgres", server_.Conninfo(), "restore", "scratch.tmp_a"}).status,
              0);
    EXPECT_EQ(Run(program, {"unhold", "scratch.tmp_a", "--postgres", server_.Conninfo()}).status,
              0);
    EXPECT_THAT(Run(program, {"do", "--postgres", server_.Conninfo(), "history"}).out,
                HasSubstr("restored"));
    Make("DROP TABLE tmp_a");
  }
  MakeTables({"tmp_b"});
  const Service& service = Serve();
  EXPECT_THAT(Run(Tablegcd(), {"--server", service.address(), "why", "scratch.tmp_b"}).out,
              HasSubstr("rule tmp"));
}

TEST_F(OneProgramTest, AnOptionForTheOtherWayOfWorkingIsRefusedAndNothingChanges) {
  MakeTables({"tmp_a"});
  Configure(kDropTmp + "interval: 1s\n");
  const std::string file = files_ / "main.yaml";
  const std::string database = server_.Conninfo();
  for (const Arguments& arguments : std::vector<Arguments>{
           {"--server", "127.0.0.1:1", "sweep", "--postgres", database, "--schema", "scratch",
            "--match", "*", "--older-than", "0s", "--yes"},
           {"--config", file, "sweep", "--schema", "scratch", "--match", "*", "--older-than", "0s",
            "--yes"},
           {"--config", file, "--postgres", database, "run", "--yes"},
           {"--config", file, "--embedded", "run", "--yes"},
           {"--config", file, "--json"},
           {"do", "--config", file},
           {"--json", "do", "--config", file, "run", "--yes"},
           {"migrate"},
       }) {
    EXPECT_EQ(Run(Tablegc(), arguments).status, 2) << ::testing::PrintToString(arguments);
  }
  EXPECT_THAT(Tables(), ElementsAre("tmp_a"));
  const Ended unquoted =
      Run(Tablegc(), {"--postgres", "host=127.0.0.1", "password=hunter2", "status"});
  EXPECT_EQ(unquoted.status, 2);
  EXPECT_THAT(unquoted.err, Not(HasSubstr("hunter2")));
}

TEST_F(OneProgramTest, EachReaderGetsTheRemedyInItsOwnTerms) {
  Make("CREATE TABLE tmp_a (); CREATE VIEW on_a AS TABLE tmp_a");
  Configure(kDropTmp);
  const Json why = Do({"why", "scratch.tmp_a"});
  EXPECT_THAT(why.Each("table.advice.remedies", "kind"),
              ElementsAre("REMEDY_KIND_REMOVE_DEPENDENTS", "REMEDY_KIND_TAKE_VIEWS"));
  EXPECT_EQ(why.Text("table.advice.remedies.1.rule"), "tmp");
  EXPECT_THAT(why.Text("table.explanation"), AllOf(HasSubstr(why.Text("table.advice.cause")),
                                                   HasSubstr("take_along: [views] in rule tmp")));

  const Arguments sweep = {"--schema", "scratch", "--match", "tmp_*"};
  EXPECT_THAT(Unwrapped(Sweep(sweep).out),
              AllOf(HasSubstr("add --take-along views"), HasSubstr("leave it out with --exclude")));
  EXPECT_THAT(Sweep({"--json", "--schema", "scratch", "--match", "tmp_*"}).out,
              AllOf(HasSubstr("REMEDY_KIND_TAKE_VIEWS"), Not(HasSubstr(" --"))));
}

TEST_F(OneProgramTest, AnErrorGivesItsRemedyAsFieldsAndNamesAnOptionOnlyOnTheTerminal) {
  MakeTables({"tmp_a"});
  const std::string id = admin_.Text("SELECT 'scratch.tmp_a'::regclass::oid");
  const Service& service = Serve(kQuarantineTmp);
  Collect();
  MakeTables({"tmp_a"});

  const Ended refused = service.Cli({"--json", "restore", "--id", id});
  const Json document(refused.out);
  EXPECT_EQ(document.Text("errors.0.advice.remedies.0.kind"), "REMEDY_KIND_RESTORE_UNDER_NEW_NAME");
  EXPECT_EQ(document.Text("errors.0.advice.remedies.0.table_id"), id);
  EXPECT_THAT(document.Text("errors.0.message"),
              AllOf(HasSubstr("new_name"), Not(HasSubstr("--"))));
  EXPECT_THAT(refused.err, HasSubstr("--id " + id + " --as NEW_NAME"));
}

// The table's name contains words that also occur in advice. The message must print the name
// unchanged.
TEST_F(OneProgramTest, ANameThatLooksLikeAdviceStaysAsItIs) {
  Make(R"(CREATE TABLE "tmp_ rule sweep" (); CREATE VIEW v AS TABLE "tmp_ rule sweep")");
  EXPECT_THAT(Unwrapped(Sweep({"--schema", "scratch", "--match", "tmp_*"}).out),
              HasSubstr(R"(scratch."tmp_ rule sweep" stays)"));
}

TEST_F(OneProgramTest, AValueInSquareBracketsIsOneValue) {
  MakeTables({R"("[Orders]")", R"("Orders")", "a_1", "b_22"});
  EXPECT_EQ(Sweep({"--schema", "scratch", "--match", "*Orders*", "--exclude", "[Orders]"}).status,
            0);
  EXPECT_EQ(Sweep({"--schema", "scratch", "--regex=[a-z]{1,3}_[0-9]"}).status, 0);

  EXPECT_THAT(Tables(), ElementsAre("[Orders]", "b_22"));
}

TEST_F(OneProgramTest, ASweepsProtectionsCoverWhatEarlierSweepsQuarantinedUnderOtherNames) {
  MakeTables({"old_excluded", "old_registered", "old_other"});
  Sweep({"--schema", "scratch", "--match", "old_*", "--quarantine", "1ms"});

  const Ended ended =
      Sweep({"--schema", "scratch", "--match", "tmp_*", "--quarantine", "1ms", "--exclude",
             "old_excluded", "--unless-in", "SELECT 'old_registered'"});

  EXPECT_THAT(Quarantined(), ElementsAre("old_excluded", "old_registered"))
      << ended.out << ended.err;
}

TEST_F(OneProgramTest, ASweepCanSayWhatARuleCan) {
  Make(R"(CREATE TABLE events (at bigint) PARTITION BY RANGE (at);
          CREATE TABLE events_old PARTITION OF events FOR VALUES FROM (0) TO (1000000000);
          CREATE TABLE events_now PARTITION OF events FOR VALUES FROM (1000000000) TO (9000000000);
          CREATE TABLE _airflow_deleted__log__20200101000000__b1 ();
          CREATE TABLE job_live (); CREATE TABLE job_dead (); CREATE TABLE job_others ();
          CREATE TABLE registry AS SELECT 'job_live' AS name)");
  admin_("CREATE ROLE other; GRANT other TO gc; ALTER TABLE scratch.job_others OWNER TO other");
  for (const Arguments& rule : std::vector<Arguments>{
           {"--match", "events_*", "--age-from", "partition_bound", "--date-format", "%s"},
           {"--preset", "airflow", "--extended"},
           {"--match", "job_*", "--role", "app", "--unless-in", "TABLE scratch.registry"},
       }) {
    Arguments arguments = {"--schema", "scratch"};
    arguments.insert(arguments.end(), rule.begin(), rule.end());
    const Ended swept = Sweep(arguments);
    EXPECT_EQ(swept.status, 0) << swept.out << swept.err;
  }
  EXPECT_THAT(Tables(), ElementsAre("events", "events_now", "job_live", "job_others", "registry"));

  const Ended wrong = Sweep({"--schema", "scratch", "--match", "*", "--extended"});
  EXPECT_EQ(wrong.status, 2);
  EXPECT_THAT(wrong.err, HasSubstr("--extended: it goes only with a preset"));
}

TEST_F(OneProgramTest, ASweepNeverShortensTheLifeOfAnEarlierSweepsArchive) {
  MakeTables({"tmp_a", "tmp_b"});
  const std::string folder = files_ / "archives";
  ASSERT_EQ(Sweep({"--schema", "scratch", "--match", "tmp_a", "--archive-to", folder}).status, 0);
  const Arguments brief = {
      "--schema", "scratch", "--match", "tmp_b", "--archive-to", folder, "--keep-archives-for",
      "1s"};

  ASSERT_TRUE(Eventually([&] {
    Sweep(brief);
    return Ledger() == 2 &&
           admin_.Int("SELECT count(*) FROM tablegc.archives WHERE state = 'complete'") == 1;
  }));

  EXPECT_EQ(OnDatabase({"restore", "scratch.tmp_a"}).status, 0);
  EXPECT_EQ(OnDatabase({"restore", "scratch.tmp_b"}).status, 1);
}

TEST_F(OneProgramTest, ARestoreByFiltersTakesAFewTransactionsAndOneTakenNameStopsNoOtherTable) {
  app_.Repeat(1, 100, "CREATE TABLE scratch.tmp_# ()");
  Configure(kQuarantineTmp);
  RunOnce();
  MakeTables({"tmp_7"});
  const int64_t before = admin_.Int("SELECT txid_current()");

  const Json restored = Do({"restore", "--schema", "scratch", "--yes"}, 1);

  EXPECT_LT(admin_.Int("SELECT txid_current()") - before, 20);
  EXPECT_EQ(restored.Int("table_count"), 99);
  EXPECT_THAT(restored.Each("failures", ""), ElementsAre(HasSubstr("scratch.tmp_7 is taken")));
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_7"));
}

TEST_F(OneProgramTest, NobodyIsAdvisedToTakeAnExtensionApart) {
  Make("CREATE SCHEMA job_1");
  admin_(R"(CREATE EXTENSION citext SCHEMA job_1; CREATE EXTENSION hstore SCHEMA public;
            CREATE TABLE scratch.settings (); ALTER EXTENSION hstore ADD TABLE scratch.settings)");
  Configure("rules: [{name: jobs, whole_schemas: 'job_*', older_than: 0s, action: drop}]");
  const auto no_such_advice = AllOf(Not(HasSubstr("by hand")), Not(HasSubstr("OWNER TO")));

  EXPECT_THAT(Do({"why", "--whole-schema", "job_1"}).Text("table.explanation"),
              AllOf(HasSubstr("drop the extension"), no_such_advice));
  EXPECT_THAT(Unwrapped(Try({"doctor"}).out), AllOf(HasSubstr("privileges"), no_such_advice));
}

}  // namespace
}  // namespace tablegc::testing
