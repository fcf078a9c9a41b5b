// Tests what partition bounds, file times and the order within a family prove about a table's age.

#include <filesystem>

#include "tests/server/tree_fixture.h"

namespace tablegc::testing {
namespace {

const std::string kByBound =
    "rules: [{name: old, tables: 'tmp_*', age_from: partition_bound, older_than: 1s, action: "
    "drop}]";

std::string KeepLast(int count) {
  return fmt::format("rules: [{{name: last, tables: 'tmp_*', keep_last: {}, action: drop}}]",
                     count);
}

class DatingTest : public TreeTest {
 protected:
  DatingTest() { app_("SET TimeZone = UTC"); }

  // Creates a partitioned table in schema public, with one partition for each bound. The partitions
  // are numbered consecutively.
  void Partition(const std::string& key, const std::vector<std::string>& bounds) {
    const std::string parent = fmt::format("public.parent_{}", ++parents_);
    app_(
        fmt::format("CREATE TABLE {} (id int, day date, at timestamptz, local timestamp, region "
                    "text, share float8)"
                    " PARTITION BY RANGE ({})",
                    parent, key));
    for (const std::string& bound : bounds) {
      app_(fmt::format("CREATE TABLE tmp_{:02} PARTITION OF {} FOR VALUES {}", ++partitions_,
                       parent, bound));
    }
  }

  void Age(const std::string& table) {
    std::filesystem::last_write_time(
        server_.data() + "/" + app_.Text(fmt::format("SELECT pg_relation_filepath('{}')", table)),
        std::filesystem::file_time_type::clock::now() - std::chrono::days(365));
  }

