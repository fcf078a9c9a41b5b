// What an application meets under the old name of a table in quarantine.

#include "tests/server/people.h"

namespace tablegc::testing {
namespace {

const std::string kSignposted =
    "rules: [{name: tmp, tables: 'tmp_*', kinds: [table, view, materialized_view], older_than: 0s,"
    " action: quarantine, signpost: true}]\n";

class SignpostTest : public PeopleTest {
 protected:
  SignpostTest() {
    admin_(
        "CREATE ROLE writer LOGIN; CREATE ROLE stranger LOGIN;"
        "GRANT USAGE ON SCHEMA scratch TO writer, stranger");
    app_(
        "CREATE TABLE scratch.tmp_1 (id int PRIMARY KEY, \"the note\" varchar(9));"
        "INSERT INTO scratch.tmp_1 VALUES (1, 'secret');"
        "GRANT INSERT (id) ON scratch.tmp_1 TO writer");
    app_ = server_.Connect("app");  // The old session reports its counts now, before any move.
  }

  // The session has ended when this returns, so the server is about to have its counts.
  std::string ErrorOf(const std::string& sql, const std::string& role = "app") const {
    Command psql = Psql(sql, role);
    psql.input = "2\tb\n";
    return Execute(psql).err;
  }
  bool BecomesFlagged(const std::string& table) {
    return Eventually([&] { return StateOf(table) == "TABLE_STATE_FLAGGED"; });
  }
  std::vector<std::string> Signposts() {
    return admin_.Column(
        "SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'tablegc_signpost' ORDER BY "
        "1");
  }
  int64_t Counters() {
    return admin_.Int("SELECT count(*) FROM pg_matviews WHERE schemaname = 'tablegc'");
  }
  // The service is stopped first, or a survey by the old rule could lengthen the term again.
  void EndTheTerm() {
    service_.reset();
    admin_("UPDATE tablegc.marks SET keep_for = '0' WHERE kind = 'quarantine'");
    Serve("");
  }
};

TEST_F(SignpostTest, EveryKindOfStatementIsToldWhyAndFlagsItsTable) {
  const std::vector<std::string> statements = {
      "SELECT id FROM # WHERE false",
      "BEGIN READ ONLY; SELECT count(*) FROM #",
      "INSERT INTO # VALUES (2, 'b')",
      "INSERT INTO # (id, \"the note\") VALUES (1, 'b') ON CONFLICT (id) DO NOTHING",
      "UPDATE # SET id = 3 WHERE id = 99",
      "DELETE FROM #",
      "COPY # FROM STDIN",
      "COPY (TABLE #) TO STDOUT",
      "PREPARE p AS SELECT * FROM # WHERE id = $1 FOR UPDATE; EXECUTE p(1)"};
  app_.Repeat(2, static_cast<int>(statements.size()) + 1,
              "CREATE TABLE scratch.tmp_# (LIKE scratch.tmp_1 INCLUDING ALL)");
  app_ = server_.Connect("app");
  Serve(kSignposted);
  Collect();
  for (size_t i = 0; i < statements.size(); ++i) {
    const std::string table = fmt::format("scratch.tmp_{}", i + 1);
    std::string statement = statements[i];
    statement.replace(statement.find('#'), 1, table);
    EXPECT_THAT(ErrorOf(statement),
                AllOf(HasSubstr(table + " is in quarantine as"), HasSubstr("Rule tmp moved it"),
                      HasSubstr("can be dropped from"),
                      HasSubstr("SELECT tablegc.restore('" + table + "')")))
        << statement;
    EXPECT_TRUE(BecomesFlagged(table)) << statement;
  }
  EXPECT_THAT(Why("scratch.tmp_1"), HasSubstr("tried to use it by its old name"));

  admin_("SELECT pg_stat_reset()");
  EndTheTerm();
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_THAT(Signposts(), SizeIs(statements.size()));
  EXPECT_EQ(Counters(), std::ssize(statements));
}

TEST_F(SignpostTest, AViewAndATreeAreFlaggedToo) {
  app_(
      "CREATE VIEW scratch.tmp_view AS SELECT 1 AS a; CREATE TABLE scratch.tmp_tree (a int) "
      "PARTITION BY LIST (a);"
      "CREATE TABLE scratch.tmp_leaf PARTITION OF scratch.tmp_tree FOR VALUES IN (1);"
      "CREATE VIEW scratch.tmp_rows AS SELECT t FROM scratch.tmp_1 t");
  Serve(kSignposted);
  Collect();
  EXPECT_THAT(Signposts(), SizeIs(5));
  for (const std::string table : {"scratch.tmp_view", "scratch.tmp_leaf"})
    EXPECT_THAT(ErrorOf("TABLE " + table), HasSubstr(table + " is in quarantine"));
  EXPECT_TRUE(BecomesFlagged("scratch.tmp_view"));
  EXPECT_TRUE(BecomesFlagged("scratch.tmp_tree"));
  EndTheTerm();
  Collect();
  EXPECT_THAT(Signposts(), ElementsAre("scratch.tmp_leaf", "scratch.tmp_tree", "scratch.tmp_view"));
}

TEST_F(SignpostTest, ItGrantsNobodyAnythingNewAndABackupFlagsNothing) {
  Serve(kSignposted);
  admin_(
      "CREATE ROLE auditor LOGIN; ALTER DEFAULT PRIVILEGES FOR ROLE gc GRANT SELECT ON TABLES TO "
      "auditor;"
      "GRANT USAGE ON SCHEMA scratch TO auditor");
  Collect();
  const std::string counter = admin_.Text("SELECT 'tablegc.' || counter FROM tablegc.signposts");
  for (const std::string& sql : {std::string("TABLE scratch.tmp_1"), "TABLE " + counter,
                                 "SELECT tablegc.refuse('" + counter + "', 'a.b')"}) {
    EXPECT_THAT(ErrorOf(sql, "stranger"),
                AllOf(HasSubstr("permission denied"), Not(HasSubstr("quarantine"))));
  }
  EXPECT_THAT(ErrorOf("TABLE " + counter + "; TABLE scratch.tmp_1", "auditor"),
              HasSubstr("permission denied for table tmp_1"));
  EXPECT_EQ(ErrorOf("VACUUM (FULL, ANALYZE) " + counter, "postgres"), "");
  MustExecute({{PostgresProgram("pg_dump"), server_.Conninfo("postgres")}});
  ASSERT_TRUE(Eventually(
      [&] { return admin_.Int("SELECT pg_stat_get_numscans('tablegc.gate'::regclass)") > 0; }));
  EXPECT_EQ(StateOf("scratch.tmp_1"), "TABLE_STATE_QUARANTINED");

  EXPECT_THAT(ErrorOf("INSERT INTO scratch.tmp_1 (id) VALUES (1)", "writer"),
              AllOf(HasSubstr("is in quarantine"), Not(HasSubstr("duplicate"))));
  EXPECT_TRUE(BecomesFlagged("scratch.tmp_1"));
}

TEST_F(SignpostTest, ARestoreLeavesNoTraceOfIt) {
  const std::string before = Dump();
  const Service& service = Serve(kSignposted);
  Collect();
  EXPECT_THAT(service.Ask({"list"}).Each("tables", "state"),
              ElementsAre("TABLE_STATE_QUARANTINED"));
  EXPECT_EQ(Collect().Int("runs.0.batch_count"), 0) << "the rule does not take the signpost";
  EXPECT_EQ(Times(app_.Text("SELECT tablegc.why('scratch.tmp_1')"), "\n"), 0);

  app_("SELECT tablegc.restore('scratch.tmp_1')");
  EXPECT_TRUE(Eventually([&] { return Counters() == 0; }));
  EXPECT_EQ(Dump(), before);
}

TEST_F(SignpostTest, AHoldByTheOldNameHoldsTheTableAndALeaseIsRefused) {
  Serve(kSignposted);
  Collect();
  EXPECT_THAT(ErrorOf("SELECT tablegc.lease('scratch.tmp_1', '1 hour')"),
              HasSubstr("only the signpost"));
  app_("SELECT tablegc.hold('scratch.tmp_1')");
  EXPECT_EQ(StateOf("scratch.tmp_1"), "TABLE_STATE_HELD");
  app_("SELECT tablegc.unhold('scratch.tmp_1')");
  EXPECT_EQ(StateOf("scratch.tmp_1"), "TABLE_STATE_QUARANTINED");
}

TEST_F(SignpostTest, TheOwnerCanDropItAndWhatThenTakesTheNameIsLeftAlone) {
  Serve(kSignposted);
  Collect();
  app_("DROP VIEW scratch.tmp_1; CREATE VIEW scratch.tmp_1 AS SELECT 7");
  EXPECT_THAT(service_->Cli({"restore", "scratch.tmp_1"}).err, HasSubstr("is taken"));
  EndTheTerm();
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_EQ(app_.Int("TABLE scratch.tmp_1"), 7);
  EXPECT_EQ(Counters(), 0);
}

TEST_F(SignpostTest, AViewThatIsBuiltOnItFlagsTheTable) {
  Serve(kSignposted);
  Collect();
  app_("CREATE VIEW scratch.report AS SELECT id FROM scratch.tmp_1");
  EXPECT_EQ(StateOf("scratch.tmp_1"), "TABLE_STATE_FLAGGED");
  EXPECT_THAT(Unwrapped(service_->Cli({"restore", "scratch.tmp_1"}).err),
              HasSubstr("scratch.report"));
  app_("DROP VIEW scratch.report");
  service_->Ask({"restore", "scratch.tmp_1"});
  EXPECT_EQ(app_.Int("SELECT id FROM scratch.tmp_1"), 1);
}

TEST_F(SignpostTest, ATableStaysInQuarantineWhileItsSignpostCannotBePutUp) {
  admin_(
      "CREATE FUNCTION no_views() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN"
      " IF current_query() ~ 'tmp_[1]' THEN RAISE 'no views here'; END IF; END $$;"
      "CREATE EVENT TRIGGER no_views ON ddl_command_start WHEN TAG IN ('CREATE VIEW')"
      " EXECUTE FUNCTION no_views()");
  app_("CREATE TABLE scratch.tmp_2 ()");
  Serve(kSignposted);
  Collect();
  EXPECT_THAT(Signposts(), ElementsAre("scratch.tmp_2"));
  EndTheTerm();
  Collect();
  EXPECT_THAT(Why("scratch.tmp_1"), HasSubstr("its signpost could not be put up: no views here"));
  admin_("DROP EVENT TRIGGER no_views");
  EXPECT_TRUE(Eventually([&] {
    Collect();
    return Ledger() == 2;
  }));
}

TEST_F(SignpostTest, ASchemaIsNotTakenWhileItHasOne) {
  app_("CREATE SCHEMA job_1 CREATE TABLE tmp_2 ()");
  Serve(kSignposted);
  Collect();
  const Ended ended =
      Daemonless("sweep", {"--whole-schema", "job_1", "--older-than", "0s", "--yes"});
  EXPECT_EQ(ended.status, 3);
  EXPECT_THAT(Unwrapped(ended.out), HasSubstr("the signpost of a table in quarantine"));
}

TEST_F(SignpostTest, ItIsOffUnlessARuleOrACommandAsksForIt) {
  app_.Repeat(2, 3, "CREATE TABLE scratch.tmp_# ()");
  EXPECT_THAT(Daemonless("sweep", {"--table", "scratch.tmp_1", "--signpost"}).err,
              HasSubstr("--signpost: it needs a quarantine"));
  Daemonless("sweep", {"--table", "scratch.tmp_1", "--quarantine", "7d", "--signpost", "--yes"});
  Daemonless("quarantine", {"scratch.tmp_2", "--for", "7d", "--signpost"});
  Daemonless("quarantine", {"scratch.tmp_3", "--for", "7d"});
  EXPECT_THAT(Signposts(), ElementsAre("scratch.tmp_1", "scratch.tmp_2"));
  EXPECT_THAT(ErrorOf("TABLE scratch.tmp_1"), HasSubstr("A sweep moved it"));
  EXPECT_THAT(ErrorOf("TABLE scratch.tmp_2"), HasSubstr("An operator moved it"));
}

TEST_F(SignpostTest, AnArchiveThatRefersToItsTableIsStillProvenAndRestored) {
  const TempDir shelf;
  app_(
      "CREATE TABLE scratch.tmp_2 (id int REFERENCES scratch.tmp_1); INSERT INTO scratch.tmp_2 "
      "VALUES (1)");
  app_ = server_.Connect("app");
  const std::string before = Dump();
  const Arguments sweep = {"--schema",     "scratch",      "--match",      "tmp_*",
                           "--older-than", "0s",           "--quarantine", "1s",
                           "--signpost",   "--archive-to", shelf.path(),   "--yes"};
  ASSERT_EQ(Daemonless("sweep", sweep).status, 0);
  EXPECT_THAT(Signposts(), SizeIs(2));
  ASSERT_TRUE(Eventually([&] {
    Daemonless("sweep", sweep);
    return Ledger() == 2;
  }));
  EXPECT_THAT(Signposts(), IsEmpty());
  EXPECT_EQ(Daemonless("restore", {"--run", "1"}).status, 0);
  EXPECT_EQ(Dump(), before);
}

}  // namespace
}  // namespace tablegc::testing
