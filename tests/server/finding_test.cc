// What `report` finds by evidence, and what it dares to suggest.

#include "absl/strings/str_replace.h"
#include "tests/server/report_fixture.h"

namespace tablegc::testing {
namespace {

class FindingTest : public PastTest {
 protected:
  std::string Text(const Arguments& arguments = {}) const {
    return Daemonless("report", arguments).out;
  }
};

TEST_F(FindingTest, LargeTablesThatNobodyHasUsedComeFirstWhateverTheirNames) {
  BesideOrders(fmt::format(
      "CREATE TABLE clickstream AS {0} UNION ALL {0}; CREATE TABLE scratch.leads AS {0};"
      "CREATE TABLE orders_bak AS SELECT 1 AS id; CREATE TABLE countries AS SELECT 1 AS id",
      kManyRows));
  const std::string text = Text();
  ExpectFits(text);
  EXPECT_THAT(Unwrapped(text),
              AllOf(::testing::StartsWith("98% of app looks dead"),
                    HasSubstr("running for 200 days"), HasSubstr("idle for 200 days")));
  EXPECT_LT(text.find("public.clickstream: 1 unused table"), text.find("scratch.leads"));
  EXPECT_LT(text.find("scratch.leads"), text.find("public.*_bak*"));
  auto found = Report();
  EXPECT_FALSE(found.contains("public.orders"));
  EXPECT_EQ(found["public.countries"].confidence, "medium");
  EXPECT_THAT(found["public.countries"].words, HasSubstr("under 1 MB"));

  PasteSweeps(text);
  EXPECT_THAT(Quarantined(),
              ElementsAre("public.clickstream", "public.orders_bak", "scratch.leads"));
  EXPECT_THAT(Text(), ::testing::ContainsRegex("In quarantine: [.0-9]+ MB in 3 tables"));
}

TEST_F(FindingTest, RowsThatAreOlderThanTheCountersDateTheirTableButANewCopyOfTheDatabaseIsNew) {
  app_("CREATE TABLE leads AS " + kManyRows +
       "; CREATE TABLE orders AS SELECT 1 AS id; ANALYZE leads");
  LongAgo([] {});
  Today("TABLE orders");
  app_("CREATE TABLE brand_new AS " + kManyRows + "; CREATE INDEX ON brand_new (id)");
  auto found = Report();
  EXPECT_EQ(found["public.leads"].confidence, "high") << found["public.leads"].words;
  EXPECT_NE(found["public.brand_new"].confidence, "high");

  Restart();
  app_ = server_.Connect("postgres", "postgres");
  admin_ = server_.Connect("postgres", "postgres");
  admin_("CREATE DATABASE staging TEMPLATE app OWNER app");
  server_.Connect("app", "staging")("TABLE orders; CREATE TABLE later AS SELECT 1 AS id");
  Restart();
  EXPECT_EQ(Report({"--database", "staging"})["public.leads"].confidence, "low");
}

TEST_F(FindingTest, CopiesAreFoundWhateverTheyAreCalled) {
  const Arguments named = {"tmp_orders", "orders_tmp", "orders_deleteme", R"("Copy of orders")"};
  const Arguments others = {"orders_2023_11_05", "for_finance", "ticket4711"};
  std::string sql = "CREATE TABLE twin (LIKE orders INCLUDING ALL);";
  for (const Arguments& names : {named, others}) {
    for (const std::string& name : names)
      sql += fmt::format("CREATE TABLE {} AS TABLE orders;", name);
  }
  BesideOrders(sql, 30);
  auto found = Report();
  for (const Arguments& names : {named, others}) {
    for (const std::string& name : names) {
      const auto& [look, confidence, words] = found["public." + name];
      EXPECT_EQ(look, "copies") << name;
      EXPECT_THAT(words, HasSubstr("public.orders, which is in use")) << name;
      EXPECT_EQ(confidence, names == named ? "high" : "medium") << name << words;
    }
  }
  EXPECT_EQ(found["public.twin"].look, "empty");
}

TEST_F(FindingTest, EvidenceAgainstIsShownAndRulesOutASweep) {
  server_.Connect("postgres")("ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements");
  BesideOrders(R"(CREATE TABLE old_nickname AS SELECT 1 AS id;
    CREATE TABLE refunds_old AS TABLE orders; CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql AS 'BEGIN PERFORM FROM refunds_old; END';
    CREATE TABLE orders_bak AS TABLE orders; COMMENT ON TABLE orders_bak IS 'legal hold, do not drop';
    CREATE TABLE orders_copy AS TABLE orders; CREATE TABLE orders_old AS TABLE orders; CREATE TABLE orders_tmp AS TABLE orders;
    CREATE TABLE orders_archive AS TABLE orders; CREATE TABLE orders_orig AS TABLE orders;
    CREATE TABLE profile (id int REFERENCES orders, note text); INSERT INTO profile SELECT 1, repeat('x', 1000) FROM generate_series(1, 2000))");
  admin_("CREATE EXTENSION pg_stat_statements; GRANT pg_read_all_stats TO gc");
  Today("SELECT FROM orders_copy LIMIT 0; TABLE orders_old; INSERT INTO orders_tmp VALUES (1)");
  Daemonless("do", {"hold", "public.orders_orig"});
  auto found = Report();
  for (const auto& [name, reason] :
       std::map<std::string, std::string>{{"old_nickname", "no table looks like its original"},
                                          {"refunds_old", "function public.f() names it"},
                                          {"orders_bak", "legal hold, do not drop"},
                                          {"orders_copy", "pg_stat_statements"},
                                          {"orders_old", "read"},
                                          {"orders_tmp", "written"},
                                          {"orders_archive", "a record"},
                                          {"orders_orig", "it is held"},
                                          {"profile", "its foreign key to public.orders"}}) {
    EXPECT_THAT(found["public." + name].confidence, ::testing::AnyOf("low", "medium")) << name;
    EXPECT_THAT(found["public." + name].words, HasSubstr(reason)) << name;
  }
  EXPECT_THAT(Unwrapped(Text()),
              AllOf(HasSubstr("no sweep is suggested"), HasSubstr("legal hold")));
}

TEST_F(FindingTest, AnIdThatLooksLikeAnEpochDatesNoNewSchema) {
  BesideOrders("");
  app_.Repeat(4, 6, "CREATE SCHEMA ci_159820113# CREATE TABLE t (id int)");
  const std::string text = Unwrapped(Text());
  EXPECT_THAT(text, AllOf(HasSubstr("3 throwaway schemas"), HasSubstr("age unknown"),
                          HasSubstr("do not bear out the date"), Not(HasSubstr("date_format")),
                          Not(HasSubstr("tablegc sweep"))));
}

TEST_F(FindingTest, ThePartitionsOfATableInUseAreNeverSuggested) {
  LongAgo([&] {
    app_("CREATE TABLE payments (day date, note text) PARTITION BY RANGE (day)");
    app_.Repeat(
        2020, 2023,
        "CREATE TABLE payments_# PARTITION OF payments FOR VALUES FROM ('#-01-01') TO (date "
        "'#-12-31' + 1);"
        "INSERT INTO payments SELECT '#-05-05', repeat('x', 1000) FROM generate_series(1, 2000)");
  });
  Today("SELECT count(*) FROM payments WHERE day >= '2022-01-01'");
  auto found = Report();
  EXPECT_EQ(found["public.payments_2021"].confidence, "medium");
  EXPECT_THAT(found["public.payments_2021"].words, HasSubstr("would lack its rows"));
  EXPECT_EQ(found["public.payments_2022"].confidence, "low");
  EXPECT_FALSE(found.contains("public.payments"));
  EXPECT_THAT(Text(), Not(HasSubstr("tablegc sweep")));
}

TEST_F(FindingTest, ShardsInUseAreNotListedAndAColdOneIsNotSuggested) {
  LongAgo([&] { app_.Repeat(0, 4, "CREATE TABLE users_# AS " + kManyRows); });
  app_.Repeat(0, 3, "UPDATE users_# SET note = 'y' WHERE id = 1");
  Restart();
  auto found = Report();
  EXPECT_THAT(found, SizeIs(1));
  EXPECT_THAT(found["public.users_4"].words, HasSubstr("may be a shard"));
  EXPECT_THAT(Text(), Not(HasSubstr("tablegc sweep")));
}

TEST_F(FindingTest, ASweepTakesNoTableThatOnlyHasASimilarName) {
  BesideOrders(
      "CREATE TABLE tmp_1 AS SELECT 1 AS id; CREATE TABLE tmp_2 AS SELECT 1 AS id;"
      "CREATE TABLE live (id int) PARTITION BY LIST (id); CREATE TABLE tmp_3 PARTITION OF live FOR "
      "VALUES IN (1)");
  Today("INSERT INTO live VALUES (1); TABLE live");
  const std::string text = Text();
  app_("CREATE TABLE tmp_4 ()");
  PasteSweeps(text);
  EXPECT_THAT(Quarantined(), ElementsAre("public.tmp_1", "public.tmp_2"));
}

TEST_F(FindingTest, ASuggestedSweepNamesItsDatabase) {
  LongAgo([&] {
    server_.CreateDatabase("staging");
    for (const char* database : {"app", "staging"})
      server_.Connect("app", database)(
          "CREATE TABLE orders AS SELECT 1 AS id; CREATE TABLE orders_bak AS SELECT 1 AS id");
  });
  PasteSweeps(Daemonless("do", {"--database", "staging", "suggest"}).out);
  EXPECT_THAT(Quarantined("staging"), IsEmpty());

  server_.Connect("app", "staging")("TABLE orders");
  Restart();
  PasteSweeps(Daemonless("do", {"--database", "staging", "suggest"}).out);
  EXPECT_THAT(Quarantined("staging"), ElementsAre("public.orders_bak"));
  EXPECT_THAT(Quarantined("app"), IsEmpty());
}

TEST_F(FindingTest, GeneratedSchemasAndEpochBoundsGetRulesThatSelectThem) {
  std::string sql;
  for (int i = 1; i <= 3; ++i) {
    sql += fmt::format(R"(CREATE SCHEMA hab{0}def0123456789 CREATE TABLE t (id int);
                          CREATE SCHEMA "a{0}0e8400-e29b-41d4-a716-44665544000{0}" CREATE TABLE u (id int);)",
                       i);
  }
  for (const auto& [name, unit] :
       std::map<std::string, std::string>{{"s", ""}, {"us", "000000"}, {"ns", "000000000"}}) {
    sql += fmt::format(
        "CREATE TABLE by_{0} (at bigint) PARTITION BY RANGE (at);"
        "CREATE TABLE by_{0}_p1 PARTITION OF by_{0} FOR VALUES FROM (1600000000{1}) TO "
        "(1700000000{1});"
        "CREATE TABLE by_{0}_p2 PARTITION OF by_{0} FOR VALUES FROM (1700000000{1}) TO (MAXVALUE);",
        name, unit);
  }
  BesideOrders(sql + "CREATE SCHEMA hr CREATE TABLE staff (id int)");
  Today("TABLE by_s_p2; TABLE by_us_p2; TABLE by_ns_p2; TABLE hr.staff");
  const std::string rules = Json(Text({"--json"})).Text("rules_yaml");
  EXPECT_THAT(rules, AllOf(HasSubstr("'%s'"), HasSubstr("'%f'"), HasSubstr("'%N'")));

