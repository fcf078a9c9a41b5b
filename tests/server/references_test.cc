// References that the catalog does not track.
#include "tests/server/ways_in.h"

namespace tablegc::testing {
namespace {

class ReferencesTest : public WaysInTest {
 protected:
  void Function(const std::string& name, const std::string& body) {
    Make(
        fmt::format("SET check_function_bodies = off; CREATE FUNCTION {}() RETURNS trigger "
                    "LANGUAGE plpgsql AS $body$ BEGIN {} RETURN NULL; END $body$",
                    name, body));
  }
};

TEST_F(ReferencesTest, ATableThatALiveTriggerWritesToIsBlocked) {
  MakeTables({"scratch.orders", "scratch.audit_old", "scratch.unused_old"});
  Function("public.audit", "INSERT INTO scratch.audit_old VALUES (NEW.id);");
  Make(
      "CREATE TRIGGER t AFTER INSERT ON scratch.orders FOR EACH ROW EXECUTE FUNCTION "
      "public.audit()");
  const Ended sweep = Sweep({"--schema", "scratch", "--match", "*_old"});
  EXPECT_EQ(sweep.status, 3);
  EXPECT_THAT(Unwrapped(sweep.out),
              AllOf(HasSubstr("function public.audit()"), HasSubstr("--allow-references")));
  app_("INSERT INTO scratch.orders VALUES (2)");
  EXPECT_THAT(Tables(), ElementsAre("audit_old", "orders"));
}

TEST_F(ReferencesTest, ATableThatATriggersArgumentNamesIsBlockedWhileThatTriggersTableStays) {
  MakeTables({"orders", "tmp_history", "tmp_orders", "tmp_orders_history"});
  Function("public.keep", "EXECUTE format('INSERT INTO %s VALUES (1)', TG_ARGV[1]);");
  Make(
      "CREATE TRIGGER t AFTER UPDATE ON orders EXECUTE FUNCTION public.keep('é 0', "
      "'scratch.tmp_history');"
      "CREATE TRIGGER t AFTER UPDATE ON tmp_orders EXECUTE FUNCTION public.keep('tmp_orders', "
      "'tmp_orders_history')");
  Configure(kDropTmp);
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("orders", "tmp_history"));
  EXPECT_THAT(Told("scratch.tmp_history"), HasSubstr("trigger t on scratch.orders"));
}

TEST_F(ReferencesTest, OnlyWholeNamesOutsideCommentsCount) {
  MakeTables({"scratch.tmp_bare", "scratch.\"tmp_Quoted\"", "scratch.tmp_dynamic",
              "scratch.tmp_formatted", "scratch.tmp_after_dashes", "scratch.tmp_typed",
              "scratch.tmp_comment", "scratch.tmp_block", "scratch.tmp_part",
              "scratch.tmp_elsewhere"});
  Function("public.f", R"(
      PERFORM FROM TMP_BARE, scratch."tmp_Quoted", tmp_part_of_more, other.tmp_elsewhere;  -- It's not tmp_comment.
      /* Nor /* is it */ tmp_block. */
      EXECUTE E'DELETE FROM\ntmp_dynamic'; EXECUTE format($q$TRUNCATE %I.tmp_formatted$q$, 'scratch');
      PERFORM '--', id FROM tmp_after_dashes; DECLARE v tmp_typed.id%TYPE; BEGIN END;)");
  Configure(kDropTmp);
  RunOnce();
  EXPECT_THAT(admin_.Column("SELECT table_name FROM tablegc.ledger ORDER BY 1"),
              ElementsAre("tmp_block", "tmp_comment", "tmp_elsewhere", "tmp_part"));
}

TEST_F(ReferencesTest, ALeaseOrARuleCanOverrideAReference) {
  MakeTables({"scratch.tmp_leased", "scratch.tmp_1"});
  Function("public.f", "TRUNCATE tmp_leased, tmp_1;");
  Configure(kDropTmp);
  Do({"register", "scratch.tmp_leased", "--ttl", "1h"});
  Do({"release", "scratch.tmp_leased"});
  RunOnce();
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
  Configure(TmpRule("action: drop, allow_references: true"));
  RunOnce();
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(ReferencesTest, ASchemaGoesWithItsOwnFunctionsThoughOthersHaveTheSame) {
  for (const char* schema : {"tenant", "job_1", "job_2"}) {
    MakeSchema(schema);
    Function(schema + std::string(".f"), fmt::format("TRUNCATE t_1, {}.t_2;", schema));
  }
  Function("public.report", "PERFORM FROM job_2.t_1;");
  Configure(kDropJobs);
  RunOnce();
  EXPECT_THAT(Schemas(), ElementsAre("job_2"));
}

TEST_F(ReferencesTest, AFunctionsSearchPathAndDefaultsCount) {
  for (const char* schema : {"tenant", "job_1", "job_2", "job_3"}) MakeSchema(schema);
  Make(
      "CREATE FUNCTION tenant.f(t text DEFAULT 'job_2.t_2') RETURNS void LANGUAGE plpgsql SET "
      "search_path = job_1 AS 'BEGIN TRUNCATE t_1; END'");
  Configure(kDropJobs);
  RunOnce();
  EXPECT_THAT(Schemas(), ElementsAre("job_1", "job_2"));
}

TEST_F(ReferencesTest, ATableInQuarantineStaysIfAFunctionNamesItAndNoLiveTableHasItsName) {
  MakeTables({"scratch.tmp_1", "scratch.tmp_made_anew"});
  Configure(kQuarantineBriefly);
  RunOnce();
  MakeTables({"scratch.tmp_made_anew"});
  Function("public.f", "TRUNCATE tmp_1, tmp_made_anew;");
  RunOnce();
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_1"));
}

TEST_F(ReferencesTest, AFunctionThatIsCreatedAfterThePlanStillCounts) {
  MakeTables({"scratch.tmp_1"});
  Serve();
  Sql turn = Holding("SELECT pg_advisory_xact_lock(1952606051, 0)");
  Process run(CollectCommand());
  ASSERT_TRUE(SomeSession("wait_event = 'advisory'"));
  Function("public.f", "TRUNCATE tmp_1;");
  turn("COMMIT");
  EXPECT_EQ(run.Wait().status, 3);
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
}

}  // namespace
}  // namespace tablegc::testing
