// How an owner asks in SQL why a table has gone, keeps it, and gets it back.

#include <thread>

#include "tests/server/people.h"

namespace tablegc::testing {
namespace {

class OwnerRequestsTest : public PeopleTest {
 protected:
  OwnerRequestsTest() {
    admin_(
        "CREATE ROLE reader LOGIN; CREATE ROLE stranger LOGIN; GRANT stranger TO gc;"
        "GRANT USAGE ON SCHEMA scratch TO reader, stranger");
    // PostgreSQL can add an insert to a table's statistics seconds later. If the table is in
    // quarantine by then, tablegc takes that for use and keeps it. So statistics are off here.
    admin_.Repeat(1, 2,
                  "SET LOCAL track_counts = off; SET ROLE app;"
                  "CREATE TABLE scratch.tmp_# AS SELECT # AS a; RESET ROLE");
    app_("GRANT SELECT ON scratch.tmp_1 TO reader");
  }

  std::string WhyInSql(const std::string& name, const std::string& role = "app") const {
    return server_.Connect(role).Text("SELECT tablegc.why('" + name + "')");
  }
  std::string ErrorOf(const std::string& sql, const std::string& role = "app") const {
    return server_.Connect(role).Try(sql).ToString();
  }
  // Moves the end of every hold that has one into the past.
  void ExpireHolds() {
    admin_("UPDATE tablegc.marks SET ends_at = now() WHERE kind = 'hold' AND ends_at IS NOT NULL");
  }
};

TEST_F(OwnerRequestsTest, WhyAnswersByEitherNameToThoseWhoCouldUseTheTable) {
  const Service& service = Serve(kQuarantineTmp);
  EXPECT_THAT(WhyInSql("scratch.tmp_1"),
              AllOf(HasSubstr("can be quarantined from"), HasSubstr("by rule tmp")));
  Collect();
  const std::string moved = service.Ask({"why", "scratch.tmp_1"}).Text("table.name");

  const auto explains =
      AllOf(HasSubstr("scratch.tmp_1 is in quarantine as " + moved), HasSubstr("Rule tmp moved it"),
            HasSubstr("can be dropped from"), HasSubstr("tablegc.restore('scratch.tmp_1')"));
  EXPECT_THAT(WhyInSql("scratch.tmp_1"), explains);
  EXPECT_THAT(WhyInSql(moved), explains);
  EXPECT_THAT(WhyInSql("scratch.tmp_1", "reader"), explains);
  EXPECT_THAT(app_.Text("SET search_path = scratch; SELECT tablegc.why('TMP_1')"), explains);
  for (const std::string& name : {std::string("scratch.tmp_1"), moved})
    EXPECT_THAT(WhyInSql(name, "stranger"), HasSubstr("knows of no table"));
  EXPECT_EQ(StateOf("scratch.tmp_1"), "TABLE_STATE_QUARANTINED") << "asking is no use of the table";

  service.Ask({"release", "scratch.tmp_1"});
  Collect();
  EXPECT_THAT(WhyInSql("scratch.tmp_1"), AllOf(HasSubstr("was dropped at"), HasSubstr("in run 2")));
  EXPECT_THAT(WhyInSql("scratch.tmp_1", "stranger"), HasSubstr("knows of no table"));
}

TEST_F(OwnerRequestsTest, ARestoredTableKeepsItsAgeUnlessItGetsANewName) {
  const Service& service =
      Serve("rules: [{name: tmp, tables: 'tmp_*', older_than: 10d, action: quarantine}]");
  admin_(
      "UPDATE tablegc.sightings SET first_seen = '2020-01-02 12:00Z', idle_since = '2020-01-02 "
      "12:00Z'");
  ASSERT_EQ(Collect().Int("runs.0.quarantined_count"), 2);
  service.Ask({"restore", "scratch.tmp_1"});
  service.Ask({"restore", "scratch.tmp_2", "--as", "tmp_3"});
  service.Ask({"unhold", "scratch.tmp_1", "scratch.tmp_3"});
  EXPECT_THAT(Why("scratch.tmp_1"), AllOf(HasSubstr("is due"), HasSubstr("2020-01-02")));
  EXPECT_EQ(ReasonOf("scratch.tmp_3"), "REASON_TOO_YOUNG");

  service_->Reload(Config("rules: [{name: tmp, tables: 'tmp_*', idle_for: 1d, action: drop}]"));
  EXPECT_EQ(ReasonOf("scratch.tmp_1"), "REASON_NOT_IDLE") << "idleness counts from the restore";
}

TEST_F(OwnerRequestsTest, ATableThatLeftWithTheEndOfItsLeaseKeepsItsAgeToo) {
  const Service& service = Serve("");
  admin_("UPDATE tablegc.sightings SET first_seen = '2020-01-02 12:00Z'");
  service.Ask({"register", "scratch.tmp_1", "--ttl", "1h", "--action", "quarantine"});
  service.Ask({"release", "scratch.tmp_1"});
  ASSERT_EQ(Collect().Int("runs.0.quarantined_count"), 1);
  service.Ask({"restore", "scratch.tmp_1"});
  service.Ask({"unhold", "scratch.tmp_1"});
  service_->Reload(Config("rules: [{name: tmp, tables: 'tmp_*', older_than: 10d, action: drop}]"));
  EXPECT_THAT(Why("scratch.tmp_1"), AllOf(HasSubstr("is due"), HasSubstr("2020-01-02")));
}

TEST_F(OwnerRequestsTest, OnlyTheOwnerSeesTheNoteOfAHold) {
  Serve().Ask({"hold", "scratch.tmp_1", "--note", "lawsuit"});
  EXPECT_THAT(WhyInSql("scratch.tmp_1"), HasSubstr("(lawsuit)"));
  EXPECT_THAT(WhyInSql("scratch.tmp_1", "reader"),
              AllOf(HasSubstr("held by"), Not(HasSubstr("lawsuit"))));
}

TEST_F(OwnerRequestsTest, ATableCanBeGivenInEveryFormThatARegclassTakes) {
  Serve();
  const std::string oid = app_.Text("SELECT 'scratch.tmp_1'::regclass::oid");
  for (const std::string& table : {"'" + oid + "'", oid, oid + "::regclass"}) {
    for (const std::string more : {"", ", 'a note'", ", NULL", ", lasting => '1 day'"})
      EXPECT_EQ(ErrorOf(fmt::format("SELECT tablegc.hold({}{})", table, more)), "OK")
          << table << more;
  }
  app_("SELECT tablegc.hold_schema('scratch', lasting => '1 day')");
  EXPECT_THAT(app_.Text("SELECT tablegc.why('scratch.tmp_1'::regclass)"), HasSubstr("held by"));
}

TEST_F(OwnerRequestsTest, WhyGivesNoDateForATableThatAnotherTablesHoldKeeps) {
  app_("CREATE SCHEMA job_1 CREATE TABLE x () CREATE TABLE y ()");
  const std::string rules =
      "rules: [{name: jobs, whole_schemas: 'job_*', older_than: 0s, action: quarantine}]";
  Serve(rules);
  Collect();
  app_("SELECT tablegc.hold('job_1.x')");
  service_->Reload(Config(rules));
  EXPECT_TRUE(Eventually(
      [&] { return WhyInSql("job_1.y").find("will not be dropped") != std::string::npos; }));
}

TEST_F(OwnerRequestsTest, TheServiceRestoresWhatItsOwnerAsksFor) {
  const Service& service = Serve("survey_interval: 1h\n" + kQuarantineTmp);
  Collect();
  ASSERT_TRUE(Eventually([&] {
    return service.Metric(R"(tablegc_tables{database="app",state="quarantined"})") == 2;
  }));
  EXPECT_THAT(ErrorOf("SELECT tablegc.restore('scratch.tmp_1')", "reader"),
              HasSubstr("only the owner"));
  EXPECT_THAT(ErrorOf("SELECT tablegc.restore('scratch.tmp_1')", "stranger"),
              HasSubstr("no table"));

  app_("SELECT tablegc.restore('scratch.tmp_1')");
  ASSERT_TRUE(Eventually([&] { return !Tables().empty(); }));
  EXPECT_EQ(app_.Int("TABLE scratch.tmp_1"), 1);
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
  EXPECT_EQ(admin_.Text("SELECT caller FROM tablegc.ledger WHERE event = 'restored'"), "role app");
  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 0);
}

TEST_F(OwnerRequestsTest, WithoutAServiceTheNextRunRestoresInsteadOfDropping) {
  const Arguments sweep = {"--schema", "scratch",      "--match", "tmp_*", "--older-than",
                           "0s",       "--quarantine", "1d",      "--yes"};
  ASSERT_EQ(Daemonless("sweep", sweep).status, 0);
  app_("SELECT tablegc.restore('scratch.tmp_1')");
  EXPECT_THAT(WhyInSql("scratch.tmp_1"), HasSubstr("waiting to be restored"));
  admin_("UPDATE tablegc.marks SET released = true WHERE kind = 'quarantine'");

  EXPECT_EQ(Daemonless("sweep", sweep).status, 0);
  EXPECT_EQ(app_.Int("TABLE scratch.tmp_1"), 1);
  EXPECT_EQ(Ledger(), 1);
}

TEST_F(OwnerRequestsTest, ARestoreThatIsRefusedSaysWhyAndLeavesTheTableHeld) {
  Serve(kQuarantineTmp);
  Collect();
  app_("CREATE VIEW scratch.tmp_1 AS SELECT 1; SELECT tablegc.restore('scratch.tmp_1')");
  Collect();
  EXPECT_THAT(WhyInSql("scratch.tmp_1"),
              AllOf(HasSubstr("while it is held"), HasSubstr("is taken")));

  app_("DROP VIEW scratch.tmp_1; SELECT tablegc.restore('scratch.tmp_1')");
  Collect();
  EXPECT_TRUE(Eventually([&] { return Tables() == std::vector<std::string>{"tmp_1"}; }));
}

TEST_F(OwnerRequestsTest, ARestoreChangesNothingThatItsCallerCouldNotChange) {
  app_(
      "CREATE TABLE events (a int) PARTITION BY LIST (a); CREATE TABLE scratch.tmp_p PARTITION OF "
      "events FOR VALUES IN (1)");
  admin_("ALTER TABLE scratch.tmp_p OWNER TO stranger");
  Serve(kQuarantineTmp);
  Collect();
  const std::string request = "SELECT tablegc.restore('scratch.tmp_p')";
  EXPECT_THAT(ErrorOf(request, "stranger"), HasSubstr("you may not create scratch.tmp_p"));

  admin_("GRANT CREATE ON SCHEMA scratch TO stranger");
  server_.Connect("stranger")(request);
  Collect();
  EXPECT_THAT(WhyInSql("scratch.tmp_p", "stranger"), HasSubstr("would also change public.events"));
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(OwnerRequestsTest, AHoldByTheFormerNameKeepsTheTableInQuarantine) {
  const Service& service = Serve(kQuarantineTmp);
  Collect();
  service.Ask({"release", "--rule", "tmp", "--yes"});
  EXPECT_THAT(ErrorOf("SELECT tablegc.hold('scratch.tmp_1')", "reader"),
              HasSubstr("only the owner"));
  EXPECT_THAT(ErrorOf("SELECT tablegc.hold('scratch.mistyped')"), HasSubstr("does not exist"));
  app_("SELECT tablegc.hold('scratch.tmp_1', 'still needed')");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_EQ(StateOf("scratch.tmp_1"), "TABLE_STATE_HELD");
}

TEST_F(OwnerRequestsTest, AHoldCanExpireAndTheLedgerSaysSo) {
  const Service& service = Serve();
  service.Ask({"hold", "scratch.tmp_1", "--for", "1d"});
  app_("SET search_path = scratch; SELECT tablegc.hold('tmp_2', 'for a day', '1 day')");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  EXPECT_THAT(Why("scratch.tmp_1"), HasSubstr(", until 2"));

  ExpireHolds();
  service_->Reload(Config(kDropTmp));
  EXPECT_TRUE(Eventually([&] { return Ledger("unheld") == 2; }));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 2);
}

TEST_F(OwnerRequestsTest, AHoldThatExpiresNeverShortensAnother) {
  const Service& service = Serve();
  app_("CREATE TABLE scratch.tmp_3 (); SELECT tablegc.hold('scratch.tmp_1')");
  EXPECT_THAT(Unwrapped(service.Cli({"hold", "scratch.tmp_1", "--for", "1d"}).out),
              HasSubstr("had a longer hold"));
  service.Ask({"hold", "scratch.tmp_2"});
  service.Ask({"hold", "scratch.tmp_3", "--for", "1d"});
  app_("SELECT tablegc.hold('scratch.tmp_2', NULL, '1 day'), tablegc.hold('scratch.tmp_3')");
  ExpireHolds();
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
}

TEST_F(OwnerRequestsTest, OfTwoHoldsThatArePlacedAtOnceTheLongerOneCounts) {
  Serve();
  app_("BEGIN; SELECT tablegc.hold('scratch.tmp_1', NULL, '1 hour')");
  {
    const std::jthread for_ever([&] { server_.Connect()("SELECT tablegc.hold('scratch.tmp_1')"); });
    EXPECT_TRUE(Eventually(
        [&] { return admin_.Int("SELECT count(*) FROM pg_locks WHERE NOT granted") > 0; }));
    app_("COMMIT");
  }
  ExpireHolds();
  EXPECT_EQ(StateOf("scratch.tmp_1"), "TABLE_STATE_HELD");
}

TEST_F(OwnerRequestsTest, ARestoredTableStaysHeldThoughItsHoldInQuarantineHadAnEnd) {
  const Service& service = Serve(kQuarantineTmp);
  Collect();
  service.Ask({"hold", "scratch.tmp_1", "--for", "1d"});
  service.Ask({"restore", "scratch.tmp_1"});
  ExpireHolds();
  EXPECT_EQ(StateOf("scratch.tmp_1"), "TABLE_STATE_HELD");
}

}  // namespace
}  // namespace tablegc::testing
