// `tablegc quarantine`.

#include "tests/server/ways_in.h"

namespace tablegc::testing {
namespace {

class ByHandTest : public WaysInTest {};

TEST_F(ByHandTest, TheNamedTableLeavesAndReturnsAndNoRuleSelectsAnythingBesideIt) {
  MakeTables({"orders_old", "tmp_due"});
  const Service& service = Serve();

  const Json run =
      service.Ask({"quarantine", "scratch.orders_old", "--for", "7d", "--note", "replaced"});

  EXPECT_EQ(run.Int("quarantined_count"), 1);
  EXPECT_THAT(Tables(), ElementsAre("tmp_due"));
  EXPECT_EQ(service.Ask({"history", "scratch.orders_old"}).Text("entries.0.note"), "replaced");
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
  EXPECT_EQ(service.Ask({"why", "scratch.orders_old"}).Text("table.quarantine.keep_for"),
            "604800s");
  service.Ask({"restore", "--run", run.Text("id")});
  EXPECT_EQ(admin_.Int("TABLE scratch.orders_old"), 1);
}

TEST_F(ByHandTest, ANameWithTwoMeaningsIsRefusedButAHoldTakesBoth) {
  MakeTables({"orders"});
  Make(R"(CREATE TABLE "Orders" (); CREATE SCHEMA job; CREATE SCHEMA "Job")");
  const auto expect_refused = [this](const Arguments& command, const std::string& meaning) {
    const Ended ended = WithoutConfiguration(command);
    EXPECT_EQ(ended.status, 1) << command.front();
    EXPECT_THAT(Unwrapped(ended.err), HasSubstr("could mean " + meaning)) << command.front();
  };
  const std::string both = R"(scratch.orders or scratch."Orders")";

  expect_refused({"quarantine", "scratch.Orders", "--for", "1d"}, both);
  expect_refused({"register", "scratch.Orders", "--ttl", "1h"}, both);
  expect_refused({"register", "--whole-schema", "Job", "--ttl", "1h"}, R"(job or "Job")");
  ASSERT_EQ(WithoutConfiguration({"quarantine", "scratch.orders", "--for", "1d"}).status, 0);
  for (const std::string command : {"release", "unregister", "unhold", "waive-archive", "restore"})
    expect_refused({command, "scratch.Orders"}, both);

  EXPECT_THAT(WithoutConfiguration({"hold", "scratch.Orders"}).out, HasSubstr("Held 2 tables"));
  EXPECT_THAT(WithoutConfiguration({"hold", "scratch.Orders", "scratch.\"Orders\""}).out,
              HasSubstr("Held 2 tables"));
  EXPECT_EQ(WithoutConfiguration({"unhold", "SCRATCH.ORDERS"}).status, 0);
}

TEST_F(ByHandTest, ARenewalOfANameWithTwoMeaningsLengthensBothLeasesAndShortensNeither) {
  Make(R"(CREATE TABLE a (); CREATE TABLE "A" (); CREATE TABLE b (); CREATE TABLE "B" ())");
  const Service& service = Serve();
  service.Ask({"register", "scratch.a", "scratch.\"A\"", "scratch.b", "--ttl", "1h"});

  service.Ask({"renew", "scratch.A", "scratch.B", "--ttl", "1d"});
  service.Ask({"renew", "scratch.A", "--ttl", "2h"});

  for (const std::string table : {"scratch.a", "scratch.\"A\"", "scratch.b"})
    EXPECT_EQ(service.Ask({"why", table}).Text("table.lease.ttl"), "86400s") << table;
}

TEST_F(ByHandTest, ItNeverDropsAndALaterRunDoes) {
  MakeTables({"a", "b"});
  ASSERT_EQ(WithoutConfiguration({"quarantine", "scratch.a", "--for", "1ms"}).status, 0);

  const Ended again = WithoutConfiguration({"quarantine", "scratch.a", "scratch.b", "--for", "1d"});

  EXPECT_EQ(again.status, 3) << again.out << again.err;
  EXPECT_THAT(Unwrapped(again.out), HasSubstr("--for does not lengthen"));
  EXPECT_EQ(WithoutConfiguration({"quarantine", "scratch.b", "--for", "1d"}).status, 0);
  EXPECT_THAT(Quarantined(), ElementsAre("a", "b"));
  EXPECT_EQ(WithoutConfiguration({"run", "--yes"}).status, 0);
  EXPECT_THAT(Quarantined(), ElementsAre("b"));
}

TEST_F(ByHandTest, NoSweepEndsAQuarantineThatWasBegunByHand) {
  MakeTables({"a"});
  ASSERT_EQ(WithoutConfiguration({"quarantine", "scratch.a", "--for", "1ms"}).status, 0);

  for (const Arguments& how :
       {Arguments{"--quarantine", "1ms"}, {"--archive-to", files_ / "archives"}}) {
    const Ended sweep = Sweep({"--schema", "scratch", "--match", "tmp_*", how[0], how[1]});
    EXPECT_EQ(sweep.status, 0) << sweep.out << sweep.err;
    EXPECT_THAT(Quarantined(), ElementsAre("a"));
  }
}

TEST_F(ByHandTest, AFunctionThatNamesAQuarantinedTableKeepsItWhoeverMovedIt) {
  MakeTables({"by_hand", "swept", "unnamed"});
  WithoutConfiguration({"quarantine", "scratch.by_hand", "scratch.unnamed", "--for", "1ms"});
  Sweep({"--schema", "scratch", "--match", "swept", "--quarantine", "1ms"});
  Make(R"(CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql
          AS 'BEGIN PERFORM FROM scratch.by_hand, scratch.swept; END')");

  const Ended run = WithoutConfiguration({"run", "--yes"});

  EXPECT_THAT(Quarantined(), ElementsAre("by_hand", "swept")) << run.out << run.err;
}

TEST_F(ByHandTest, EveryProtectionHoldsByEveryWayIn) {
  MakeTables({"held", "leased", "excluded", "reg_live", "viewed", "coded", "tmp_archived"});
  Make(R"(CREATE VIEW v AS TABLE viewed; CREATE TABLE registry AS SELECT 'reg_live' AS name;
          CREATE FUNCTION f() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM scratch.coded')");
  const Service& service = Serve(fmt::format(R"(exclude: [excluded]
rules:
  - {{name: reg, tables: 'reg_*', unless_in: TABLE scratch.registry, action: drop}}
  - {{name: tmp, tables: 'tmp_*', older_than: 9d, action: drop, archive_to: '{}'}}
)",
                                             files_ / "archives"));
  service.Ask({"hold", "scratch.held"});
  service.Ask({"register", "scratch.leased", "--ttl", "1h"});

  for (const char* table : {"held", "leased", "excluded", "reg_live", "viewed", "coded"}) {
    const Arguments command = {"quarantine", fmt::format("scratch.{}", table), "--for", "1h"};
    for (const Ended& ended : {service.Cli(command), WithoutConfiguration(command)}) {
      EXPECT_EQ(ended.status, 3) << ended.out << ended.err;
      EXPECT_THAT(ended.out, HasSubstr(command[1] + " stays"));
    }
  }
  EXPECT_THAT(Quarantined(), IsEmpty());
  service.Ask({"quarantine", "scratch.tmp_archived", "--for", "1h"});
  EXPECT_EQ(service.Ask({"why", "scratch.tmp_archived"}).Text("table.quarantine.archive_to"),
            files_ / "archives");
}

TEST_F(ByHandTest, OneWrongNameChangesNothing) {
  MakeTables({"a", "public.b"});
  const Service& service = Serve();
  for (const char* wrong : {"scratch.missing", "public.b"})
    EXPECT_EQ(service.Cli({"quarantine", "scratch.a", wrong, "--for", "1h"}).status, 1) << wrong;
  EXPECT_EQ(service.Cli({"quarantine", "scratch.a"}).status, 2);
  EXPECT_THAT(Quarantined(), IsEmpty());
}

TEST_F(ByHandTest, ALargeTreeAndAWholeSchemaLeaveInSteps) {
  Make("CREATE TABLE p (id int) PARTITION BY LIST (id); CREATE SCHEMA job_1 CREATE TABLE t ()");
  app_.Repeat(1, 60, "CREATE TABLE scratch.part_# PARTITION OF scratch.p FOR VALUES IN (#)");
  Configure("limits: {lock_share: 1%}");

  EXPECT_THAT(Unwrapped(Try({"quarantine", "scratch.p", "--for", "1h"}).out),
              HasSubstr("--take-along partitions"));
  EXPECT_GT(Do({"quarantine", "scratch.p", "--for", "1ms", "--take-along", "partitions"})
                .Int("batch_count"),
            1);
  Do({"quarantine", "--whole-schema", "job_1", "--for", "1h"});

  EXPECT_THAT(Tables(), IsEmpty());
  EXPECT_THAT(Quarantined(), SizeIs(62));
}

}  // namespace
}  // namespace tablegc::testing
