#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "common/text/file.h"
#include "common/text/name_list.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck.h"

namespace tablegc::text {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Names = std::vector<std::string>;
using namespace std::string_view_literals;

template <typename Input, typename Expected>
using Cases = std::vector<std::pair<Input, Expected>>;

template <typename T>
std::string Refusal(const absl::StatusOr<T>& result) {
  return absl::IsInvalidArgument(result.status()) ? std::string(result.status().message()) : "none";
}

// RapidCheck prints its seed. RC_PARAMS="seed=N" repeats it.
template <typename Property>
void ExpectAlways(Property property) {
  EXPECT_TRUE(rc::check(property));
}

TEST(Duration, IsReadAsPeopleWriteIt) {
  const absl::Duration week = absl::Hours(7 * 24);
  for (const auto& [input, expected] :
       Cases<std::string_view, absl::Duration>{{"7d", week},
                                               {" 7 Days ", week},
                                               {"7\u00a0days", week},
                                               {"1w", week},
                                               {"P7D", week},
                                               {"P1W", week},
                                               {"1h30m", absl::Minutes(90)},
                                               {"1 hour 30 minutes", absl::Minutes(90)},
                                               {"1 hour, and 30 min", absl::Minutes(90)},
                                               {"1.5h", absl::Minutes(90)},
                                               {"PT1H30M", absl::Minutes(90)},
                                               {"P1DT1M", absl::Minutes(1441)},
                                               {"1.1h", absl::Minutes(66)},
                                               {".5s", absl::Milliseconds(500)},
                                               {"100ms", absl::Milliseconds(100)},
                                               {"5µs", absl::Microseconds(5)},
                                               {"0s", absl::ZeroDuration()}}) {
    EXPECT_EQ(ParseDuration(input).value_or(absl::InfiniteDuration()), expected) << input;
  }
}

TEST(Duration, RefusalNamesTheCauseAndAGoodForm) {
  for (const auto& [input, cause] :
       Cases<std::string_view, std::string>{{"", "empty"},
                                            {"7", "needs a unit"},
                                            {"0", "needs a unit"},
                                            {"1h30", "needs a unit"},
                                            {"1,5h", "needs a unit"},
                                            {"1 000 s", "needs a unit"},
                                            {"-1d", "negative"},
                                            {"1M", "minutes or months"},
                                            {"1 month", "vary in length"},
                                            {"P1M", "vary in length"},
                                            {"2y", "vary in length"},
                                            {"1m 1m", "each once"},
                                            {"3 fortnights", "no unit of time"},
                                            {"36526d", "over 100 years"},
                                            {"9223372036854775807w", "over 100 years"},
                                            {"99999999999999999999s", "too many digits"},
                                            {"P", "a number and a unit"},
                                            {"1.2.3s", "needs a unit"},
                                            {"soon", "a number and a unit"}}) {
    EXPECT_THAT(Refusal(ParseDuration(input)), AllOf(HasSubstr(cause), HasSubstr("1h30m")))
        << input;
  }
}

TEST(Duration, IsShortOrSpelledOut) {
  for (const auto& [duration, expected] :
       Cases<absl::Duration, std::string>{{absl::ZeroDuration(), "0 s"},
                                          {absl::Microseconds(850), "850 us"},
                                          {absl::Microseconds(999.7), "1 ms"},
                                          {absl::Milliseconds(3210), "3.2 s"},
                                          {absl::Seconds(59.7), "1m"},
                                          {absl::Seconds(3599.7), "1h"},
                                          {absl::Minutes(125), "2h 5m"},
                                          {absl::Hours(7 * 24), "7d"},
                                          {absl::Seconds(-90), "-1m 30s"}}) {
    EXPECT_EQ(text::FormatDuration(duration), expected);
  }
  EXPECT_EQ(SpellDuration(absl::Minutes(1)), "1 minute");
  EXPECT_EQ(SpellDuration(absl::Minutes(90)), "1 hour 30 minutes");
  EXPECT_EQ(SpellDuration(absl::Hours(7 * 24)), "7 days");
}

TEST(Duration, SpelledOutIsReadBackExactly) {
  ExpectAlways([] {
    const auto duration = absl::Nanoseconds(*rc::gen::inRange<int64_t>(0, int64_t{1} << 61));
    RC_ASSERT(ParseDuration(SpellDuration(duration)).value() == duration);
  });
}

TEST(Duration, ShortFormIsWithinRounding) {
  ExpectAlways([] {
    const int64_t bound = int64_t{2} << *rc::gen::inRange(0, 60);
    const auto duration = absl::Nanoseconds(*rc::gen::inRange<int64_t>(0, bound));
    const absl::Duration read = ParseDuration(text::FormatDuration(duration)).value();
    RC_ASSERT(absl::AbsDuration(read - duration) <= duration / 20);
  });
}

TEST(Size, UnitsArePowersOf1024) {
  for (const auto& [input, expected] : Cases<std::string_view, int64_t>{{"10GB", 10LL << 30},
                                                                        {"10 GiB", 10LL << 30},
                                                                        {"10Gi", 10LL << 30},
                                                                        {"128mb", 128 << 20},
                                                                        {"8kB", 8192},
                                                                        {"1.5 TB", 3LL << 39},
                                                                        {"512 bytes", 512},
                                                                        {"0B", 0}}) {
    EXPECT_EQ(ParseBytes(input).value_or(-1), expected) << input;
  }
}

TEST(Size, RefusalNamesTheCause) {
  for (const auto& [input, cause] :
       Cases<std::string_view, std::string>{{"1024", "needs a unit"},
                                            {"-1GB", "negative"},
                                            {"1 XB", "no unit of size"},
                                            {"8192PB", "too large"},
                                            {"1,5GB", "a number and a unit"},
                                            {"", "a number and a unit"}}) {
    EXPECT_THAT(Refusal(ParseBytes(input)), HasSubstr(cause)) << input;
  }
}

TEST(Figures, AreEasyToRead) {
  for (const auto& [actual, expected] :
       Cases<std::string, std::string>{{FormatBytes(0), "0 B"},
                                       {FormatBytes(1023), "1023 B"},
                                       {FormatBytes(8192), "8 kB"},
                                       {FormatBytes((1 << 20) - 1), "1 MB"},
                                       {FormatBytes(3LL << 29), "1.5 GB"},
                                       {FormatCount(999), "999"},
                                       {FormatCount(-100'000), "-100,000"},
                                       {Plural(1, "table"), "1 table"},
                                       {Plural(20'000, "table"), "20,000 tables"},
                                       {Plural(3, "batch"), "3 batches"},
                                       {Plural(0, "entry"), "0 entries"},
                                       {Plural(2, "day"), "2 days"}}) {
    EXPECT_EQ(actual, expected);
  }
}

TEST(Printable, EscapesWhatATerminalWouldObey) {
  for (const auto& [input, expected] : Cases<std::string_view, std::string>{
           {"größe 表 🙂 a\\b", "größe 表 🙂 a\\b"},
           {"a\r\n\tb", R"(a\r\n\tb)"},
           {"\x1b[2J\x7f\0"sv, R"(\x1b[2J\x7f\x00)"},
           {"\u009b", R"(\u009b)"},
           {"\u202e-\u202c\u2066-\u2069", R"(\u202e-\u202c\u2066-\u2069)"},
           {"\xff\xc3", R"(\xff\xc3)"},
           {"\xc0\x9b", R"(\xc0\x9b)"},
           {"\xed\xa0\x80", R"(\xed\xa0\x80)"}}) {
    EXPECT_EQ(Printable(input), expected);
  }
}

TEST(Printable, LeavesNothingToEscape) {
  ExpectAlways([](const std::string& input) {
    const std::string printable = Printable(input);
    RC_ASSERT(Printable(printable) == printable);
    RC_ASSERT(std::ranges::none_of(printable, [](unsigned char c) { return c < ' '; }));
  });
}

TEST(NameList, EveryCommonFormGivesTheSameNames) {
  for (const std::string_view content : {
           "s.a\ns.\"B, c\"\n"sv,
           "\xef\xbb\xbfs.a\r\n\r\ns.\"B, c\""sv,
           "s.a\rs.\"B, c\"\r"sv,
           "# old tables\ns.a  # first, by age\n\ts.\"B, c\"\n"sv,
           "s.a,\ns.\"B, c\",\n"sv,
           "TABLE_NAME\ns.a\ns.\"B, c\"\n"sv,
           "table_name\n\"s.a\"\n\"s.\"\"B, c\"\"\"\n"sv,
           " ?column? \n----------\n s.a\n s.\"B, c\"\n(2 rows)\n\n"sv,
           " schemaname | tablename \n---+---\n s | a\n s | B, c\n(2 rows)\n"sv,
           "List of relations\n Schema | Name | Type\n-+-+-\n s | a | table\n s | B, c | table\n"sv,
           "+--+--+\n| x | y |\n+--+--+\n| s | a |\n| s | B, c |\n+--+--+\n"sv,
           "s|a\ns|B, c\n"sv,
           "s|a|table|app\ns|B, c|partitioned table|app\n"sv,
           "s\ta\ns\tB, c\n"sv,
           "tablename,schemaname\na,s\n\"B, c\",s\n"sv,
           "schema;name;note\ns;a;\ns;B, c;old\n;;\n"sv,
           "\xff\xfes\0.\0a\0\n\0s\0.\0\"\0B\0,\0 \0c\0\"\0"sv,
           "\xfe\xff\0s\0.\0a\0\n\0s\0.\0\"\0B\0,\0 \0c\0\""sv,
       }) {
    EXPECT_EQ(ParseNameList(content).value_or(Names()), (Names{"s.a", "s.\"B, c\""}))
        << Printable(content);
  }
}

TEST(NameList, MayBeEmpty) {
  for (const std::string_view content : {"", "\n# none\n", " name \n------\n(0 rows)\n"}) {
    EXPECT_EQ(ParseNameList(content).value_or(Names{"refused"}), Names()) << content;
  }
}

TEST(NameList, AmbiguityNamesTheLine) {
  for (const auto& [content, expected] : Cases<std::string_view, std::string>{
           {"\ns.a,s.b", "line 2 (s.a,s.b): this could be two tables"},
           {"owner,name\netl,a", "line 1 (owner,name): this could be a header or a table"},
           {"a,b,c", "line 1 (a,b,c): it is unclear which column"},
           {"s.a\ns.b s.c", "line 2 (s.b s.c): this is not one table"},
           {"s.a\ns.\"b", "line 2 (s.\"b): this is not one table"},
           {"s,a\ns,b,c", "line 2 (s,b,c): its columns differ"},
           {"s,a\n,b", "line 2 (,b): its columns differ"},
           {"\"s.a\"", "line 1 (\"s.a\"): the quotes could be SQL's or CSV's"},
           {" name\n-----\n s.Tmp", "line 3 (s.Tmp): SQL would read the capitals"},
           {"s.caf\xe9", "line 1 (s.caf\\xe9): it has control characters, or is not UTF-8"},
           {"\xff\xfes", "damaged UTF-16"}}) {
    EXPECT_THAT(Refusal(ParseNameList(content)), HasSubstr(expected));
  }
}

TEST(TextFile, IsDecodedAsItsByteOrderMarkSays) {
  using namespace std::string_view_literals;
  for (const std::string_view content :
       {"\xc3\xa9\n"sv, "\xef\xbb\xbf\xc3\xa9\n"sv, "\xff\xfe\xe9\0\n\0"sv, "\xfe\xff\0\xe9\0\n"sv,
        "\xff\xfe\0\0\xe9\0\0\0\n\0\0\0"sv}) {
    EXPECT_EQ(SplitIntoLines(content).value(), (Names{"\xc3\xa9", ""}));
  }
  EXPECT_EQ(SplitIntoLines("+/v8token").value(), Names{"+/v8token"});
  EXPECT_EQ(SplitIntoLines("\xff\xfe").value(), Names{""});
  EXPECT_EQ(SplitIntoLines({}).value(), Names{""});
}

TEST(NameList, QuotedNamesSurviveWhateverTheyContain) {
  ExpectAlways([] {
    const auto stored = rc::gen::nonEmpty(
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("aZ1 .,;|#\"-+()"))));
    Names names;
    std::string content = *rc::gen::element<std::string>("", "\xef\xbb\xbf", "name\n", "x\n--\n");
    for (const std::string& name : *rc::gen::container<Names>(stored)) {
      names.push_back("s.\"" + absl::StrReplaceAll(name, {{"\"", "\"\""}}) + "\"");
      content += names.back() + *rc::gen::element<std::string>("\n", "\r\n", "  \n\n", "\r");
    }
    RC_ASSERT(ParseNameList(content).value() == names);
  });
}

TEST(NameList, UnreadableFileIsNamed) {
  EXPECT_THAT(ReadNameList("no/such.txt").status().ToString(),
              HasSubstr("no/such.txt: cannot read"));
  EXPECT_THAT(ReadNameList(".").status().ToString(), HasSubstr(".: cannot read"));
}

TEST(Parsers, AnswerAnyInputInPrintableWords) {
  ExpectAlways([](const std::string& input) {
    for (const absl::Status& status : {ParseDuration(input).status(), ParseBytes(input).status(),
                                       ParseNameList(input).status()}) {
      const std::string message(status.message());
      RC_ASSERT(status.ok() || absl::IsInvalidArgument(status));
      RC_ASSERT(Printable(message) == message);
    }
  });
}

}  // namespace
}  // namespace tablegc::text
