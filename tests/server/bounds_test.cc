// Bounds that are numbers or CHECK constraints, and what `extended` adds to presets.

#include "tests/server/schema_fixture.h"

namespace tablegc::testing {
namespace {

class BoundsTest : public SchemaTest {
 protected:
  static std::string ByBound(const std::string& name, const std::string& terms) {
    return fmt::format(
        "- {{name: {0}, tables: '{0}_*', age_from: partition_bound, older_than: 1d, action: drop, "
        "{1}}}\n",
        name, terms);
  }

  // `old` and `now` are SQL for values of the key, from long ago and from the present.
  void Partition(const std::string& name, const std::string& old, const std::string& now) {
    const int64_t then = admin_.Int("SELECT (" + old + ")::bigint");
    const int64_t present = admin_.Int("SELECT (" + now + ")::bigint");
    Make(
        fmt::format("CREATE TABLE {0} (k bigint) PARTITION BY RANGE (k);"
                    "CREATE TABLE {0}_old PARTITION OF {0} FOR VALUES FROM (MINVALUE) TO ({1});"
                    "CREATE TABLE {0}_now PARTITION OF {0} FOR VALUES FROM ({1}) TO ({2});"
                    "CREATE TABLE {0}_rest PARTITION OF {0} FOR VALUES FROM ({2}) TO (MAXVALUE)",
                    name, then, present + 1));
  }

  std::vector<std::string> Gone() {
    return admin_.Column("SELECT table_name FROM tablegc.ledger ORDER BY 1");
  }
};

TEST_F(BoundsTest, NumbersDateAPartitionOnceTheRuleSaysHowToReadThem) {
  Partition("s", "1700000000", "date_part('epoch', now())");
  Partition("ms", "1700000000000", "date_part('epoch', now()) * 1000");
  Partition("year", "2024", "to_char(now(), 'YYYY')");
  Partition("month", "202413", "to_char(now(), 'YYYYMM')");
  Partition("unsaid", "2024", "2025");
  Partition("misread", "1700000000000", "date_part('epoch', now()) * 1000");
  Serve("rules:\n" + ByBound("s", "date_format: '%s'") + ByBound("ms", "date_format: '%L'") +
        ByBound("year", "date_format: '%Y'") + ByBound("month", "date_format: '%Y%m'") +
        ByBound("unsaid", "") + ByBound("misread", "date_format: '%Y'"));

  Collect();

  EXPECT_THAT(Gone(), ElementsAre("month_old", "ms_old", "s_old", "year_old"));
  EXPECT_THAT(Why("scratch.misread_old"), HasSubstr("no bound that its rule can read"));
}

TEST_F(BoundsTest, AListOfOneYearEndsWithIt) {
  Make(
      fmt::format("CREATE TABLE y (k int) PARTITION BY LIST (k); CREATE TABLE y_old PARTITION OF y "
                  "FOR VALUES IN (2001);"
                  "CREATE TABLE y_two PARTITION OF y FOR VALUES IN (2002, 2999);"
                  "CREATE TABLE y_now PARTITION OF y FOR VALUES IN ({})",
                  admin_.Text("SELECT to_char(now(), 'YYYY')")));
  Serve("rules:\n" + ByBound("y", "date_format: '%Y'"));

  Collect();

  EXPECT_THAT(Gone(), ElementsAre("y_old"));
}

TEST_F(BoundsTest, OnlyAValidCheckOnTheNamedColumnDatesAChild) {
  Make("CREATE TABLE log (at timestamptz, born date); CREATE TABLE n (\"Day\" int)");
  for (const auto& [name, check] : std::vector<std::pair<std::string, std::string>>{
           {"old", "(at >= '2001-01-01' AND at < '2001-02-01')"},
           {"between", "(at BETWEEN '2001-01-01' AND '2001-02-01')"},
           {"open", "(at >= '2001-01-01')"},
           {"future", "(at < '2999-01-01')"},
           {"either", "(at < '2001-02-01' OR at > '2002-01-01')"},
           {"negated", "(NOT at < '2001-02-01')"},
           {"other", "(born < '2001-02-01')"},
           {"unchecked", "(at < '2001-02-01') NOT VALID"},
       }) {
    Make(fmt::format("CREATE TABLE log_{0} () INHERITS (log); ALTER TABLE log_{0} ADD CHECK {1}",
                     name, check));
  }
  Make("CREATE TABLE n_old (CHECK (\"Day\" <= 20010131)) INHERITS (n)");
  Make(
      "CREATE TABLE log_own (CHECK (at < '2001-02-01') NO INHERIT) INHERITS (log); CREATE TABLE "
      "below () INHERITS (log_own)");
  Serve("rules:\n" + ByBound("log", "bound_column: at, take_along: partitions") +
        ByBound("n", "bound_column: Day, date_format: '%Y%m%d'"));

  Collect();

  EXPECT_THAT(Gone(), ElementsAre("log_between", "log_old", "n_old"));
}

TEST_F(BoundsTest, APresetTakesMoreOnlyWithExtendedWhichDoctorSuggests) {
  Make(
      "CREATE TABLE _airflow_deleted__log__20200101120000__b2 (); CREATE TABLE "
      "_airbyte_1700000000000_xkq_users ();"
      "CREATE TABLE _airbyte_raw_users (); CREATE VIEW orders__dbt_backup AS SELECT 1");
  const auto rules = [](const std::string& more) {
    return fmt::format(
        "rules: [{{preset: airflow, action: drop, {0}}},"
        " {{preset: airbyte, older_than: 0s, idle_for: 1ms, action: drop, {0}}},"
        " {{preset: dbt, older_than: 0s, idle_for: 1ms, action: drop, {0}}}]",
        more);
  };
  Service& service = Serve(rules(""));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);
  EXPECT_THAT(service.Cli({"doctor"}).out, AllOf(HasSubstr("extended: true in rule airflow"),
                                                 HasSubstr("extended: true in rule airbyte"),
                                                 HasSubstr("extended: true in rule dbt")));

  service.Reload(Config(rules("extended: true")));
  Collect();

  EXPECT_THAT(Gone(), SizeIs(3));
  EXPECT_THAT(Tables(), ElementsAre("_airbyte_raw_users"));
}

}  // namespace
}  // namespace tablegc::testing
