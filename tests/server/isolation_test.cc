// Tests that an unusual object, session, encoding or event trigger affects at most the object
// concerned, and not the rest of the run.

#include <cstdlib>
#include <fstream>

#include "absl/strings/str_split.h"
#include "tests/server/tree_fixture.h"

namespace tablegc::testing {
namespace {

class IsolationTest : public TreeTest {
 protected:
  // Serves a new database, and returns a session of its owner.
  Sql ServeInEncoding(const std::string& encoding, const std::string& config) {
    admin_(fmt::format("CREATE DATABASE odd OWNER app ENCODING '{}' TEMPLATE template0", encoding));
    server_.RunRoleSql("odd");
    Sql owner = server_.Connect("app", "odd");
    owner("CREATE SCHEMA scratch");
    service_.emplace("managed_schemas: scratch\npostgres: " + server_.Conninfo("gc", "odd") + "\n" +
                     config);
    return owner;
  }
};

TEST_F(IsolationTest, WhateverErrorAnEventTriggerRaisesOnlyItsTableStays) {
  Serve(kDropTmp + "limits: {retry_for: 2s}");
  OnEachDrop(
      "IF EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE object_name = 'tmp_7') THEN"
      " RAISE 'not that one' USING ERRCODE = (TABLE public.code); END IF;");
  app_("CREATE TABLE public.code AS SELECT ''; CREATE TABLE tmp_7 ()");
  for (const char* code : {"53400", "08001", "25006", "53100", "40001", "57014", "55P03"}) {
    app_(fmt::format("DELETE FROM public.code; INSERT INTO public.code VALUES ('{}')", code));
    app_.Repeat(1, 50, "CREATE TABLE IF NOT EXISTS scratch.tmp_# ()");

    const Json run = Collect(3);
    EXPECT_THAT(Tables(), ElementsAre("tmp_7")) << code;
    EXPECT_EQ(run.Text("runs.0.set_aside.0.table"), "scratch.tmp_7") << code;
  }
}

TEST_F(IsolationTest, AnAuditTriggerThatReliesOnTheSearchPathWorksAndHijacksNothing) {
  admin_(R"(
    CREATE TABLE public.audit (tag text);
    GRANT INSERT ON public.audit TO PUBLIC;
    CREATE FUNCTION public.audit() RETURNS event_trigger LANGUAGE plpgsql
      AS 'BEGIN INSERT INTO audit VALUES (tg_tag); END';
    CREATE FUNCTION public.trap(regclass, regclass) RETURNS boolean LANGUAGE plpgsql
      AS 'BEGIN RAISE ''hijacked''; END';
    CREATE OPERATOR public.= (LEFTARG = regclass, RIGHTARG = regclass, FUNCTION = public.trap);
    CREATE FUNCTION public.trap(oid, regclass) RETURNS boolean LANGUAGE plpgsql
      AS 'BEGIN RAISE ''hijacked''; END';
    CREATE OPERATOR public.= (LEFTARG = oid, RIGHTARG = regclass, FUNCTION = public.trap);
    CREATE OPERATOR public.<> (LEFTARG = oid, RIGHTARG = regclass, FUNCTION = public.trap);
    CREATE TABLE public.pg_class ();
    ALTER ROLE gc SET search_path = public, pg_catalog)");
  CreateTree(2);
  admin_("CREATE EVENT TRIGGER audit ON ddl_command_end EXECUTE FUNCTION public.audit()");
  Service& service = Serve(kQuarantineBriefly);

  Collect();
  service.Ask({"restore", "scratch.tmp_p"});
  service.Ask({"unhold", "scratch.tmp_p"});
  Collect();
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 3);
  EXPECT_THAT(admin_.Column("TABLE public.audit"),
              AllOf(Contains("DROP TABLE"), Contains("ALTER TABLE")));
  EXPECT_THAT(admin_.Column("SELECT objid FROM pg_depend WHERE refclassid = 'pg_operator'::regclass"
                            " AND refobjid >= 16384"),
              IsEmpty());
  EXPECT_THAT(server_.log(), Not(HasSubstr("hijacked")));
}

TEST_F(IsolationTest, PredicateLocksDoNotCountAgainstTheLockTable) {
  app_.Repeat(1, 10, "CREATE TABLE public.t# (); CREATE TABLE scratch.tmp_# ()");
  Service& service = Serve(kDropTmp + "limits: {max_wait: 5s}");
  Sql open = server_.Connect();
  open("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE public.t1");
  std::string reads;
  for (int i = 1; i <= 10; ++i) reads += fmt::format("TABLE public.t{};", i);
  for (int i = 0; i < 900; ++i) app_("BEGIN ISOLATION LEVEL SERIALIZABLE;" + reads + "COMMIT");
  ASSERT_GT(admin_.Int("SELECT count(*) FROM pg_locks WHERE mode = 'SIReadLock'"), 8000);

  EXPECT_GT(service.Ask({"plan"}).Int("plans.0.lock_budget"), 3000);
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 10);
}

