// Tests that everything under a live table's lock is one round trip, and that the seals make up for
// the locks that the checks no longer have.

#include "service/core/collect/upkeep.h"
#include "service/core/marks/restore.h"
#include "service/postgres/cluster.h"
#include "tests/server/rig.h"
#include "tests/support/postgres_server.h"

namespace tablegc::testing {
namespace {

using ::testing::HasSubstr;

// Generous, so that a busy machine does not matter.
const std::string kGenerous = "limits: {max_stall: 5s, retry_for: 0s}\n";

class RoundTripTest : public ::testing::Test {
 protected:
  RoundTripTest() {
    app_(
        "SET search_path = scratch; CREATE TABLE public.ids (id int PRIMARY KEY);"
        "CREATE TABLE public.events (id int REFERENCES public.ids) PARTITION BY LIST (id);"
        "CREATE TABLE tmp_1 PARTITION OF public.events FOR VALUES IN (1);"
        "CREATE TABLE public.registry (name text); INSERT INTO public.registry VALUES ('tmp_kept');"
        "CREATE TABLE tmp_kept ()");
  }

  void UseRule(const std::string& terms) {
    rig_.Configure(fmt::format("rules: [{{name: tmp, tables: 'tmp_*', older_than: 0s, {}}}]\n{}",
                               terms, kGenerous));
  }

  // Expects that tablegc has locked none of the application's tables just before its next commit
  // that follows `call`. Locks are held until the commit, so it has locked none before that either.
  void ExpectNothingLockedAfter(std::string_view call) {
    rig_.Before(call, [this] {
      rig_.Before("Commit", [this] {
        EXPECT_EQ(app_.Try("SET lock_timeout = '1ms'; INSERT INTO public.ids VALUES (7);"
                           "TABLE public.events; DELETE FROM public.ids;"
                           "UPDATE public.registry SET name = name"),
                  kOk);
        return kOk;
      });
      return kOk;
    });
  }

  // Runs `sql` when the batch has made its checks, and is about to take its locks.
  tablegc::Run CollectAfter(const std::string& sql) {
    rig_.Before("LockLive", [&] { return server_.Connect().Try(sql); });
    return rig_.Collect();
  }

  bool IsAttached() { return app_.Int("SELECT count(*) FROM pg_inherits") == 1; }

  PostgresServer server_;
  Sql app_ = server_.Connect();
  postgres::Cluster cluster_{
      postgres::Conninfo::Parse(server_.Conninfo()).value(), {}, {.size = 6}};
  Rig rig_{cluster_.Open("app"), kDrop + kGenerous};
};

TEST_F(RoundTripTest, ADropWithARegistryLocksNothingBeforeItsLastRoundTrip) {
  app_("INSERT INTO public.registry VALUES ('old tmp_1')");
  UseRule(
      "action: drop, unless_in: 'SELECT name FROM public.registry',"
      " on_collect: \"DELETE FROM public.registry WHERE substr(name, 5) = ANY ($1)\"");
  ExpectNothingLockedAfter("Drop");

  EXPECT_EQ(rig_.Collect().dropped, 1);
  EXPECT_EQ(app_.Int("SELECT count(*) FROM public.registry"), 1);
}

TEST_F(RoundTripTest, NeitherDoesAQuarantineOrItsRestore) {
  UseRule("action: quarantine, exclude: tmp_kept");
  ExpectNothingLockedAfter("Move");
  const tablegc::Run run = rig_.Collect();
  EXPECT_EQ(run.quarantined, 1);

  ExpectNothingLockedAfter("Attach");
  EXPECT_EQ(Restore(rig_.database(), {}, {.which = {.run = run.id}}).status(), kOk);
  EXPECT_TRUE(IsAttached());
}

struct Change {
  std::string name;
  std::string terms;
  std::string sql;
  std::string cause;
};

class SealTest : public RoundTripTest, public ::testing::WithParamInterface<Change> {};

TEST_P(SealTest, AChangeBetweenTheCheckAndTheLockKeepsTheTable) {
  UseRule(GetParam().terms);
  ASSERT_EQ(Refresh(rig_.database()), kOk);

  const tablegc::Run run = CollectAfter(GetParam().sql);

  EXPECT_TRUE(IsAttached());
  ASSERT_EQ(run.listed.size(), 1);
  EXPECT_THAT(run.listed.front(), ExplainedAs(HasSubstr(GetParam().cause)));
}

const std::string kDropIt = "action: drop, exclude: tmp_kept";

INSTANTIATE_TEST_SUITE_P(
    Changes, SealTest,
    ::testing::Values(
        Change{"Hold", kDropIt, "SELECT tablegc.hold('scratch.tmp_1')", "put a hold"},
        Change{"HoldOnTheParent", kDropIt, "SELECT tablegc.hold('public.events')", "public.events"},
        Change{"HoldOnTheSchema", kDropIt, "SELECT tablegc.hold_schema('scratch')", "put a hold"},
        Change{"Lease", kDropIt, "SELECT tablegc.lease('scratch.tmp_1', '1 hour')", "leased"},
        Change{"Namesake", kDropIt,
               "ALTER TABLE scratch.tmp_1 RENAME TO live; CREATE TABLE scratch.tmp_1 ()",
               "renamed"},
        Change{"View", "action: quarantine, exclude: tmp_kept",
               "CREATE VIEW public.report AS TABLE scratch.tmp_1", "public.report"},
        Change{"Publication", kDropIt, "CREATE PUBLICATION p FOR TABLE public.events", "publishes"},
        Change{"Registry", "action: drop, unless_in: 'SELECT name FROM public.registry'",
               "INSERT INTO public.registry VALUES ('tmp_1')", "names it as live"}),
    [](const auto& test) { return test.param.name; });

TEST_F(RoundTripTest, AWriteBetweenTheCheckAndTheLockKeepsATableThatWasIdle) {
  UseRule("action: drop, exclude: tmp_kept, idle_for: 2s");
  ASSERT_EQ(Refresh(rig_.database()), kOk);
  ASSERT_TRUE(Eventually([&] { return rig_.States()["tmp_1"] == "due"; }));
  rig_.Before("LockLive", [&] {
    server_.Connect()("INSERT INTO public.ids VALUES (1); INSERT INTO scratch.tmp_1 VALUES (1)");
    EXPECT_TRUE(Eventually([&] {
      return app_.Int("SELECT pg_stat_get_tuples_inserted('scratch.tmp_1'::regclass)") == 1;
    }));
    return kOk;
  });

  EXPECT_EQ(rig_.Collect().dropped, 0);
  EXPECT_EQ(app_.Int("SELECT count(*) FROM public.events"), 1);
}

}  // namespace
}  // namespace tablegc::testing
