// Tests that max_stall is a single deadline for the total time that a live table's users wait.

#include <thread>

#include "absl/time/clock.h"
#include "tests/server/traffic.h"
#include "tests/server/tree_fixture.h"

namespace tablegc::testing {
namespace {

// Generous, so that a busy machine does not matter. Each scene would take several times as long
// without the deadline.
constexpr absl::Duration kMaxStall = absl::Seconds(1);
const std::string kLimits = "limits: {max_stall: 1s, retry_for: 1m}\n";

class StallTest : public TreeTest {
 protected:
  void CreateTablesThatReferToALiveOne(int count) {
    app_(
        "CREATE TABLE public.live (id serial PRIMARY KEY); INSERT INTO public.live DEFAULT VALUES");
    app_.Repeat(1, count, "CREATE TABLE scratch.tmp_# (id int REFERENCES public.live)");
  }

  void CreatePartitionsOfALiveTable(int count) {
    CreateTree(count, "live", "tmp_");
    app_(
        "ALTER TABLE live SET SCHEMA public; CREATE TABLE public.rest PARTITION OF public.live "
        "DEFAULT");
  }

  void SlowEachStatement(const std::string& seconds) {
    admin_(
        fmt::format("CREATE FUNCTION public.slow() RETURNS event_trigger LANGUAGE plpgsql"
                    " AS 'BEGIN PERFORM pg_sleep({}); END';"
                    "CREATE EVENT TRIGGER slow ON ddl_command_end EXECUTE FUNCTION public.slow()",
                    seconds));
  }

  // Expects that the application had to wait for tablegc, but never for longer than kMaxStall.
  static void ExpectBounded(Traffic& application, absl::Duration at_least) {
    EXPECT_THAT(application.Stop(), IsEmpty());
    EXPECT_GE(application.longest(), at_least);
    EXPECT_LE(application.longest(), kMaxStall);
  }
};

// Deleting a row checks the foreign keys, and so waits for the tables that have them.
const std::string kChangeLive =
    "INSERT INTO public.live VALUES (0); DELETE FROM public.live WHERE id = 0";

TEST_F(StallTest, ItHoldsThroughAnyNumberOfSlowStatementsInQuarantineAndRestore) {
  CreateTablesThatReferToALiveOne(25);
  Service& service = Serve(kQuarantineTmp + kLimits);
  SlowEachStatement("0.1");
  Traffic application(server_, kChangeLive);

  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 25);
  service.Ask({"restore", "--run", "1"});
  EXPECT_THAT(Tables(), SizeIs(25));
  ExpectBounded(application, absl::Milliseconds(50));
}

TEST_F(StallTest, ItHoldsWhilePartitionsAreDetachedAttachedAndDropped) {
  CreatePartitionsOfALiveTable(12);
  Service& service = Serve(kQuarantineTmp + kLimits);
  SlowEachStatement("0.1");
  Traffic application(server_, "SELECT count(*) FROM public.live");

  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 12);
  service.Ask({"restore", "--run", "1"});
  EXPECT_EQ(Rows("public.live"), 120);
  for (const std::string& table : Tables()) service.Ask({"unhold", "scratch." + table});
  service.Reload(Config(kDropTmp + kLimits));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 12);
  ExpectBounded(application, absl::Milliseconds(50));
}

TEST_F(StallTest, ARestoreRestsBetweenItsTransactionsSoThatWaitsDoNotAddUp) {
  CreatePartitionsOfALiveTable(4);
  Service& service = Serve(kQuarantineTmp + kLimits);
  Collect();
  admin_(R"(
      CREATE TABLE public.seen (xid bigint, began timestamptz, ended timestamptz);
      CREATE FUNCTION public.slow() RETURNS event_trigger SECURITY DEFINER LANGUAGE plpgsql AS '
        DECLARE began timestamptz := clock_timestamp();
        BEGIN
          PERFORM pg_sleep(0.1);
          INSERT INTO public.seen VALUES (txid_current(), began, clock_timestamp());
        END';
      CREATE EVENT TRIGGER slow ON ddl_command_end EXECUTE FUNCTION public.slow())");

  service.Ask({"restore", "--run", "1"});
  EXPECT_THAT(
      admin_.Column("SELECT (min(began) - lag(max(ended)) OVER (ORDER BY xid) >= '0.1 s')::text"
                    " FROM public.seen GROUP BY xid ORDER BY xid OFFSET 1"),
      ElementsAre("true", "true", "true"));
}