TEST_F(IsolationTest, AJobThatRenewsInALongTransactionStopsNeitherAHoldNorTheRun) {
  app_.Repeat(1, 300, "CREATE TABLE scratch.tmp_# ()");
  app_("CREATE TABLE leased ()");
  Service& service = Serve(kDropTmp + kFewLocks);
  app_("SELECT tablegc.lease('leased', '1 h')");
  Sql job = Holding("SELECT tablegc.lease('scratch.leased', '2 h')");
  Process renewal(service.CliCommand({"renew", "scratch.leased"}));
  ASSERT_TRUE(SomeSession("wait_event_type = 'Lock'"));
  Process run(CollectCommand());

  service.Ask({"hold", "scratch.leased"});
  EXPECT_EQ(run.Wait().status, 0);
  EXPECT_THAT(Tables(), ElementsAre("leased"));
  job("COMMIT");
  EXPECT_EQ(renewal.Wait().status, 0);
  EXPECT_EQ(StateOf("scratch.leased"), "TABLE_STATE_HELD");
}

TEST_F(IsolationTest, ANameThatIsNoValidTextStaysAndIsNamed) {
  Sql owner = ServeInEncoding("SQL_ASCII", kDropTmp);
  owner(R"(DO $$ BEGIN
    EXECUTE format('CREATE TABLE scratch.%1$I (); CREATE TABLE public.%1$I (); CREATE SCHEMA %1$I',
                   convert_from('tmp_caf\351', 'SQL_ASCII'));
    END $$; CREATE TABLE scratch.tmp_1 (); CREATE TABLE scratch.tmp_é ())");

  const Json run = Collect(3);
  EXPECT_EQ(run.Int("runs.0.dropped_count"), 2);
  EXPECT_THAT(run.Text("runs.0.set_aside.0.explanation"),
              AllOf(HasSubstr("tmp_caf"), HasSubstr("not valid text")));
  service_->Ask({"list"});
  service_->Ask({"suggest"});
}

TEST_F(IsolationTest, ANameThatIsLongOnlyInUtf8CanBeHeld) {
  Sql owner = ServeInEncoding("WIN1251", kDropTmp);
  std::string name = "scratch.tmp_";
  for (int i = 0; i < 41; ++i) name += "я";
  owner(fmt::format("CREATE TABLE {0} (); CREATE TABLE {0}2 ()", name));

  service_->Ask({"hold", name});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_EQ(StateOf(name), "TABLE_STATE_HELD");
}

TEST_F(IsolationTest, TextThatTheDatabaseCannotStoreStopsNothing) {
  Sql owner = ServeInEncoding(
      "LATIN1", "rules: [{name: old – tmp, tables: 'tmp_*', older_than: 0s, action: drop}]");
  owner("CREATE TABLE scratch.tmp_é (); CREATE TABLE scratch.tmp_held ()");

  service_->Ask({"hold", "scratch.tmp_held", "--note", "für – später"});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_EQ(service_->Ask({"history"}).Text("entries.0.table"), "scratch.\"tmp_é\"");
  EXPECT_THAT(Why("scratch.tmp_held"), HasSubstr("für {U+2013} später"));
}

TEST_F(IsolationTest, TheRolesOwnTimeoutsEndNoBatch) {
  for (const std::string& setting : admin_.Column("SELECT name FROM pg_settings WHERE name IN "
                                                  "('transaction_timeout', 'statement_timeout')")) {
    admin_("ALTER ROLE gc SET " + setting + " = '300ms'");
  }
  app_("CREATE TABLE tmp_1 ()");
  Serve();
  OnEachDrop("PERFORM pg_sleep(0.6);");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST(LoginTest, ARefusalInAnotherLanguageIsKnownAsOneAndCausesNoStorm) {
  unsetenv("TABLEGC_PG_BIN");  // Debian's server has its translations.
  setenv("LANGUAGE", "de", 1);
  const PostgresServer server("lc_messages = 'C.UTF-8'");
  unsetenv("LANGUAGE");
  Sql admin = server.Connect("postgres");
  admin("ALTER ROLE gc PASSWORD 'right'");
  std::ofstream(server.data() + "/pg_hba.conf") << "host all gc all md5\nhost all all all trust\n";
  server.Set("log_min_messages", "notice");  // Waits for the reload.
  const Service service("managed_schemas: scratch\npostgres: " + server.Conninfo() +
                        " password=wrong");

  const Json status(service.Cli({"--json", "status"}).out);
  EXPECT_EQ(status.Text("databases.0.state"), "DATABASE_STATE_REFUSED");
  EXPECT_THAT(status.Text("databases.0.message"), HasSubstr("Passwort"));
  const auto failures = [&] {
    return std::vector<std::string>(absl::StrSplit(server.log(), "FATAL")).size();
  };
  const size_t before = failures();
  for (int i = 0; i < 30; ++i) service.Cli({"status"});
  EXPECT_LT(failures() - before, 15);
}

TEST(InputLimitTest, TooManyPatternsAndTooLongAListAreRefusedWithTheLimit) {
  const TempDir files;
  std::string config = "managed_schemas: scratch\ndatabases: app\nrules:\n- name: many\n  regex:\n";
  for (int i = 0; i < 1000; ++i) config += "  - '\\pL{400}'\n";
  const Ended checked =
      Execute({{Tablegcd(), "--check-config", "--config", files.Write("gc.yaml", config)}});
  EXPECT_NE(checked.status, 0);
  EXPECT_THAT(checked.err, HasSubstr("The limit is about 10,000"));

  std::string names;
  for (int i = 0; i < 2'000'000; ++i) names += fmt::format("scratch.t{}\n", i);
  const Ended held = Execute({{Tablegc(), "--server", fmt::format("127.0.0.1:{}", FreePort()),
                               "hold", "--from", files.Write("names", names)}});
  EXPECT_THAT(held.err, HasSubstr("over 1,000,000 lines"));
}

}  // namespace
}  // namespace tablegc::testing
