// Every query in dashboards/, on a real Prometheus that scrapes the real service.

#include <algorithm>
#include <csignal>

#include "absl/strings/str_replace.h"
#include "re2/re2.h"
#include "tests/monitoring/definitions.h"
#include "tests/monitoring/prometheus.h"
#include "tests/server/fixture.h"
#include "tests/support/crowd.h"

namespace tablegc::testing {
namespace {

using ::testing::Key;

const std::string kRules = R"(
survey_interval: 250ms
cluster_name: billing
limits: {retry_for: 100ms, max_tables_per_run: 100}
rules:
  - {name: tmp, tables: 'tmp_*', older_than: 0s, action: drop}
  - {name: dated, tables: 'old_*', date_format: '%Y%m%d', older_than: 1d, action: quarantine}
)";

class QueryTest : public ServerTest {
 protected:
  QueryTest() { prometheus_.emplace(Serve(kRules).metrics_address()); }

  // Leaves something to show on every panel.
  void Work() {
    app_.Repeat(1, 20, "CREATE TABLE scratch.tmp_# AS SELECT generate_series(1, 1000) a");
    app_("CREATE TABLE scratch.old_20200101 (); CREATE VIEW v AS TABLE scratch.tmp_1");
    const Sql reader = Holding("TABLE scratch.tmp_2");
    Collect(3);
    service_->Ask({"why", "scratch.missing"}, 1);
    service_->Ask({"pause"});
  }

  // Each series must have the labels that `caption` prints.
  void ExpectData(const std::string& query, bool instant, const std::string& caption) {
    SCOPED_TRACE(query);
    std::vector<Prometheus::Labels> found;
    ASSERT_TRUE(Eventually([&] {
      found = instant ? prometheus_->Now(query) : prometheus_->SinceStart(query);
      return !found.empty();
    }));
    for (const std::string& label : Captures(caption, R"(\{\{(?: \$labels\.)?(\w+))")) {
      ++captions_checked_;
      EXPECT_THAT(found, Each(Contains(Key(label))));
    }
    ExpectKnownLabelValues(query);
  }

  // Checks each value in a matcher such as state=~"due|blocked", because the query would still
  // return data if one value were misspelt.
  void ExpectKnownLabelValues(const std::string& query) {
    for (const std::string& matcher : Captures(query, R"((\w+[=!]~"\w+\|[\w|]+)\")")) {
      ++matchers_checked_;
      const std::vector<std::string> words = Captures(matcher, R"((\w+))");
      EXPECT_THAT(prometheus_->LabelValues(R"({job="gc"})", words.front()),
                  ::testing::IsSupersetOf(words.begin() + 1, words.end()));
    }
  }

  // Fills in the variables as Grafana does, in order: each has its first value, or else All.
  void ExpectDashboardHasData(const YAML::Node& dashboard, bool all) {
    std::map<std::string, std::string> values = {{"$__rate_interval", "1m"}, {"$__range", "1d"}};
    for (const YAML::Node& variable : dashboard["templating"]["list"]) {
      if (TextOf(variable, "type") != "query") continue;
      const std::string query = absl::StrReplaceAll(TextOf(variable, "query"), values);
      std::string selector;
      std::string label;
      ASSERT_TRUE(RE2::FullMatch(query, R"(label_values\((.+), (\w+)\))", &selector, &label));
      const std::vector<std::string> choices = prometheus_->LabelValues(selector, label);
      // Besides the two rules, there are the values for no rule and for further rules.
      ASSERT_THAT(choices, SizeIs(label == "rule" ? 4 : 1)) << query;
      values["$" + TextOf(variable, "name")] =
          all && variable["includeAll"] ? TextOf(variable, "allValue") : choices.back();
    }
    for (const YAML::Node& panel : Panels(dashboard)) {
      for (const YAML::Node& target : panel["targets"]) {
        ASSERT_NO_FATAL_FAILURE(ExpectData(absl::StrReplaceAll(TextOf(target, "expr"), values),
                                           target["instant"].as<bool>(false),
                                           TextOf(target, "legendFormat")));
      }
    }
  }

  void ExpectRaises(const std::string& alert, const std::function<void()>& trouble) {
    EXPECT_THAT(prometheus_->Firing(), Not(Contains(alert)));
    trouble();
    EXPECT_TRUE(Eventually([&] { return std::ranges::count(prometheus_->Firing(), alert) > 0; }))
        << alert << "\n"
        << service_->log();
  }

  std::optional<Prometheus> prometheus_;
  int captions_checked_ = 0;
  int matchers_checked_ = 0;
};

TEST_F(QueryTest, TheUsualProcessMetricsAreThere) {
  for (const char* name : {"cpu_seconds_total", "resident_memory_bytes", "open_fds", "max_fds",
                           "start_time_seconds"}) {
    EXPECT_THAT(prometheus_->Now(fmt::format("process_{}{{pg_cluster='billing'}} > 0", name)),
                SizeIs(1))
        << name;
  }
}

TEST_F(QueryTest, EveryVariableAndPanelHasData) {
  Work();
  for (const char* name : {"instance", "fleet"}) {
    for (const bool all : {false, true}) {
      ASSERT_NO_FATAL_FAILURE(ExpectDashboardHasData(Dashboard(name), all));
    }
  }
  EXPECT_GT(captions_checked_, 0);
  EXPECT_GT(matchers_checked_, 0);
}