TEST_F(StallTest, OneStatementThatIsTooSlowIsGivenUp) {
  CreateTablesThatReferToALiveOne(1);
  Serve(kDropTmp + "limits: {max_stall: 1s, retry_for: 0s}");
  SlowEachStatement("3");
  Traffic application(server_, "TABLE public.live");

  EXPECT_THAT(Collect(3).Text("runs.0.set_aside.0.explanation"), HasSubstr("max_stall"));
  ExpectBounded(application, absl::Milliseconds(300));
}

TEST_F(StallTest, ItHoldsEvenIfTheServiceFreezes) {
  CreatePartitionsOfALiveTable(1);
  Service& service = Serve(kQuarantineTmp + kLimits);
  SlowEachStatement("0.15");
  const auto freeze_during = [&](const Service::Arguments& command) {
    Traffic application(server_, "SELECT count(*) FROM public.live");
    Process process(service.CliCommand(command));
    ASSERT_TRUE(
        SomeSession("wait_event = 'PgSleep' AND pid IN (SELECT pid FROM pg_locks"
                    " WHERE relation = 'public.rest'::regclass AND mode = 'AccessExclusiveLock')"));
    service.process().Signal(SIGSTOP);
    absl::SleepFor(3 * kMaxStall);
    service.process().Signal(SIGCONT);
    EXPECT_EQ(process.Wait().status, 0);
    ExpectBounded(application, absl::Milliseconds(100));
  };

  freeze_during({"run", "--yes"});
  freeze_during({"restore", "scratch.tmp_1"});
  EXPECT_EQ(Rows("public.live"), 10);
}

// A CPU limit of 100m lets a container run for 10 ms in every 100.
TEST_F(StallTest, AThrottledServiceGetsOnAtTheDefaultLimitAndLosesNoSession) {
  CreateTablesThatReferToALiveOne(300);
  Service& service = Serve(kQuarantineTmp);
  const std::jthread throttle([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      service.process().Signal(SIGSTOP);
      absl::SleepFor(absl::Milliseconds(90));
      service.process().Signal(SIGCONT);
      absl::SleepFor(absl::Milliseconds(10));
    }
  });
  Traffic application(server_, kChangeLive);

  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 300);
  service.Ask({"restore", "--run", "1"});
  service.Ask({"unhold", "--run", "1", "--yes"});
  service.Reload(Config(kDropTmp));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 300);

  ExpectBounded(application, absl::ZeroDuration());
  EXPECT_THAT(server_.log(), Not(HasSubstr("idle-in-transaction")));
}

TEST_F(StallTest, APartitionThatIsSlowToScanIsScannedWhileNobodyWaits) {
  app_(
      "CREATE FUNCTION public.slowly(a int) RETURNS int IMMUTABLE LANGUAGE plpgsql"
      " AS 'BEGIN PERFORM pg_sleep(0.2); RETURN a; END';"
      "CREATE TABLE public.live (id int) PARTITION BY RANGE (public.slowly(id));"
      "CREATE TABLE tmp_1 PARTITION OF public.live FOR VALUES FROM (0) TO (10);"
      "CREATE TABLE public.rest PARTITION OF public.live DEFAULT");
  admin_("INSERT INTO tmp_1 SELECT generate_series(0, 9)");
  const std::string before = Dump();
  Service& service = Serve(kQuarantineTmp + kLimits);
  Collect();
  Traffic application(server_, "TABLE public.live");

  service.Ask({"restore", "scratch.tmp_1"});
  ExpectBounded(application, absl::ZeroDuration());
  EXPECT_EQ(Dump(), before);
}

}  // namespace
}  // namespace tablegc::testing
