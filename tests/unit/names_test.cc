// What can be told from a name: how it is written, what matches it, and the date in it.

#include <algorithm>

#include "rapidcheck.h"
#include "service/core/policy/presets.h"
#include "service/core/report/suggest.h"
#include "tests/unit/helpers.h"

namespace tablegc {
namespace {

using ::testing::HasSubstr;

TEST(TableName, IsReadAsSqlWould) {
  for (const auto& [text, expected] : Cases<std::string, TableName>{
           {"s.t", {"s", "t"}},
           {"S.Foo2", {"s", "foo2"}},
           {R"(s."Foo2")", {"s", "Foo2"}},
           {R"( "a.b" . "c""d" )", {"a.b", "c\"d"}},
           {R"(s."""")", {"s", "\""}},
           {"s.\u00c4$1", {"s", "\u00c4$1"}},
           {"t", {"usual", "t"}},
       }) {
    EXPECT_TRUE(Must(ParseTableName(text, "usual")) == expected) << text;
  }
}

TEST(TableName, AnythingElseIsRefusedWithItsCause) {
  for (const auto& [text, cause] : Cases<std::string, std::string>{
           {"t", "with its schema"},
           {"db.s.t", "without the database"},
           {"", "empty"},
           {"s.", "empty"},
           {R"(s."")", "empty"},
           {R"(s."t)", "closing double quote"},
           {R"(s."t"")", "closing double quote"},
           {"s.my table", "needs double quotes"},
           {"s.a,s.b", "needs double quotes"},
           {std::string("s.\"a\0b\"", 7), "zero byte"},
       }) {
    EXPECT_THAT(Refusal(ParseTableName(text)), HasSubstr(cause)) << text;
  }
}

TEST(TableName, Of63BytesWorksAndALongerOneSaysHowTheServerWouldCutIt) {
  const std::string stem(61, 'a');
  EXPECT_EQ(Must(ParseTableName("s." + stem + "\u00e9")).table, stem + "\u00e9");
  EXPECT_THAT(Refusal(ParseTableName("s." + stem + "\u20acbc")),
              HasSubstr("66 bytes, and the server would cut that to " + stem + " "));
  // This name would fit in a database with a single-byte encoding, so the parser accepts it and
  // only the check for a given database refuses it.
  EXPECT_THAT(Message(CheckLength(Must(ParseTableName("s." + stem + "\u20ac")).table)),
              HasSubstr("64 bytes, and the server would cut that to " + stem + " "));
}

TEST(TableName, SurvivesBeingWrittenAndReadBack) {
  EXPECT_TRUE(rc::check([] {
    const auto byte =
        rc::gen::oneOf(rc::gen::elementOf(std::string("aZ_9$ .\"")), rc::gen::nonZero<char>());
    const auto part = [&byte] {
      return *rc::gen::container<std::string>(*rc::gen::inRange<size_t>(1, 64), byte);
    };
    const TableName name = {part(), part()};
    RC_ASSERT(ParseTableName(Display(name)).value() == name);
    RC_ASSERT(ParseTableName(Quote(name)).value() == name);
  }));
}

struct MatchCase {
  std::string pattern;
  std::vector<std::string> matches;
  std::vector<std::string> others;
};

void ExpectMatches(const Pattern& pattern, const MatchCase& names) {
  for (const std::string& name : names.matches) EXPECT_TRUE(pattern.Matches(name)) << name;
  for (const std::string& name : names.others) EXPECT_FALSE(pattern.Matches(name)) << name;
}

TEST(Pattern, GlobMatchesWholeNamesAndKnowsOnlyStarAndQuestionMark) {
  for (const MatchCase& glob : std::vector<MatchCase>{
           {"tmp_*", {"tmp_", "tmp_1", "tmp_a\nb"}, {"tmpx1", "TMP_1", "my_tmp_1"}},
           {"Foo2", {"Foo2"}, {"foo2", "Foo22", "Foo2\n"}},
           {"t?", {"t1", "t\u20ac"}, {"t", "t12"}},
           {"\u00e9*", {"\u00e9t\u00e9"}, {"ete"}},
           {"[ab].%\\d|x", {"[ab].%\\d|x"}, {"a.%1", "x"}},
       }) {
    ExpectMatches(Must(Pattern::Glob(glob.pattern)), glob);
  }
}

TEST(Pattern, RegexIsAnchoredOnEveryBranch) {
  const MatchCase regex = {R"(a\d|b)", {"a1", "b"}, {"a12", "xb", "a1b"}};
  ExpectMatches(Must(Pattern::Regex(regex.pattern)), regex);
  EXPECT_EQ(Must(Pattern::Regex(R"((.+)_\d+)")).Capture("a_1_2"), "a_1");
  EXPECT_FALSE(Must(Pattern::Glob("(a)*")).Capture("(a)1"));
}

TEST(Pattern, NeverReachesTheServersSchemasOrOurOwn) {
  const Policy policy = PolicyOf("managed_schemas: ['*', pg_catalog, tablegc]");
  for (const char* schema :
       {"pg_catalog", "pg_temp_3", "information_schema", "tablegc", "tablegc_quarantine_7"}) {
    EXPECT_FALSE(policy.Manages(schema)) << schema;
  }
  EXPECT_TRUE(policy.Manages("public"));
}

std::optional<absl::Time> DateIn(std::string_view name, std::string_view format,
                                 const std::string& zone_name = "UTC") {
  absl::TimeZone zone;
  EXPECT_TRUE(absl::LoadTimeZone(zone_name, &zone));
  const auto match = Must(DateFormat::Parse(format)).Find(name, zone);
  return match ? std::optional(match->end) : std::nullopt;
}

TEST(DateFormat, PeriodCountsFromItsEnd) {
  EXPECT_EQ(DateIn("t_2024", "%Y"), Utc(2025, 1, 1));
  EXPECT_EQ(DateIn("t_y2024m12", "y%Ym%m"), Utc(2025, 1, 1));
  EXPECT_EQ(DateIn("t_20240229_old", "%Y%m%d"), Utc(2024, 3, 1));
  EXPECT_EQ(DateIn("t_31.01.2024", "%d.%m.%Y"), Utc(2024, 2, 1));
  EXPECT_EQ(DateIn("t_20240101235959", "%Y%m%d%H%M%S"), Utc(2024, 1, 2));
  EXPECT_EQ(DateIn("t_1700000000", "%s"), absl::FromUnixSeconds(1'700'000'001));
  EXPECT_EQ(DateIn("t_1700000000123", "%L"), absl::FromUnixMillis(1'700'000'000'124));
  EXPECT_EQ(DateIn("t_1700000000123456", "%f"), absl::FromUnixMicros(1'700'000'000'123'457));
  EXPECT_EQ(DateIn("t_1700000000123456789", "%N"), absl::FromUnixNanos(1'700'000'000'123'456'790));
  EXPECT_FALSE(DateIn("t_9999999999999999999", "%N"));
}

TEST(DateFormat, LatestOfSeveralDatesWins) {
  EXPECT_EQ(DateIn("t_20240101_20240630", "%Y%m%d"), Utc(2024, 7, 1));
  EXPECT_EQ(DateIn("t_20240630_20240101", "%Y%m%d"), Utc(2024, 7, 1));
}

TEST(DateFormat, NumberThatIsNotExactlyADateIsNoEvidence) {
  for (const char* name : {"t", "t_20230229", "t_20241301", "t_20240100", "t_120240101",
                           "t_202401011", "t_00010101", "t_2024011"}) {
    EXPECT_FALSE(DateIn(name, "%Y%m%d")) << name;
  }
  EXPECT_FALSE(DateIn("t_1700000000123", "%s"));
}

// Berlin's clocks went from 03:00 back to 02:00 on 27 October 2024, and skipped 02:00 on 31 March.
TEST(DateFormat, RepeatedHourOfAutumnEndsAtTheLaterInstant) {
  const auto end = [](const char* name) { return DateIn(name, "%Y%m%d%H", "Europe/Berlin"); };
  EXPECT_EQ(end("t_2024102701"), Utc(2024, 10, 27, 0));
  EXPECT_EQ(end("t_2024102702"), Utc(2024, 10, 27, 2));
  EXPECT_EQ(end("t_2024033101"), Utc(2024, 3, 31, 1));
  EXPECT_GE(end("t_2024033102"), Utc(2024, 3, 31, 1));
}

TEST(DateFormat, MustNameOnePeriod) {
  for (const char* format :
       {"", "YYYYMMDD", "%m%d", "%Y%d", "%Y%M%d", "%Y%Y", "%Y%s", "%y", "%Y%"}) {
    EXPECT_FALSE(DateFormat::Parse(format).ok()) << format;
  }
}

// Returns the preset under which a table of this name is due, if the table is a year old and idle.
std::string PresetThatTakes(const std::string& name) {
  std::string yaml = "managed_schemas: '*'\nrules:\n";
  for (const Preset& preset : Presets()) {
    yaml += fmt::format("- {{preset: {}, action: drop}}\n", preset.name);
  }
  Scene scene(yaml);
  const Oid oid = scene.Add(name, Days(365));
  scene.Judge();
  return scene.verdict(oid).due() ? scene.verdict(oid).rule->name : "";
}

TEST(Preset, TakesItsProducersLeftovers) {
  const std::string hex(32, 'f');
  for (const auto& [name, preset] : Cases<std::string, std::string>{
           {"orders__dbt_tmp", "dbt"},
           {"orders__dbt_backup", "dbt"},
           {"_airbyte_tmp_xkq_users", "airbyte"},
           {"users_airbyte_tmp", "airbyte"},
           {"users_ab_soft_reset", "airbyte"},
           {"tmp_trino_0a1b2c3d_4e5f6a7b", "trino"},
           {"tmp_trino_" + hex, "trino"},
           {"users_0000018c5f3a2b10_embulk000", "embulk"},
           {"users_5f3a2b10_bl_tmp001", "embulk"},
           {"rudder_staging_tracks_" + hex, "rudderstack"},
           {"_airflow_deleted__task_instance__20240101120000", "airflow"},
       }) {
    EXPECT_EQ(PresetThatTakes(name), preset) << name;
  }
}

TEST(Preset, LeavesLiveDataThatLooksAlike) {
  for (const char* name :
       {"_airbyte_raw_users", "_airbyte_raw_users_airbyte_tmp", "orders__dbt_tmp_notes",
        "tmp_trino_results", "rudder_staging_files", "users_embulk001", R"("LR$ABC123_orders")",
        "sqlmesh__db.db__orders__123456", "shop_staging.orders", "repack.log_16421",
        "_airflow_deleted__log__20250301120000"}) {
    EXPECT_EQ(PresetThatTakes(name), "") << name;
  }
}

std::string SuggestFor(const std::vector<std::string>& names) {
  Scene scene("");
  for (const std::string& name : names) scene.Add(name);
  const Garbage garbage = FindGarbage({.survey = scene.survey});
  return SuggestRules(garbage.families, garbage.inventory);
}

TEST(Suggest, RulesAreAConfigurationThatReportsEachTableAndDropsNone) {
  const std::vector<std::string> names = {"tmp_1",
                                          "tmp_22",
                                          "job_1.part_20240101_7",
                                          "job_2.part_20240102_8",
                                          "a__dbt_tmp",
                                          "other.b__dbt_tmp",
                                          R"("1_copy")",
                                          R"("2_copy")",
                                          R"("it's ""1"",: #\x")",
                                          R"("it's ""2"",: #\x")",
                                          "\"\u00e9\tb_1\"",
                                          "\"\u00e9\tb_2\"",
                                          R"("null".t1)",
                                          R"("null".t2)"};
  const std::string yaml = SuggestFor(names);
  ASSERT_TRUE(ParseConfig(yaml, "suggested", BackEnd::kPostgres).ok()) << yaml;
  Scene scene(yaml);
  for (const std::string& name : names) scene.Add(name);
  scene.Judge();
  EXPECT_EQ(scene.OidsIn(State::kReported).size(), names.size()) << yaml;
}

TEST(Suggest, PassesOverSingleTablesAndKnownLiveData) {
  EXPECT_EQ(SuggestFor({"orders", "tmp_1", "_airbyte_raw_1", "_airbyte_raw_2", R"("LR$1")",
                        R"("LR$2")", "repack.log_1", "repack.log_2", "sqlmesh__a.t_1",
                        "sqlmesh__a.t_2", "x_staging.t_1", "x_staging.t_2"}),
            "");
}

}  // namespace
}  // namespace tablegc
