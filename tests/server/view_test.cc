// Views, materialized views and foreign tables.

#include "tests/server/schema_fixture.h"

namespace tablegc::testing {
namespace {

const std::string kAllKinds = "kinds: [table, view, materialized_view, foreign_table], ";

class ViewTest : public SchemaTest {
 protected:
  ViewTest() { Make("CREATE TABLE public.orders (id int); INSERT INTO public.orders VALUES (1)"); }

  void MakeOneOfEachKind() {
    admin_(
        "CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;"
        "GRANT USAGE ON FOREIGN SERVER nowhere TO app");
    Make(
        "CREATE VIEW tmp_view AS TABLE public.orders; CREATE MATERIALIZED VIEW tmp_sums AS TABLE "
        "public.orders;"
        "CREATE INDEX ON tmp_sums (id); CREATE FOREIGN TABLE tmp_far (id int) SERVER nowhere");
  }

  std::vector<std::string> Relations() {
    return admin_.Column(
        "SELECT relname FROM pg_class WHERE relnamespace = 'scratch'::regnamespace AND relkind <> "
        "'i' ORDER BY 1");
  }
};

TEST_F(ViewTest, LeftoversOfEveryKindGoOnlyWithKinds) {
  MakeOneOfEachKind();
  Make("CREATE TABLE tmp_a (); CREATE TABLE tmp_b (); CREATE VIEW tmp_on_b AS TABLE tmp_b");
  Service& service = Serve(kDropTmp);
  Collect(3);
  EXPECT_THAT(Relations(), SizeIs(5));
  EXPECT_THAT(Why("scratch.tmp_view"), HasSubstr("no rule matches it"));
  EXPECT_THAT(Why("scratch.tmp_b"), HasSubstr("set take_along: [views] in rule tmp"));

  service.Reload(Config(TmpRule(kAllKinds + "action: drop")));
  const Json result = Collect();

  EXPECT_THAT(Relations(), IsEmpty());
  EXPECT_EQ(result.Int("runs.0.dropped_count"), 1);
  EXPECT_EQ(CountOf(result, "runs.0.other_dropped", "VIEW"), 2);
  EXPECT_EQ(service.Ask({"history", "scratch.tmp_far"}).Text("entries.0.kind"),
            "KIND_FOREIGN_TABLE");
}

TEST_F(ViewTest, TheyGoAndReturnWithoutWaitingForTheTablesThatTheyRead) {
  MakeOneOfEachKind();
  const std::string before = Dump();
  Service& service = Serve(TmpRule(kAllKinds + "action: quarantine, keep_for: 1ms"));
  Sql migration = Holding("LOCK public.orders");
  Collect();
  EXPECT_THAT(Relations(), IsEmpty());
  service.Ask({"restore", "--run", "1"});
  migration("COMMIT");
  EXPECT_EQ(Dump(), before);

  service.Ask({"unhold", "scratch.tmp_view", "scratch.tmp_sums", "scratch.tmp_far"});
  migration("BEGIN; LOCK public.orders");
  Collect();
  Collect();
  EXPECT_EQ(Ledger("dropped"), 3);
}

TEST_F(ViewTest, TheyTakeLeasesInSqlAndAReaderOrAnOpenLeaseKeepsThem) {
  MakeOneOfEachKind();
  Serve(TmpRule(kAllKinds + "action: drop") + "limits: {retry_for: 200ms}");
  Sql job = Holding(
      "SELECT tablegc.lease('scratch.tmp_sums', '1 hour'), tablegc.lease('scratch.tmp_far', '1 "
      "hour')");
  Sql reader = Holding("TABLE scratch.tmp_view");
  EXPECT_THAT(Collect(3).Each("runs.0.set_aside", "reason"),
              AllOf(SizeIs(3), Each("REASON_LOCKED")));
  job("COMMIT");
  reader("COMMIT");

  Collect();
  EXPECT_THAT(Relations(), ElementsAre("tmp_far", "tmp_sums"));
}

TEST_F(ViewTest, NothingProvesAViewIdleAndAReplacedOneIsNew) {
  MakeOneOfEachKind();
  Make("CREATE VIEW old_a AS SELECT 1 AS n; CREATE VIEW old_b AS SELECT 1 AS n");
  Serve("survey_interval: 1s\nrules:\n- {name: idle, tables: 'tmp_*', " + kAllKinds +
        "idle_for: 1ms, action: drop}\n"
        "- {name: old, tables: 'old_*', kinds: view, older_than: 3s, action: drop}");
  ASSERT_TRUE(Eventually([&] { return StateOf("scratch.old_b") == "TABLE_STATE_DUE"; }));
  Make("CREATE OR REPLACE VIEW old_b AS SELECT 2 AS n");

  Collect();

  EXPECT_THAT(Relations(), ElementsAre("old_b", "tmp_far", "tmp_view"));
  EXPECT_THAT(Why("scratch.tmp_view"), HasSubstr("counts no use of a view"));
}

TEST_F(ViewTest, ATableTakesItsViewsAlongAndBringsThemBack) {
  Make(
      "CREATE TABLE tmp_t (id int); CREATE VIEW report AS TABLE tmp_t UNION TABLE public.orders;"
      "CREATE SCHEMA job_1; CREATE VIEW job_1.above AS TABLE report");
  const std::string before = Dump();
  Service& service = Serve(TmpRule("take_along: views, action: quarantine, keep_for: 1ms"));
  EXPECT_THAT(service.Cli({"plan"}).out,
              AllOf(HasSubstr("scratch.report"), HasSubstr("job_1.above")));
  Collect();
  EXPECT_THAT(Relations(), IsEmpty());

  service.Ask({"restore", "scratch.tmp_t"});
  EXPECT_EQ(Dump(), before);

  service.Ask({"unhold", "scratch.tmp_t"});
  Collect();
  Collect();
  EXPECT_EQ(Ledger("dropped"), 3);
}

TEST_F(ViewTest, AnEarlierRuleThatOnlyReportsAViewKeepsItFromBeingTakenAlong) {
  Make("CREATE TABLE tmp_a (); CREATE VIEW report AS TABLE tmp_a");
  Serve(
      "rules: [{name: watch, tables: report, kinds: view, action: report},"
      " {name: tmp, tables: 'tmp_*', older_than: 0s, take_along: views, action: drop}]");

  EXPECT_EQ(Collect(3).Int("runs.0.dropped_count"), 0);
  EXPECT_THAT(Relations(), ElementsAre("report", "tmp_a"));
}

TEST_F(ViewTest, ALargeTreeTakesItsViewsAlongInSteps) {
  CreateTree(60);
  Make("CREATE VIEW whole AS TABLE tmp_p; CREATE VIEW piece AS TABLE tmp_p_30");
  const std::string before = Dump();
  Service& service = Serve(TmpRule("take_along: views, action: quarantine") + kFewLocks);
  Collect();
  service.Ask({"restore", "scratch.tmp_p"});
  EXPECT_EQ(Dump(), before);

  service.Ask({"unhold", "scratch.tmp_p"});
  service.Reload(Config(TmpRule("take_along: views, action: drop") + kFewLocks));
  Collect();
  EXPECT_THAT(Relations(), IsEmpty());
}

TEST_F(ViewTest, OneViewThatMayNotGoKeepsTheTableAndItsOtherViews) {
  admin_("SET ROLE app");
  admin_.Repeat(1, 5, "CREATE TABLE tmp_# (id int); CREATE VIEW first_# AS TABLE tmp_#");
  Make(
      "CREATE VIEW held AS TABLE first_1; CREATE VIEW leased AS TABLE tmp_2; CREATE VIEW excluded "
      "AS TABLE tmp_3;"
      "CREATE VIEW public.unmanaged AS TABLE first_4; CREATE MATERIALIZED VIEW with_rows AS TABLE "
      "tmp_5");
  const std::string before = Dump();
  Service& service = Serve(TmpRule("take_along: views, action: drop") + "exclude: excluded");
  service.Ask({"hold", "scratch.held"});
  service.Ask({"register", "scratch.leased", "--ttl", "1h"});

  Collect(3);

  EXPECT_EQ(Dump(), before);
}

}  // namespace
}  // namespace tablegc::testing