  const TempDir files;
  const std::string config =
      files.Write("c.yaml", "postgres: " + server_.Conninfo() + "\n" +
                                absl::StrReplaceAll(rules, {{"older_than: 7d", "older_than: 0s"},
                                                            {"idle_for: 90d", "idle_for: 0s"},
                                                            {"action: report", "action: drop"}}));
  const Ended run = Execute({{Tablegc(), "--config", config, "run", "--yes"}});
  EXPECT_EQ(run.status, 0) << rules << run.out << run.err;
  EXPECT_THAT(Tables("public"),
              ElementsAre("by_ns", "by_ns_p2", "by_s", "by_s_p2", "by_us", "by_us_p2", "orders"));
  EXPECT_THAT(admin_.Column("SELECT nspname FROM pg_namespace WHERE nspname ~ '^[ha]'"),
              ElementsAre("hr"));
}

TEST_F(FindingTest, TheLeftoversOfAirbyte3AreKnownByTheirNamesAndColumns) {
  const std::string hash = "81e041292e119a43ceaa439325d86a24";
  BesideOrders(
      fmt::format("CREATE TABLE publicusers{0} (_airbyte_raw_id text); CREATE TABLE "
                  "averylonaracterssimilarltsoftest{0} (_airbyte_raw_id text);"
                  "CREATE TABLE cache{0} (id int); CREATE TABLE cache_{0} (id int)",
                  hash));
  const Json report(Text({"--json"}));
  EXPECT_EQ(report.Text("families.0.preset"), "airbyte3");
  EXPECT_EQ(report.Int("families.0.table_count"), 2);
  EXPECT_EQ(Report()["public.cache" + hash].look, "empty");
  EXPECT_THAT(Unwrapped(Daemonless("sweep", {"--schema", "public", "--preset", "airbyte3"}).out),
              HasSubstr("3 tables matched"));
}

TEST_F(FindingTest, ItKnowsOldVersionsDeadViewsWriteOnlyTablesAndWhatARoleHasLeft) {
  admin_(
      "CREATE ROLE jo LOGIN VALID UNTIL '2020-01-01'; GRANT jo TO app, gc; GRANT CREATE ON SCHEMA "
      "scratch TO jo");
  BesideOrders(
      R"(CREATE TABLE prices_v1 AS SELECT 1 AS id; CREATE TABLE prices_v2 AS SELECT 2 AS n; CREATE TABLE prices_v3 AS SELECT 3 AS m;
    CREATE TABLE scratch.thesis AS SELECT 1 AS id; ALTER TABLE scratch.thesis OWNER TO jo; CREATE TABLE log (line text);
    CREATE VIEW dead AS TABLE prices_v3; CREATE VIEW above AS TABLE dead; CREATE VIEW unknown AS SELECT id FROM orders UNION TABLE dead)");
  Today("TABLE prices_v2; INSERT INTO log VALUES ('x')");
  std::map<std::string, std::string> looks;
  for (const auto& [name, found] : Report()) looks[name] = found.look + " " + found.confidence;
  EXPECT_EQ(looks, (std::map<std::string, std::string>{{"public.prices_v1", "versions high"},
                                                       {"public.prices_v3", "numbered medium"},
                                                       {"scratch.thesis", "abandoned high"},
                                                       {"public.log", "written low"},
                                                       {"public.dead", "views medium"},
                                                       {"public.above", "views medium"}}));
  EXPECT_THAT(Report({"--role", "jo"}), ElementsAre(::testing::Key("scratch.thesis")));
  EXPECT_THAT(Report({"--confidence", "high"}), SizeIs(2));
}

TEST_F(FindingTest, BackupsHideNoDeadTableAndExcuseNoReader) {
  BesideOrders(
      fmt::format("CREATE TABLE leads AS {0}; CREATE TABLE monthly AS {0}; CREATE TABLE sampled AS "
                  "{0}; CREATE TABLE left_out AS {0}",
                  kManyRows));
  for (int night = 0; night < 3; ++night) Backup("-T left_out");
  Today("TABLE monthly; TABLE left_out; SELECT FROM sampled TABLESAMPLE SYSTEM (100)");
  auto found = Report();
  EXPECT_EQ(found["public.leads"].confidence, "high") << found["public.leads"].words;
  EXPECT_FALSE(found.contains("public.monthly"));
  EXPECT_FALSE(found.contains("public.sampled"));
  EXPECT_THAT(found["public.left_out"].words, HasSubstr("nothing proves that only backups"));
}

TEST_F(FindingTest, AnIndexOrAKeyThatCountedNoScanExcusesNoRead) {
  app_("CREATE TABLE indexed AS " + kManyRows +
       "; CREATE INDEX ON indexed (id); CREATE INDEX ON indexed (id, id)");
  BesideOrders(
      "INSERT INTO indexed VALUES (0); CREATE TABLE parent (id int PRIMARY KEY);"
      "CREATE TABLE keyed (id int, note text, up int REFERENCES parent); INSERT INTO keyed " +
      kManyRows);
  ASSERT_THAT(Report({"--confidence", "high"}), SizeIs(2));
  Today("TABLE indexed; TABLE keyed");
  EXPECT_THAT(Report({"--confidence", "high"}), IsEmpty());
}

TEST_F(FindingTest, ASchemaIsNotSuggestedIfItCanBeUsedWithoutItsTables) {
  std::string sql;
  for (const char* name : {"api", "seq", "fn", "plain"})
    sql += fmt::format(
        "CREATE SCHEMA {0}_old; CREATE TABLE {0}_old.t (id serial); INSERT INTO {0}_old.t DEFAULT "
        "VALUES; CREATE VIEW {0}_old.v AS TABLE {0}_old.t;",
        name);
  BesideOrders(sql +
               "CREATE VIEW api_old.orders AS TABLE public.orders; CREATE SEQUENCE seq_old.s; "
               "CREATE FUNCTION fn_old.f() RETURNS int LANGUAGE sql AS 'SELECT 1'");
  PasteSweeps(Text());
  EXPECT_THAT(Quarantined(), AllOf(Contains("plain_old"), Each(HasSubstr("plain_old"))));
}

TEST_F(FindingTest, ShortCountersAndADatabaseThatNobodyReadsProveNothing) {
  LongAgo([&] { app_("CREATE TABLE orders (); CREATE TABLE leads AS " + kManyRows); });
  EXPECT_THAT(Report(), IsEmpty());
  EXPECT_THAT(Unwrapped(Text()), HasSubstr("the counters prove nothing"));

  admin_("SELECT pg_stat_reset()");
  Restart();
  Today("TABLE orders");
  EXPECT_EQ(Report()["public.leads"].confidence, "low");
  EXPECT_THAT(Unwrapped(Text()),
              AllOf(HasSubstr("running for less than a day"), HasSubstr("tablegc watch")));
}

TEST_F(FindingTest, WatchingForTwoWeeksSettlesOldReads) {
  BesideOrders("CREATE TABLE orders_bak AS TABLE orders; CREATE TABLE orders_old AS TABLE orders");
  Restart(20);
  app_("TABLE orders_bak; TABLE orders_old; INSERT INTO orders_bak VALUES (1)");
  Restart(20);
  const std::string text = Text();
  EXPECT_THAT(text, Not(HasSubstr("tablegc sweep")));
  const size_t start = text.find("tablegc watch");
  ASSERT_NE(start, std::string::npos) << text;
  const Ended watched =
      PasteLast(text.substr(start, text.find("\n\n", start) - start), "tablegc watch");
  EXPECT_THAT(watched.out, HasSubstr("3 tables")) << watched.err;

  Restart();
  Backup();
  Today("SELECT FROM orders WHERE id = 7; TABLE orders_old");
  PasteSweeps(Text());
  EXPECT_THAT(Quarantined(), ElementsAre("public.orders_bak"));
}

TEST_F(FindingTest, AStandbysReadsCountAndAnUnseenStandbyRulesOutHighConfidence) {
  BesideOrders("CREATE TABLE orders_bak AS TABLE orders; CREATE TABLE orders_old AS TABLE orders");
  const PostgresServer standby(server_, "reports", "");
  ASSERT_TRUE(Eventually(
      [&] { return admin_.Int("SELECT count(replay_lsn) FROM pg_stat_replication") == 1; }));
  EXPECT_THAT(Report()["public.orders_bak"].words, HasSubstr("the standby reports"));
  EXPECT_THAT(Unwrapped(Text()),
              AllOf(HasSubstr("--unread-standby"), Not(HasSubstr("tablegc sweep"))));
  EXPECT_EQ(Report({"--unread-standby", "reports"})["public.orders_bak"].confidence, "high");

  standby.Connect()("TABLE orders_old");
  EXPECT_TRUE(Eventually([&] {
    return Report({"--standby", standby.Conninfo()})["public.orders_old"].confidence == "low";
  }));
  EXPECT_EQ(
      Daemonless("report", {"--standby", fmt::format("host=127.0.0.1 port={}", FreePort())}).status,
      1);
}

TEST_F(FindingTest, DoctorNamesTemporaryTablesWhoseBackendNumberIsTakenAgain) {
  std::vector<Sql> sessions;
  const auto connect = [&] {
    sessions.clear();
    while (sessions.size() < 10) sessions.push_back(server_.Connect());
  };
  connect();
  sessions[8].Repeat(1, 300, "CREATE TEMPORARY TABLE t_# ()");
  sessions[9]("CREATE TEMPORARY TABLE lone (id int PRIMARY KEY)");
  const auto findings = [&] { return Unwrapped(Daemonless("do", {"doctor"}).out); };
  EXPECT_THAT(findings(), Not(HasSubstr("seems to be gone")));
  admin_("CHECKPOINT");
  server_.Kill();
  server_.Start();
  connect();
  while (sessions.size() < 30) sessions.push_back(server_.Connect());
  EXPECT_THAT(findings(), AllOf(HasSubstr("has 300 temporary tables such as t_1"),
                                HasSubstr("such as lone"), HasSubstr("seems to be gone")));
}

}  // namespace
}  // namespace tablegc::testing
