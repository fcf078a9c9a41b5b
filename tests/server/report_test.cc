// `tablegcd report`, on a warehouse that someone has inherited.

#include "tests/server/people.h"

namespace tablegc::testing {
namespace {

class ReportTest : public PeopleTest {
 protected:
  ReportTest() {
    app_.Repeat(10, 28,
                "CREATE TABLE public.copy_of_x_202403# AS SELECT generate_series(1, 3000) a;"
                "CREATE TABLE scratch.t#_bak (a text PRIMARY KEY); CREATE TABLE scratch.u#_old2 ();"
                "CREATE SCHEMA pr_# CREATE TABLE t_1 (a int) CREATE VIEW v AS TABLE t_1");
    app_(
        "CREATE TABLE public.events (day date) PARTITION BY RANGE (day); CREATE TABLE "
        "public.orders (a int);"
        "CREATE TABLE public.events_now PARTITION OF public.events FOR VALUES FROM ('2024-02-01') "
        "TO (MAXVALUE);"
        "CREATE TABLE scratch.x_older_users (); CREATE VIEW public.needs AS TABLE scratch.t10_bak");
    app_.Repeat(10, 28,
                "CREATE TABLE public.events_202401# PARTITION OF public.events FOR VALUES FROM "
                "('2024-01-#') TO (date '2024-01-#' + 1)");
  }
};

TEST_F(ReportTest, ItShowsEachFamilyOnceOnTwoScreensAndWritesNothing) {
  const int64_t transaction = admin_.Int("SELECT txid_current()");
  const Ended report = Daemonless("report", {});
  EXPECT_EQ(admin_.Int("SELECT txid_current()"), transaction + 1);
  ASSERT_EQ(report.status, 0) << report.err;
  ExpectFits(report.out);
  EXPECT_THAT(LinesOf(report.out), SizeIs(::testing::Le(48)));
  EXPECT_THAT(
      Unwrapped(report.out),
      AllOf(HasSubstr(" MB in 99 tables"), HasSubstr("################"),
            HasSubstr("view public.needs depends on it"), HasSubstr("age_from: partition_bound"),
            HasSubstr("the counters prove nothing"), HasSubstr("no sweep is suggested")));
}

TEST_F(ReportTest, ItsSizesAreTrueAndItsRulesSelectItsFamilies) {
  const Json report(Daemonless("report", {"--json"}).out);
  EXPECT_THAT(
      report.Each("families", "look"),
      ElementsAre("LOOK_COPIES", "LOOK_COPIES", "LOOK_SCHEMAS", "LOOK_PARTITIONS", "LOOK_COPIES"));
  EXPECT_EQ(report.Int("size_bytes"),
            admin_.Int("SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' "
                       "AND relname ~ '^copy_of|_bak$'"));
  EXPECT_THAT(report.Each("families", "confidence"), Each(Not("CONFIDENCE_HIGH")));
  EXPECT_THAT(report.Each("families", "blocked_count"), ElementsAre("0", "1", "0", "0", "0"));
  EXPECT_THAT(report.Each("families", "read_count"), Each("0"));

  const Service tried("postgres: " + server_.Conninfo() + "\n" + report.Text("rules_yaml"));
  EXPECT_THAT(tried.Ask({"plan"}).Each("plans.0.rules", "matched_count"), Each("19"));
  EXPECT_EQ(tried.Ask({"suggest"}).Text("rules_yaml"), report.Text("rules_yaml"));
}

TEST_F(ReportTest, ItsRulesSelectNothingThatItHasNotListed) {
  app_(R"(CREATE SCHEMA pr_reviews CREATE TABLE live (); CREATE TABLE scratch."LR$a_bak" ())");
  const Service tried("postgres: " + server_.Conninfo() + "\n" +
                      Json(Daemonless("report", {"--json"}).out).Text("rules_yaml"));
  EXPECT_EQ(tried.Ask({"why", "pr_reviews.live"}).Text("table.reason"), "REASON_UNMANAGED");
  EXPECT_EQ(tried.Ask({"why", R"(scratch."LR$a_bak")"}).Text("table.reason"), "REASON_EXCLUDED");
  EXPECT_THAT(tried.Ask({"plan"}).Each("plans.0.rules", "matched_count"), Each("19"));
}

TEST_F(ReportTest, ItWorksOnAStandbyAndForARoleWithNoRights) {
  admin_("CREATE ROLE visitor LOGIN");
  Serve("");
  const PostgresServer standby(server_, "copy", "");
  const Ended report = Execute({{Tablegcd(), "report", "--postgres", standby.Conninfo("visitor")}});
  EXPECT_THAT(report.out, HasSubstr("19 backup tables")) << report.err;
  EXPECT_THAT(report.err, AllOf(HasSubstr("standby"), HasSubstr("holds and leases are not shown")));
}

TEST_F(ReportTest, ItsCsvHasNoFormulaAndIsAListForOtherCommands) {
  app_(R"(CREATE SCHEMA "=job_1+1" CREATE TABLE "@a,""b_bak" ())");
  const Ended csv = Daemonless("report", {"--csv", "--schema", "=*"});
  EXPECT_THAT(
      LinesOf(csv.out),
      ElementsAre(
          ::testing::StartsWith("table_name,"),
          ::testing::StartsWith(R"("""=job_1+1"".""@a,""""b_bak""",table,'=job_1+1.*_bak*,)"), ""));
  EXPECT_THAT(Daemonless("do", {"hold", "--from", "-"}, csv.out).out, HasSubstr("Held 1 table."));
  EXPECT_THAT(Daemonless("report", {"--schema", "=*"}).out, HasSubstr("it is held"));
}

}  // namespace
}  // namespace tablegc::testing
