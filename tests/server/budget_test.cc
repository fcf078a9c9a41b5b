// Tests rules with `keep_size`.

#include "tests/server/schema_fixture.h"

namespace tablegc::testing {
namespace {

class BudgetTest : public SchemaTest {
 protected:
  // Creates a table of about 1.1 MB. Nearly all of the data is in TOAST, so an estimate from the
  // heap alone would miss it.
  void MakeCache(const std::string& name) {
    Make(
        fmt::format("CREATE TABLE {0} (body text); ALTER TABLE {0} ALTER body SET STORAGE EXTERNAL;"
                    "INSERT INTO {0} VALUES (repeat('x', 1000000))",
                    name));
  }

  // Uses the table, and returns once the service has recorded the use.
  void Use(const std::string& table) {
    const std::string seen = fmt::format(
        "SELECT usage_count FROM tablegc.sightings WHERE relid = '{}'::regclass", table);
    const int64_t before = admin_.Int(seen);
    server_.Connect()("SELECT count(*) FROM " + table);
    ASSERT_TRUE(Eventually([&] {
      service_->Ask({"plan"});
      return admin_.Int(seen) > before;
    }));
  }
};

TEST_F(BudgetTest, TheLeastRecentlyUsedGoUntilTheRestFit) {
  for (int i = 1; i <= 5; ++i) MakeCache(fmt::format("tmp_{}", i));
  const Service& service =
      Serve(TmpRule("keep_size: 2500kB, action: drop") + "survey_interval: 1s");
  Use("scratch.tmp_1");
  Use("scratch.tmp_3");
  EXPECT_EQ(ReasonOf("scratch.tmp_1"), "REASON_WITHIN_BUDGET");
  EXPECT_EQ(ReasonOf("scratch.tmp_5"), "REASON_OVER_BUDGET");
  EXPECT_THAT(service.Cli({"plan"}).out, HasSubstr("Rule tmp selects 5."));

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 3);
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);

  EXPECT_THAT(Tables(), ElementsAre("tmp_1", "tmp_3"));
  const auto left = static_cast<double>(admin_.Int("SELECT 2 * pg_total_relation_size('tmp_1')"));
  EXPECT_TRUE(Eventually([&] { return service.Metric("tablegc_budgeted_bytes") == left; }));
}

TEST_F(BudgetTest, WhatIsHeldLeasedOrBlockedCountsButStays) {
  for (int i = 1; i <= 5; ++i) MakeCache(fmt::format("tmp_{}", i));
  Make("CREATE VIEW public.report AS TABLE tmp_3");
  const Service& service = Serve(TmpRule("keep_size: 4700kB, action: drop"));
  service.Ask({"hold", "scratch.tmp_1"});
  service.Ask({"register", "scratch.tmp_2", "--ttl", "1h"});

  service.Cli({"run", "--yes"});

  EXPECT_THAT(Tables(), ElementsAre("tmp_1", "tmp_2", "tmp_3", "tmp_5"));
}

TEST_F(BudgetTest, ReadingSizesWaitsForNoLock) {
  for (int i = 1; i <= 3; ++i) MakeCache(fmt::format("tmp_{}", i));
  Serve(TmpRule("keep_size: 1500kB, action: drop"));
  const Sql loader = Holding("LOCK scratch.tmp_3");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 1);
}

TEST_F(BudgetTest, ASchemaCountsAndGoesAsOne) {
  for (const char* schema : {"job_1", "job_2"}) {
    MakeSchema(schema);
    MakeCache(std::string(schema) + ".big");
  }
  Serve(JobRule("keep_size: 1500kB, action: drop") + "survey_interval: 1s");
  Use("job_1.t_2");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 3);

  EXPECT_THAT(Schemas(), ElementsAre("job_1"));
}

}  // namespace
}  // namespace tablegc::testing