 private:
  int parents_ = 0;
  int partitions_ = 0;
};

TEST_F(DatingTest, WithSeveralKeyColumnsTheUpperValueStillReceivesRows) {
  Partition("day, region", {"FROM (current_date - 2, MINVALUE) TO (current_date - 1, MINVALUE)",
                            "FROM (current_date, MINVALUE) TO (current_date, MAXVALUE)"});
  Partition("day, region", {"FROM (current_date - 9, 'a') TO (current_date, 'm')"});
  Partition("day, region",
            {"FROM (current_date - 9, ') TO (''2001-01-01'', MINVALUE') TO (current_date, 'm')"});
  Serve(kByBound);

  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_02", "tmp_03", "tmp_04"));
}

TEST_F(DatingTest, TheBoundOfAnExpressionDatesNoRow) {
  Partition("(day - 3650)", {"FROM (current_date - 3660) TO (current_date - 3640)"});
  Serve(kByBound);

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  EXPECT_THAT(Why("scratch.tmp_01"), HasSubstr("a date or time column"));
}

TEST_F(DatingTest, ALocalBoundIsNotOverWhileTheDatabasesOwnZoneHasYetToReachIt) {
  admin_("ALTER DATABASE app SET TimeZone = -12; ALTER ROLE gc IN DATABASE app SET TimeZone = UTC");
  Partition(
      "local",
      {"FROM (MINVALUE) TO (localtimestamp - interval '13 hours')",
       "FROM (localtimestamp - interval '12.5 hours') TO (localtimestamp - interval '2 hours')"});
  Serve(kByBound);

  Collect(3);
  EXPECT_THAT(Tables(), ElementsAre("tmp_02"));
}

TEST_F(DatingTest, AnOutlandishBoundCostsOnlyItsOwnTable) {
  Partition("day",
            {"FROM ('2020-01-01') TO ('2020-02-01')", "FROM ('2020-02-01') TO ('999999-12-31')",
             "FROM ('999999-12-31') TO ('infinity')", "FROM ('-infinity') TO ('0044-03-15 BC')"});
  Partition("at", {"FROM ('2020-02-01') TO ('294276-12-31')", "FROM (MINVALUE) TO ('1900-01-01')"});
  Service& service = Serve(kByBound);

  service.Ask({"list"});
  EXPECT_THAT(service.Cli({"doctor"}).out, HasSubstr("connected as gc"));
  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_02", "tmp_03", "tmp_04", "tmp_05"));
}

TEST_F(DatingTest, KeepLastCountsBackFromThePartitionInUse) {
  std::vector<std::string> bounds;
  for (int from = 0; from < 10'000; from += 1000) {
    bounds.push_back(fmt::format("FROM ({}) TO ({})", from, from + 1000));
  }
  Partition("id", bounds);
  admin_("INSERT INTO public.parent_1 SELECT generate_series(0, 5500)");
  Serve(KeepLast(4));

  Collect();
  EXPECT_THAT(Tables(), AllOf(SizeIs(8), Not(Contains("tmp_01")), Not(Contains("tmp_02"))));
  EXPECT_EQ(Rows("public.parent_1"), 3501);
  EXPECT_THAT(Why("scratch.tmp_07"), HasSubstr("ahead of time"));
}

TEST_F(DatingTest, KeepLastOrdersByBoundWhateverTheNamesSay) {
  Partition("day", {"FROM (current_date + 5) TO (current_date + 10)",
                    "FROM (current_date - 5) TO (current_date + 5)",
                    "FROM (current_date - 10) TO (current_date - 5)",
                    "FROM (current_date - 15) TO (current_date - 10)"});
  Serve(KeepLast(2));

  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_01", "tmp_02", "tmp_03"));
}

TEST_F(DatingTest, KeepLastGivesNoPlaceToAnAncientBoundOrOneThatBeginsTomorrow) {
  Partition("day",
            {"FROM ('2020-01-01') TO ('2021-01-01')", "FROM (MINVALUE) TO ('0044-03-15 BC')"});
  Partition("day, id", {"FROM ('2020-01-01', 0) TO ('2021-01-01', 0)",
                        "FROM (current_date + 1, MAXVALUE) TO (MAXVALUE, MAXVALUE)"});
  Partition("share",
            {"FROM (0.5) TO (1)", "FROM (1e-7) TO (1e-5)", "FROM (MINVALUE) TO ('-Infinity')"});
  admin_("INSERT INTO public.parent_3 (share) VALUES (0.7), (1e-6)");
  Serve(KeepLast(1));

  Collect(3);
  EXPECT_THAT(Tables(), ElementsAre("tmp_01", "tmp_02", "tmp_03", "tmp_04", "tmp_05"));
}

TEST_F(DatingTest, KeepLastNeverCountsATableThatIsNamedForADayToCome) {
  for (const char* day : {"20200101", "20200102", "20990101"})
    app_(fmt::format("CREATE TABLE tmp_{} ()", day));
  Serve(
      "rules: [{name: last, tables: 'tmp_*', date_format: '%Y%m%d', keep_last: 1, action: drop}]");

  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_20200102", "tmp_20990101"));
}

TEST_F(DatingTest, KeepLastKnowsADayToComeEvenWithoutADateFormat) {
  for (const char* day : {"2020_01_01", "2020_01_02", "2099_01_01"})
    app_(fmt::format("CREATE TABLE tmp_{} ()", day));
  Serve(KeepLast(1));

  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_2020_01_02", "tmp_2099_01_01"));
}

TEST_F(DatingTest, KeepLastKeepsTheLastRowsOfALoaderThatHasStopped) {
  Partition("day",
            {"FROM ('2020-01-01') TO ('2020-01-02')", "FROM ('2020-01-02') TO ('2020-01-03')",
             "FROM ('2020-01-03') TO ('2020-01-04')"});
  admin_("INSERT INTO public.parent_1 (day) VALUES ('2020-01-01'), ('2020-01-02')");
  Serve(KeepLast(1));

  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_02", "tmp_03"));
}

TEST_F(DatingTest, KeepLastOrdersTextAndListsByBoundAndKeepsWhatItCannotOrder) {
  Partition("region", {"FROM ('2026-01') TO ('2026-02')", "FROM ('2025-12') TO ('2026-01')"});
  Partition("id, share", {"FROM (1, 100) TO (1, 200)", "FROM (1, 0) TO (1, 100)"});
  app_(
      "CREATE TABLE public.listed (day date) PARTITION BY LIST (day);"
      "CREATE TABLE tmp_05 PARTITION OF public.listed FOR VALUES IN ('2026-01-01');"
      "CREATE TABLE tmp_06 PARTITION OF public.listed FOR VALUES IN ('2025-12-31')");
  admin_(
      "INSERT INTO public.parent_1 (region) VALUES ('2026-01'), ('2025-12');"
      "INSERT INTO public.parent_2 (id, share) VALUES (1, 100), (1, 0);"
      "INSERT INTO public.listed VALUES ('2026-01-01'), ('2025-12-31')");
  Serve(KeepLast(1));

  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_01", "tmp_03", "tmp_04", "tmp_05"));
}

TEST_F(DatingTest, KeepLastSparesTheLatestDateThatTheRuleReadsWhateverTheBoundsSay) {
  Partition("id", {"FROM (30) TO (31)", "FROM (1) TO (2)", "FROM (2) TO (3)"});
  app_(
      "ALTER TABLE tmp_01 RENAME TO tmp_20201130; ALTER TABLE tmp_02 RENAME TO tmp_20201201;"
      "ALTER TABLE tmp_03 RENAME TO tmp_20201202");
  Serve(
      "rules: [{name: last, tables: 'tmp_*', date_format: '%Y%m%d', keep_last: 1, action: drop}]");

  Collect();
  EXPECT_THAT(Tables(), ElementsAre("tmp_20201130", "tmp_20201202"));
}

TEST_F(DatingTest, WhatTurnsUpBetweenTwoSurveysIsNoOlderThanTheFirstOfThem) {
  admin_("GRANT EXECUTE ON FUNCTION pg_stat_file(text, boolean) TO gc");
  app_(
      "CREATE SCHEMA live; CREATE TABLE live.quiet (); CREATE TABLE public.moved ();"
      "CREATE SCHEMA job_old; CREATE TABLE job_old.backup ()");
  for (const char* table : {"live.quiet", "public.moved", "job_old.backup"}) Age(table);
  Serve("rules: [{name: old, schemas: 'job_*', tables: '*', older_than: 90d, action: drop}]");

  app_("ALTER SCHEMA live RENAME TO job_today; ALTER TABLE public.moved SET SCHEMA job_old");
  Collect();
  EXPECT_THAT(Tables("job_today"), ElementsAre("quiet"));
  EXPECT_THAT(Tables("job_old"), ElementsAre("moved"));
}

TEST_F(DatingTest, ATableThatWasAwayUnderALiveNameStartsItsAgeAgain) {
  app_("CREATE TABLE tmp_swap ()");
  Service& service = Serve(kDropTmp + "survey_interval: 1s");
  const auto age = [&] { return service.Ask({"why", "scratch.tmp_swap"}).Text("table.age_time"); };
  const std::string first = age();

  app_("ALTER TABLE tmp_swap SET SCHEMA public");
  for (int surveys = 0; surveys < 2; ++surveys) {
    const std::string metric = "tablegc_last_survey_timestamp_seconds";
    const double last = service.Metric(metric);
    ASSERT_TRUE(Eventually([&] { return service.Metric(metric) > last; }));
  }
  app_("ALTER TABLE public.tmp_swap SET SCHEMA scratch");

  EXPECT_GT(age(), first);
}

}  // namespace
}  // namespace tablegc::testing
