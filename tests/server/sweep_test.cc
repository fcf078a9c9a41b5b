// `tablegcd sweep`: no configuration file and no daemon.

#include "tests/server/fixture.h"

namespace tablegc::testing {
namespace {

class SweepTest : public ServerTest {
 protected:
  SweepTest() {
    app_(
        R"(CREATE TABLE scratch.tmp_1 (); CREATE TABLE scratch.tmp_2 (); CREATE TABLE scratch."Mixed Case" (); CREATE TABLE public.tmp_3 ())");
  }

  Ended Sweep(std::vector<std::string> arguments, const std::string& input = "") {
    const std::string uri = fmt::format("postgresql://gc@127.0.0.1:{}/app", server_.port());
    arguments.insert(arguments.begin(), {Tablegcd(), "sweep", "--postgres", uri});
    return Execute({arguments, input});
  }
};

TEST_F(SweepTest, ItPreviewsWithoutWritingAndCollectsWithYes) {
  std::vector<std::string> arguments = {"--schema", "scratch",      "--match",
                                        "tmp_*",    "--older-than", "0s"};
  const int64_t transaction = admin_.Int("SELECT txid_current()");
  const Ended preview = Sweep(arguments);
  EXPECT_EQ(preview.status, 0) << preview.err;
  EXPECT_THAT(preview.out, HasSubstr("scratch.tmp_2"));
  EXPECT_EQ(admin_.Int("SELECT txid_current()"), transaction + 1);

  arguments.emplace_back("--yes");
  EXPECT_EQ(Sweep(arguments).status, 0);
  EXPECT_THAT(Tables(), ElementsAre("Mixed Case"));
  EXPECT_THAT(Tables("public"), SizeIs(1));
  EXPECT_THAT(admin_.Column("SELECT caller FROM tablegc.ledger"),
              AllOf(SizeIs(2), Each(HasSubstr("sweep by"))));
}

TEST_F(SweepTest, ItStopsOnceEnoughIsFreed) {
  app_("CREATE TABLE scratch.tmp_large AS SELECT generate_series(1, 60000)");
  const Ended swept = Sweep({"--schema", "scratch", "--match", "tmp_*", "--older-than", "0s",
                             "--stop-after-freeing", "1MB", "--yes"});
  EXPECT_EQ(swept.status, 3) << swept.err;
  EXPECT_THAT(Tables(), ElementsAre("Mixed Case", "tmp_1", "tmp_2"));
}

TEST_F(SweepTest, WithoutEvidenceItKeepsAllAndSaysHowToGetSome) {
  const Ended swept =
      Sweep({"--schema", "scratch", "--match", "tmp_*", "--older-than", "7 days", "--yes"});
  EXPECT_THAT(swept.out, HasSubstr("pg_stat_file"));
  EXPECT_THAT(Tables(), SizeIs(3));
}

TEST_F(SweepTest, ItTakesAListAsPsqlPrintsItAndWindowsSavesIt) {
  const Ended swept = Sweep({"--from", "-", "--yes"},
                            "\xEF\xBB\xBF schemaname | tablename  "
                            "\r\n------------+------------\r\n scratch    | tmp_1\r\n"
                            " scratch    | Mixed Case\r\n scratch    | typo\r\n(3 rows)\r\n\r\n");
  EXPECT_EQ(swept.status, 0) << swept.err;
  EXPECT_THAT(swept.err, HasSubstr("no table scratch.typo"));
  EXPECT_THAT(Tables(), ElementsAre("tmp_2"));
}

TEST_F(SweepTest, ANameWithCapitalsIsRefusedIfItCouldMeanEitherOfTwoTables) {
  app_(R"(CREATE TABLE scratch."Tmp_1" ())");
  const Ended swept = Sweep({"--from", "-", "--yes"}, "scratch.Tmp_1\n");
  EXPECT_EQ(swept.status, 2);
  EXPECT_THAT(swept.err, HasSubstr(R"(scratch."Tmp_1")"));
  EXPECT_THAT(Tables(), SizeIs(4));
  EXPECT_EQ(Sweep({"--from", "-", "--yes"}, "SCRATCH.TMP_2\n").status, 0);
  EXPECT_THAT(Tables(), Not(Contains("tmp_2")));
}

TEST_F(SweepTest, AHeaderWithTableInItsThirdColumnIsNoRowOfPsql) {
  const std::string list = "team,source,table,size\nscratch,tmp_1,scratch.tmp_2,8kB\n";
  EXPECT_EQ(Sweep({"--from", "-", "--yes"}, list).status, 0);
  EXPECT_THAT(Tables(), Contains("tmp_1"));
  EXPECT_THAT(Tables(), Not(Contains("tmp_2")));
}

TEST_F(SweepTest, BadInputChangesNothing) {
  const std::vector<std::tuple<std::vector<std::string>, std::string, std::string>> cases = {
      {{"--from", "-"}, "\n", "no table"},
      {{"--from", "-", "--schema", "scratch"}, "tmp_1\npublic.tmp_3\n", "outside --schema"},
      {{"--from", "-"}, "tmp_1\n", "SCHEMA.TABLE"},
      {{"--from", "-", "--schema", "scratch"},
       " s | relname\n---+---\n other | tmp_1\n",
       "could be the table's schema"},
      {{"--from", "-", "--schema", "scratch"},
       "table_name,size,namespace\ntmp_1,8,other\n",
       "could be the table's schema"},
      {{"--from", "-", "--schema", "scratch"},
       "table,dataset\ntmp_1,other\n",
       "could be the table's schema"},
      {{"--from", "-"},
       "scratch|tmp_1|table|app\nscratch|tmp_2|table|app\nscratch|tmp_3\n",
       "columns differ"},
      {{"--from", "-"}, "scratch.tmp_1\npg_catalog.pg_class\n", "system schema"},
      {{"--schema", "scratch", "--match", "tmp_*"}, "", "--older-than"},
      {{"--schema", "scratch", "--match", "tmp_*", "--older-than", "7"}, "", "unit"},
      {{"--schema", "scratch", "--match", "", "--older-than", "0s"}, "", "empty"},
  };
  for (auto [arguments, input, words] : cases) {
    arguments.emplace_back("--yes");
    const Ended swept = Sweep(arguments, input);
    EXPECT_EQ(swept.status, 2) << words;
    EXPECT_THAT(swept.err, HasSubstr(words));
  }
  EXPECT_THAT(Tables(), SizeIs(3));
}

TEST_F(SweepTest, ItRespectsAServicesHoldsAndLeases) {
  Service& service = Serve("");
  service.Ask({"hold", "scratch.tmp_1"});
  service.Ask({"register", "scratch.tmp_2", "scratch.\"Mixed Case\"", "--ttl", "1h"});
  service.Ask({"release", "scratch.\"Mixed Case\""});

  EXPECT_EQ(
      Sweep({"--schema", "scratch", "--match", "tmp_*", "--older-than", "0s", "--yes"}).status, 0);

  EXPECT_THAT(Tables(), SizeIs(3));
}

TEST_F(SweepTest, AMistypedSchemaOrWildcardIsPointedOut) {
  const Ended preview = Execute({{Tablegcd(), "sweep", "--postgres", server_.Conninfo(), "--schema",
                                  "scrach", "--match", "tmp_%", "--older-than", "7d"}});
  EXPECT_THAT(preview.err, AllOf(HasSubstr("No schema matches scrach"), HasSubstr("write *")));
}

}  // namespace
}  // namespace tablegc::testing
