// What owners can do in SQL.

#include "tests/server/people.h"

namespace tablegc::testing {
namespace {

class OwnersTest : public PeopleTest {
 protected:
  OwnersTest() {
    app_.Repeat(1, 3, "CREATE TABLE scratch.tmp_# ()");
    admin_("CREATE ROLE other LOGIN; GRANT other TO gc; GRANT ALL ON SCHEMA scratch TO other");
    server_.Connect("other")("CREATE TABLE scratch.tmp_theirs ()");
  }

  std::vector<std::string> Mine() {
    return app_.Column(
        "SELECT concat_ws(' ', name, state, reason, action, round(date_part('epoch', due_at - "
        "now()) / 3600))"
        " FROM tablegc.my_tables ORDER BY name");
  }
  std::string Error(const std::string& sql) { return app_.Try(sql).ToString(); }
};

TEST_F(OwnersTest, TheySeeWhatWillHappenToTheirOwnTablesAndWhen) {
  const Service& service =
      Serve("rules: [{name: tmp, tables: 'tmp_*', older_than: 2d, action: quarantine}]");
  app_(
      "SELECT tablegc.hold('scratch.tmp_1', 'audit'), tablegc.lease('scratch.tmp_2', '3 hours'); "
      "CREATE TABLE scratch.tmp_4 ()");
  EXPECT_THAT(Mine(), ElementsAre("scratch.tmp_1 held held", "scratch.tmp_2 leased leased 3",
                                  "scratch.tmp_3 kept too_young quarantine 48",
                                  "scratch.tmp_4 unknown not_surveyed"));

  const std::string mail = service.Cli({"upcoming", "--within", "3d"}).out;
  ExpectFits(mail);
  EXPECT_THAT(mail, AllOf(HasSubstr("Owned by app"), HasSubstr("Owned by other"),
                          HasSubstr("scratch.tmp_3, scratch.tmp_4"), Not(HasSubstr("tmp_1"))));
  EXPECT_THAT(service.Ask({"upcoming", "--within", "1d"}).Each("tables", "name"),
              ElementsAre("scratch.tmp_2"));

  service.Ask({"release", "scratch.tmp_2"});
  Collect();
  EXPECT_THAT(Mine(), Contains("scratch.tmp_2 quarantined quarantined drop 24"));
}

TEST_F(OwnersTest, TheyHoldWhatTheyOwnAndLiftNoOperatorsHold) {
  const Service& service = Serve();
  for (const std::string verb : {"hold", "unhold", "unlease"}) {
    EXPECT_THAT(Error("SELECT tablegc." + verb + "('scratch.tmp_theirs')"),
                HasSubstr("only the owner"));
  }
  service.Ask({"hold", "scratch.tmp_1", "--note", "lawsuit"});
  app_(
      "SELECT tablegc.hold('scratch.tmp_1', 'mine'), tablegc.hold('scratch.tmp_2'), "
      "tablegc.hold('scratch.tmp_3')");
  EXPECT_THAT(Error("SELECT tablegc.unhold('scratch.tmp_1')"), HasSubstr("only an operator"));
  EXPECT_EQ(service.Ask({"why", "scratch.tmp_1"}).Text("table.hold.note"), "lawsuit");
  app_(
      "SELECT tablegc.lease('scratch.tmp_3', '1 day'); SELECT tablegc.unhold('scratch.tmp_3'), "
      "tablegc.unlease('scratch.tmp_3')");
  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_1", "tmp_2"));
}

TEST_F(OwnersTest, AHoldOnASchemaKeepsAllInIt) {
  Serve();
  app_("SELECT tablegc.hold_schema('scratch', 'audit')");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  app_("SELECT tablegc.unhold_schema('scratch')");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 4);
}

TEST_F(OwnersTest, AHoldOnASchemaKeepsWhatHasBeenQuarantinedFromIt) {
  const Service& service = Serve(kQuarantineTmp);
  Collect();
  service.Ask({"release", "--rule", "tmp", "--yes"});
  app_("SELECT tablegc.hold_schema('scratch')");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  EXPECT_THAT(Why("scratch.tmp_1"), HasSubstr("its old schema scratch is held"));
  app_("SELECT tablegc.unhold_schema('scratch')");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 4);
}

TEST_F(OwnersTest, AnOperatorsHoldInBulkReplacesTheirs) {
  const Service& service = Serve();
  app_("SELECT tablegc.hold('scratch.tmp_1')");
  service.Ask({"hold", "--match", "tmp_*", "--yes"});
  EXPECT_THAT(Error("SELECT tablegc.unhold('scratch.tmp_1')"), HasSubstr("only an operator"));
  service.Ask({"hold", "--rule", "mistyped", "--yes"}, 1);
}

TEST_F(OwnersTest, AHoldWaitsForBatchesOnlyAsItCommits) {
  Serve("limits: {retry_for: 100ms}\n" + kDropTmp);
  Sql owner = Holding("SELECT tablegc.hold('scratch.tmp_1')");
  EXPECT_EQ(Collect(3).Int("runs.0.dropped_count"), 3);
  admin_("BEGIN; LOCK tablegc.gate IN SHARE MODE");
  EXPECT_EQ(owner.Try("SET LOCAL lock_timeout = 50; COMMIT").code(), absl::StatusCode::kAborted);
}

TEST_F(OwnersTest, AnOperatorBoundsTheLengthOfLeases) {
  const Service& service = Serve("min_lease: 10m\nmax_lease: 30d");
  for (const std::string ttl : {"30", "3m"}) {
    EXPECT_THAT(Error("SELECT tablegc.lease('scratch.tmp_1', '" + ttl + "')"),
                HasSubstr("min_lease is 00:10:00"));
  }
  EXPECT_THAT(Error("SELECT tablegc.lease_schema('scratch', '1 year')"),
              HasSubstr("max_lease is 30 days"));
  app_("SELECT tablegc.lease('scratch.tmp_1', '30 days')");
  EXPECT_THAT(service.Cli({"register", "scratch.tmp_2", "--ttl", "3m"}).err,
              HasSubstr("min_lease is 10 minutes"));
  EXPECT_THAT(service.Cli({"renew", "scratch.tmp_1", "--ttl", "31d"}).err,
              HasSubstr("max_lease is 30 days"));
}

}  // namespace
}  // namespace tablegc::testing
