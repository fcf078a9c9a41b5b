// Each test does what tablegc advises, and checks that it helps and harms nothing.

#include "re2/re2.h"
#include "tests/server/tree_fixture.h"

namespace tablegc::testing {
namespace {

class AdviceTest : public TreeTest {
 protected:
  // Runs the statements that `why` prints for the table.
  void Follow(const std::string& table) {
    std::string statements;
    ASSERT_TRUE(RE2::PartialMatch(Why(table), "Run: (.*;)", &statements)) << Why(table);
    admin_(statements);
  }
};

TEST_F(AdviceTest, NoOptionTakesTheLogThatAKilledRepacksTriggerWritesTo) {
  // Create the log table and the trigger as pg_repack leaves them. The test cannot use the
  // extension itself, which is installed for only one server version.
  app_("CREATE TABLE public.live (id int PRIMARY KEY); CREATE SCHEMA repack");
  const std::string log = "repack.log_" + app_.Text("SELECT 'public.live'::regclass::oid");
  app_(
      fmt::format("CREATE TABLE {0} (id int); CREATE FUNCTION repack.repack_trigger() RETURNS "
                  "trigger LANGUAGE plpgsql"
                  " AS 'BEGIN INSERT INTO {0} VALUES (NEW.id); RETURN NULL; END';"
                  "CREATE TRIGGER repack_trigger AFTER INSERT ON public.live FOR EACH ROW EXECUTE "
                  "FUNCTION repack.repack_trigger()",
                  log));
  service_.emplace("managed_schemas: repack\npostgres: " + server_.Conninfo() +
                   "\nrules: [{name: all, tables: '*', older_than: 0s, action: drop, "
                   "allow_extension_tables: true}]");

  Collect(3);
  EXPECT_EQ(app_.Try("INSERT INTO public.live VALUES (1)"), absl::OkStatus());
  EXPECT_THAT(Why(log), AllOf(HasSubstr("pg_repack on public.live"), Not(HasSubstr("allow_"))));
  // pg_repack's real trigger function is written in C, so its body names no table.
  app_("DROP FUNCTION repack.repack_trigger CASCADE");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(AdviceTest, AnOwnerThatHasRevokedItsOwnRightsGetsAGrantThatWorks) {
  app_("CREATE TABLE tmp_frozen (); CREATE TABLE tmp_other (); REVOKE ALL ON tmp_frozen FROM app");
  Serve();
  EXPECT_EQ(Collect(3).Int("runs.0.dropped_count"), 1);

  Follow("scratch.tmp_frozen");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(AdviceTest, AMembershipThatIsNotInheritedGetsAGrantThatWorks) {
  app_("CREATE TABLE tmp_1 ()");
  Serve();
  admin_(admin_.Int("SHOW server_version_num") >= 160000 ? "GRANT app TO gc WITH INHERIT FALSE"
                                                         : "ALTER ROLE gc NOINHERIT");

  Follow("scratch.tmp_1");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(AdviceTest, ASuperusersTableIsHandedOverAndNoSuperuserIsGranted) {
  admin_("CREATE TABLE tmp_1 ()");
  Serve();

  Follow("scratch.tmp_1");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_FALSE(server_.Connect("gc").Try("SET ROLE postgres").ok());
}

TEST_F(AdviceTest, APartitionThatTakesRowsIsNeverToldToBeDetached) {
  app_(
      "CREATE TABLE public.events (a int) PARTITION BY LIST (a);"
      "CREATE TABLE tmp_rest PARTITION OF public.events DEFAULT");
  Serve();

  EXPECT_THAT(Why("scratch.tmp_rest"),
              AllOf(HasSubstr("goes with its parent"), Not(HasSubstr("detach"))));
}

TEST_F(AdviceTest, APublishedTableGoesOnceItIsOutOfItsPublication) {
  app_("CREATE TABLE tmp_1 (); CREATE PUBLICATION feed FOR TABLE tmp_1");
  Serve();
  EXPECT_THAT(Why("scratch.tmp_1"),
              AllOf(HasSubstr("take it out of the publication"), Not(HasSubstr("allow_"))));

  app_("ALTER PUBLICATION feed DROP TABLE tmp_1");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(AdviceTest, BothWaysOutForARenamedLeaseDoWhatTheySay) {
  app_("CREATE TABLE a (); CREATE TABLE b ()");
  Service& service = Serve("");
  service.Ask({"register", "scratch.a", "scratch.b", "--ttl", "1ms"});
  app_("ALTER TABLE a RENAME TO kept; ALTER TABLE b RENAME TO garbage");
  EXPECT_THAT(Why("scratch.kept"), HasSubstr("Unregister it to keep it, or register it again"));

  service.Ask({"unregister", "scratch.kept"});
  service.Ask({"register", "scratch.garbage", "--ttl", "1ms"});
  Collect();
  EXPECT_THAT(Tables(), ElementsAre("kept"));
}

TEST_F(AdviceTest, StartingPausedAfterTheSchemaHasVanishedSavesWhatWasHeld) {
  app_("CREATE TABLE tmp_held ()");
  Serve(kDropTmp + "survey_interval: 1s").Ask({"hold", "scratch.tmp_held"});
  admin_("DROP SCHEMA tablegc CASCADE");
  EXPECT_TRUE(Eventually([&] {
    return service_->Cli({"status"}).out.find("start_paused: true") != std::string::npos;
  }));

  service_.emplace(Config(kDropTmp + "start_paused: true"));
  Collect(3);
  service_->Ask({"hold", "scratch.tmp_held"});
  service_->Ask({"resume"});
  Collect();
  EXPECT_TRUE(Exists("tmp_held"));
}

}  // namespace
}  // namespace tablegc::testing