// With `bool`, a comparison keeps the series that fail it. Selectors and joins stay as they are.
TEST_F(QueryTest, NoAlertFiresOnAHealthyServiceAndEachHasDataBehindItsThresholds) {
  for (const Alert& alert : Alerts()) {
    const std::string without_thresholds =
        absl::StrReplaceAll(alert.expression, {{" == ", " == bool "},
                                               {" > ", " > bool "},
                                               {" < ", " < bool "},
                                               {"unless on", "and on"},
                                               {"absent(", "("}});
    ASSERT_NO_FATAL_FAILURE(ExpectData(without_thresholds, /*instant=*/true, alert.summary));
  }
  EXPECT_TRUE(Eventually([&] { return prometheus_->Firing().empty(); }));
}

TEST_F(QueryTest, OverloadAndAServiceThatIsKilledInEveryRunRaiseTheirAlerts) {
  // The alert needs a rise, so Prometheus must have seen the counter before the flood.
  ASSERT_TRUE(Eventually([&] { return !prometheus_->Now("tablegc_rpc_refused_total").empty(); }));
  ExpectRaises("TablegcCallsRefused", [&] {
    const IdleStreams flood(service_->address(), kReflection, 500);
    ASSERT_TRUE(
        Eventually([&] { return !prometheus_->Now("tablegc_rpc_refused_total > 0").empty(); }));
  });

  service_->Reload(
      Config(kDropTmp + "survey_interval: 250ms\ncluster_name: billing\nlimits: {retry_for: 9m}"));
  app_("CREATE TABLE scratch.tmp_1 ()");
  const Sql reader = Holding("TABLE scratch.tmp_1");
  ExpectRaises("TablegcRunsInterrupted", [&] {
    ExpectRaises("TablegcRestarting", [&] {
      for (int kills = 1; kills <= 6; ++kills) {
        const Process run(CollectCommand());
        ASSERT_TRUE(RunWaitsFor("holds a lock"));
        service_->process().Signal(SIGKILL);
        service_->process().Wait();
        service_->Start();
        const std::string scraped = fmt::format("tablegc_interrupted_runs == {}", kills);
        ASSERT_TRUE(Eventually([&] { return !prometheus_->Now(scraped).empty(); }));
      }
    });
  });
}

// This test raises the remaining alerts, except for four. TablegcSurveyStale and
// TablegcCatalogBloat would take 15 minutes and a million rows. TransportTest checks the metrics of
// the two alerts about TLS.
TEST_F(QueryTest, RealTroubleRaisesTheAlerts) {
  ASSERT_TRUE(Eventually([&] { return prometheus_->Firing().empty(); }));
  app_("CREATE TABLE scratch.tmp_0 (); CREATE TABLE scratch.leased ()");

  std::optional<Process> run;
  ExpectRaises("TablegcRunsThrottled", [&] {
    server_.Set("synchronous_standby_names", "absent");
    run.emplace(CollectCommand());
  });
  run->Signal(SIGINT);
  run->Wait();
  server_.Set("synchronous_standby_names", "");

  ExpectRaises("TablegcRunsFailing", [&] {
    ExpectRaises("TablegcLockTableFull", [&] {
      OnEachDrop("PERFORM pg_advisory_xact_lock(i) FROM generate_series(1, 1000000) i;");
      Collect(1);
    });
  });
  ExpectRaises("TablegcNotCollecting", [&] {
    ExpectRaises("TablegcGarbageOverdue", [&] {
      admin_("DELETE FROM tablegc.runs");
      app_("CREATE TABLE scratch.old_20200101 ()");
    });
  });
  ExpectRaises("TablegcTablesBlocked", [&] { app_("CREATE VIEW v AS TABLE scratch.tmp_0"); });
  ExpectRaises("TablegcTablesFlagged", [&] {
    service_->Ask({"register", "scratch.leased", "--ttl", "1s"});
    app_("ALTER TABLE scratch.leased RENAME TO promoted");
  });
  ExpectRaises("TablegcBreakerTripped",
               [&] { app_.Repeat(1, 101, "CREATE TABLE scratch.tmp_# ()"); });
  ExpectRaises("TablegcPaused", [&] { service_->Ask({"pause"}); });
  ExpectRaises("TablegcCallsFailing", [&] {
    admin_("ALTER TABLE tablegc.marks ADD CHECK (kind <> 'hold')");
    service_->Ask({"hold", "scratch.tmp_1"}, 1);
  });
  ExpectRaises("TablegcCallsDenied", [&] {
    const TempDir secrets;
    service_->Reload(Config(kRules + "callers: [{name: a, role: reader, token_file: " +
                            secrets.Write("token", "0123456789abcdef") + "}]"));
    service_->Ask({"list"}, 1);
  });
  ExpectRaises("TablegcReloadFailed", [&] { service_->Reload(Config("rulez: []")); });
  ExpectRaises("TablegcDatabaseRefused",
               [&] { admin_("INSERT INTO tablegc.migrations VALUES (999)"); });
  ExpectRaises("TablegcDatabaseUnavailable", [&] { server_.Stop(); });
  ExpectRaises("TablegcAbsent",
               [&] { ExpectRaises("TablegcDown", [&] { service_->process().Signal(SIGKILL); }); });
  const std::string named =
      "ALERTS{alertname=~'TablegcDown|TablegcVanished', pg_cluster='billing'}";
  EXPECT_TRUE(Eventually([&] { return prometheus_->Now(named).size() == 2; }));
}

}  // namespace
}  // namespace tablegc::testing
