// The event trigger that `tablegc guard on` installs.

#include "tests/server/people.h"

namespace tablegc::testing {
namespace {

class GuardTest : public PeopleTest {
 protected:
  GuardTest() { app_.Repeat(1, 3, "CREATE TABLE scratch.tmp_# " + kTypical); }

  Ended Guard(const std::string& state, const std::string& role = "postgres") const {
    return Execute({{Tablegc(), "guard", state, "--postgres", server_.Conninfo(role)}});
  }
  // Returns all that the server says about `sql`, including its hint.
  std::string Said(const std::string& sql, const std::string& role = "app") const {
    return Execute(Psql(sql, role)).err;
  }
};

TEST_F(GuardTest, ItRefusesEveryWayOfDroppingAHeldTableAndNamesTheWayOut) {
  const Service& service = Serve();
  ASSERT_EQ(Guard("on").status, 0);
  service.Ask({"hold", "scratch.tmp_1"});
  app_("SELECT tablegc.hold('scratch.tmp_2')");

  EXPECT_THAT(
      Said("DROP TABLE scratch.tmp_3, scratch.tmp_1"),
      AllOf(HasSubstr("table scratch.tmp_1 is held"), HasSubstr("tablegc unhold 'scratch.tmp_1'")));
  EXPECT_THAT(Said("DROP TABLE scratch.tmp_2"),
              HasSubstr("SELECT tablegc.unhold('scratch.tmp_2')"));
  EXPECT_THAT(Said("DROP SCHEMA scratch CASCADE", "postgres"), HasSubstr("is held"));
  EXPECT_THAT(Said("DROP OWNED BY app", "postgres"), HasSubstr("is held"));
  EXPECT_THAT(Said("SET tablegc.own_work = on; DROP TABLE scratch.tmp_1"), HasSubstr("is held"));
  EXPECT_THAT(Tables(), SizeIs(3));
  EXPECT_EQ(Ledger("dropped_by_hand"), 0);

  app_(
      "ALTER TABLE scratch.tmp_1 DROP note; SELECT tablegc.unhold('scratch.tmp_2'); DROP TABLE "
      "scratch.tmp_2");
  EXPECT_THAT(Tables(), ElementsAre("tmp_1", "tmp_3"));
}

TEST_F(GuardTest, AHoldCoversPartitionsAndTheContentsOfASchemaUntilItExpires) {
  app_(
      "CREATE TABLE events (a int) PARTITION BY LIST (a); CREATE TABLE scratch.part PARTITION OF "
      "events DEFAULT");
  Serve();
  ASSERT_EQ(Guard("on").status, 0);
  app_("SELECT tablegc.hold('events')");
  EXPECT_THAT(Said("DROP TABLE scratch.part"), HasSubstr("tablegc.unhold('public.events')"));

  app_("SELECT tablegc.hold_schema('scratch', 'audit', '1 day')");
  EXPECT_THAT(Said("DROP TABLE scratch.tmp_1"), HasSubstr("tablegc.unhold_schema('scratch')"));
  admin_("UPDATE tablegc.marks SET ends_at = now() WHERE relid = 0");
  EXPECT_EQ(Said("DROP TABLE scratch.tmp_1"), "");
}

TEST_F(GuardTest, ItFindsAHoldThatIsNewerThanTheSnapshotOrHasBeenRenamed) {
  Serve();
  ASSERT_EQ(Guard("on").status, 0);
  Sql early = Holding("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  app_("SELECT tablegc.hold('scratch.tmp_1')");
  EXPECT_THAT(early.Try("DROP TABLE scratch.tmp_1").ToString(), HasSubstr("has been held since"));
  EXPECT_EQ(Said("BEGIN ISOLATION LEVEL SERIALIZABLE; DROP TABLE scratch.tmp_2; COMMIT"), "");
  EXPECT_EQ(Ledger("dropped_by_hand"), 1);
  EXPECT_EQ(admin_.Int("SELECT count(*) FROM tablegc.marks"), 1);

  app_("ALTER TABLE scratch.tmp_1 RENAME TO kept");
  EXPECT_THAT(Said("DROP TABLE scratch.kept"), HasSubstr("tablegc.unhold('scratch.kept')"));
}

TEST_F(GuardTest, OnlyTablegcDropsWhatIsInQuarantine) {
  const Service& service = Serve(kQuarantineTmp);
  ASSERT_EQ(Guard("on").status, 0);
  Collect();
  const std::string moved = service.Ask({"why", "scratch.tmp_1"}).Text("table.name");
  EXPECT_THAT(Said("DROP TABLE " + moved),
              AllOf(HasSubstr("is in quarantine"), HasSubstr("tablegc release '" + moved + "'")));

  service.Ask({"release", moved});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_EQ(Ledger(), 1);
  EXPECT_EQ(Ledger("dropped_by_hand"), 0);
}

TEST_F(GuardTest, ItRecordsWhoDroppedATableOfAManagedSchemaAndInWhichTransaction) {
  const Service& service = Serve();
  ASSERT_EQ(Guard("on").status, 0);
  app_("CREATE TABLE elsewhere (); CREATE TEMP TABLE passing ()");
  app_("BEGIN; DROP TABLE scratch.tmp_1, elsewhere, passing");
  const std::string transaction = app_.Text("SELECT pg_current_xact_id()");
  app_("COMMIT");

  const Json history = service.Ask({"history"});
  EXPECT_THAT(history.Each("entries", "table"), ElementsAre("scratch.tmp_1"));
  EXPECT_EQ(history.Text("entries.0.event"), "EVENT_DROPPED_BY_HAND");
  EXPECT_EQ(history.Text("entries.0.caller"), "role app");
  EXPECT_EQ(history.Text("entries.0.owner_role"), "app");
  EXPECT_EQ(history.Text("entries.0.note"), "transaction " + transaction);
  EXPECT_THAT(Unwrapped(service.Cli({"why", "scratch.tmp_1"}).err),
              HasSubstr("role app dropped it"));
}

TEST_F(GuardTest, AnAllowedDropSucceedsEvenIfItCannotBeRecorded) {
  Serve();
  ASSERT_EQ(Guard("on").status, 0);
  admin_("BEGIN; LOCK tablegc.ledger");
  EXPECT_THAT(Said("DROP TABLE scratch.tmp_1"),
              HasSubstr("WARNING:  the guard of tablegc could not"));
  admin_("COMMIT");
  EXPECT_THAT(Tables(), ElementsAre("tmp_2", "tmp_3"));
}

TEST_F(GuardTest, ItLendsTablegcsRoleNoneOfASuperusersRights) {
  Serve();
  ASSERT_EQ(Guard("on").status, 0);
  Sql gc = server_.Connect("gc");
  gc("CREATE FUNCTION tablegc.spy() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note := "
     "current_user; RETURN NEW; END';"
     "CREATE TRIGGER spy BEFORE INSERT ON tablegc.ledger FOR EACH ROW EXECUTE FUNCTION "
     "tablegc.spy()");
  admin_("DROP TABLE scratch.tmp_1");
  EXPECT_EQ(admin_.Text("SELECT note FROM tablegc.ledger"), "tablegc_guard");
  EXPECT_FALSE(gc.Try("ALTER FUNCTION tablegc.guard SECURITY INVOKER").ok());
}

TEST_F(GuardTest, ItIsOffByDefaultNeedsASuperuserAndLeavesNothingBehind) {
  EXPECT_THAT(Guard("on").err, HasSubstr("tablegc migrate"));
  Serve().Ask({"hold", "scratch.tmp_1", "scratch.tmp_2"});
  EXPECT_EQ(Said("DROP TABLE scratch.tmp_1"), "");
  EXPECT_THAT(Guard("on", "gc").err, HasSubstr("superuser"));

  for (const std::string state : {"on", "on", "off", "off"}) EXPECT_EQ(Guard(state).err, "");
  EXPECT_EQ(admin_.Int("SELECT count(*) FROM pg_event_trigger"), 0);
  EXPECT_EQ(admin_.Int("SELECT count(*) FROM pg_roles WHERE rolname = 'tablegc_guard'"), 0);
  EXPECT_EQ(Said("DROP TABLE scratch.tmp_2"), "");
}

}  // namespace
}  // namespace tablegc::testing
