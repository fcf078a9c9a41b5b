#include <filesystem>
#include <fstream>
#include <set>

#include "absl/strings/str_replace.h"
#include "service/config/rule.h"
#include "service/config/rule_options.h"
#include "tests/unit/helpers.h"

namespace tablegc {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

absl::StatusOr<Config> Parse(const std::string& yaml) {
  return ParseConfig(yaml, "gc.yaml", BackEnd::kEmbedded);
}

std::string WithRule(const std::string& keys) { return "rules: [{" + keys + "}]"; }
std::string RuleInWords(const std::string& keys) {
  return Describe(PolicyOf(WithRule(keys)).rules.at(0));
}

void ExpectRefusals(const Cases<std::string, std::string>& cases) {
  for (const auto& [yaml, cause] : cases) {
    EXPECT_THAT(Refusal(Parse(yaml)), HasSubstr(cause)) << yaml.substr(0, 200);
  }
}

constexpr const char* kSample = R"(# Leftovers of the nightly load.
postgres: host=127.0.0.1 port=5432 user=gc
databases: [app]
managed_schemas: [scratch]
interval: 10m
rules:
  - name: etl-leftovers
    schemas: [scratch]
    tables: ["tmp_*"]
    older_than: 7d
    action: quarantine
    keep_for: 24h
limits:
  connections: 2
)";

TEST(Config, SqlMayBeWrittenAsABlock) {
  for (const std::string start : {"", "\xEF\xBB\xBF"}) {
    const Config config =
        Must(Parse(start + "rules:\n- name: é\n  tables: t\n  unless_in: |\n    SELECT a\n    FROM "
                           "b;\n  only_in: >\n    SELECT\n    c\n"));
    EXPECT_EQ(config.policy.rules.at(0).unless_in, "SELECT a\nFROM b");
    EXPECT_EQ(config.policy.rules.at(0).only_in, "SELECT c");
  }
}

TEST(Config, EveryKeyReachesItsSetting) {
  const Config config = Must(ParseConfig(R"(
postgres: postgresql://gc@db/app
standbys: [host=a, host=b]
databases: [app, "my db"]
listen: 0.0.0.0:1
allow_remote_without_authentication: true
metrics_listen: "[::]:0"
managed_schemas: [scratch, "job_*"]
exclude: keep_*
interval: 1m
survey_interval: 2m
lease_grace: 3m
ledger_retention: 4m
start_paused: yes
acknowledge_publications: on
log_level: debug
embedded: {shared_buffers: 10 GiB, max_locks_per_transaction: 128}
limits:
  connections: 2
  total_connections: 3
  lock_share: 25%
  max_stall: 1s
  max_commit: 2s
  max_replica_lag: 3s
  ignore_replicas: delayed_*
  retry_for: 4s
  max_wait: 5s
  stop_after: 6s
  stop_after_tables: 7
  max_tables_per_run: 10,000
  max_share_per_run: 0.75
  vacuum_after_tables: 8
)",
                                         "gc.yaml", BackEnd::kPostgres));
  const Policy& policy = config.policy;
  const Limits& limits = policy.limits;
  EXPECT_EQ(config.postgres, "postgresql://gc@db/app");
  EXPECT_THAT(config.standbys, ElementsAre("host=a", "host=b"));
  EXPECT_THAT(config.databases, ElementsAre("app", "my db"));
  EXPECT_THAT(config.listen, ElementsAre("0.0.0.0:1"));
  EXPECT_EQ(config.metrics_listen, "[::]:0");
  EXPECT_EQ(Join(policy.managed_schemas), "scratch, job_*");
  EXPECT_EQ(Join(policy.exclude), "keep_*");
  EXPECT_EQ(Join(limits.ignore_replicas), "delayed_*");
  EXPECT_TRUE(config.start_paused && policy.acknowledge_publications);
  EXPECT_EQ(config.log_level, LogLevel::kDebug);
  EXPECT_EQ(limits.lock_share, 0.25);
  EXPECT_EQ(limits.max_share_per_run, 0.75);
  std::vector<int64_t> seconds;
  for (absl::Duration duration :
       {*config.interval, *config.survey_interval, policy.lease_grace, policy.ledger_retention,
        limits.max_stall, limits.max_commit, limits.max_replica_lag, limits.retry_for,
        limits.max_wait, limits.stop_after}) {
    seconds.push_back(absl::ToInt64Seconds(duration));
  }
  EXPECT_EQ(seconds, (std::vector<int64_t>{60, 120, 180, 240, 1, 2, 3, 4, 5, 6}));
  EXPECT_EQ((std::vector<int64_t>{config.embedded.shared_buffers >> 30,
                                  config.embedded.max_locks_per_transaction, limits.connections,
                                  config.total_connections, *limits.stop_after_tables,
                                  *limits.max_tables_per_run, limits.vacuum_after_tables}),
            (std::vector<int64_t>{10, 128, 2, 3, 7, 10'000, 8}));
}

TEST(Config, DefaultsDropNothingAndListenOnLoopback) {
  const Config config = Must(ParseConfig("managed_schemas: s", "gc.yaml", BackEnd::kPostgres));
  EXPECT_TRUE(config.postgres.empty() && config.databases.empty() && config.policy.rules.empty());
  EXPECT_FALSE(config.interval);
  EXPECT_THAT(config.listen, ElementsAre("127.0.0.1:7450"));
  EXPECT_EQ(config.total_connections, 8);
  EXPECT_EQ(RuleInWords("name: r, tables: t"), "report t in managed schemas, at any age");
  EXPECT_THAT(Refusal(ParseConfig("", "gc.yaml", BackEnd::kPostgres)),
              HasSubstr("managed_schemas is missing"));
}

TEST(Config, TestModeTakesTheSameFile) {
  const Config config = Must(Parse(std::string(kSample) + "standbys: host=b"));

  EXPECT_EQ(config.total_connections, 6);
  EXPECT_EQ(Join(DefaultEmbeddedConfig().policy.managed_schemas), "scratch");
}

TEST(Config, ReadsTheSameHoweverItWasSavedOrSpelled) {
  const std::string sample = kSample;
  const std::string crlf = absl::StrReplaceAll(sample, {{"\n", "\r\n"}});
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (char c : crlf) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& yaml :
       {sample, crlf, little, big, "\xef\xbb\xbf" + sample, "---\n" + sample + "---\n",
        absl::StrReplaceAll(sample, {{"\n", "\r"}}),
        absl::StrReplaceAll(sample, {{"[", ""}, {"]", ""}}),
        absl::StrReplaceAll(sample, {{"7d", "7 days"}, {"24h", "P1D"}, {": quar", ": Quar"}}),
        absl::StrReplaceAll(sample, {{"_schemas: [", "_schemas: &s ["},
                                     {" schemas: [scratch]", " schemas: *s"}})}) {
    EXPECT_EQ(Describe(PolicyOf(yaml).rules.at(0)),
              "quarantine tmp_* in scratch, older than 7 days; drop them 1 day later");
  }
}

TEST(Config, ErrorGivesFileLineKeyAndCause) {
  EXPECT_EQ(Refusal(Parse(absl::StrReplaceAll(kSample, {{"older_than", "older_then"}}))),
            "gc.yaml:10: rules[0].older_then: unknown key. Did you mean older_than?");
  EXPECT_THAT(Refusal(Parse("exclude:\n  - a\n  - ''\n")),
              StartsWith("gc.yaml:3: exclude[1]: it is empty"));
  EXPECT_THAT(Refusal(Parse("interval:\n\n\nrules: []")),
              StartsWith("gc.yaml:1: interval: it has no value"));
}

TEST(Config, TypoGetsTheNearestKeyOrValue) {
  ExpectRefusals({
      {"managed-schemas: s", "Did you mean managed_schemas?"},
      {"managedSchemas: s", "Did you mean managed_schemas?"},
      {"database: app", "Did you mean databases?"},
      {"max_stall: 1s", "max_stall belongs under limits"},
      {"max_stal: 1s", "max_stall belongs under limits"},
      {"time_zone: UTC", "time_zone belongs in a rule or in a window"},
      {"limits: {interval: 1m}", "interval belongs at the top level"},
      {"embedded: {colour: red}", "Use one of shared_buffers, max_locks_per_transaction"},
      {"log_level: warnings", "Did you mean warning?"},
      {WithRule("preset: airbite"), "Did you mean airbyte?"},
      {WithRule("preset: dbt, action: delete"), "Use one of report, quarantine, drop"},
      {WithRule("preset: dbt, exlude: a"), "Did you mean exclude?"},
  });
}

TEST(Config, SlipThatWouldWidenARuleIsRefused) {
  ExpectRefusals({
      {WithRule("preset: dbt, schemas: []"), "rules[0].schemas: the list is empty"},
      {WithRule("preset: dbt, schemas: "), "rules[0].schemas: it has no value"},
      {WithRule("preset: dbt, owners: []"), "the list is empty"},
      {WithRule("preset: dbt, tables: []"), "the list is empty"},
      {WithRule("preset: dbt, exclude: ~"), "it has no value"},
      {WithRule("preset: dbt, regex: ''"), "it is empty"},
      {WithRule("preset: dbt, older_than: 7"), "a number needs a unit"},
      {WithRule("preset: dbt, older_than: 1 month"), "count in days"},
      {WithRule("preset: dbt, older_than: 7d, older_than: 0s"), "duplicate key"},
      {WithRule("name: r, tables: t, action: drop"), "0s means any age"},
      {WithRule("name: r, tables: t, action: quarantine"), "0s means any age"},
      {WithRule("name: r, tables: t, action: drop, keep_last: 0"), "the least is 1"},
      {WithRule("name: r, tables: [tmp_*, !tmp_keep]"), "use exclude"},
      {"exclude: [a]\nexclude: [b]", "gc.yaml:2: exclude: duplicate key: it is also on line 1"},
      {"exclude: keep_a, keep_b", "Write several names as [a, b]"},
      {"exclude:\n  - keep_a\n    - keep_b", "Write several names as [a, b]"},
      {"exclude: [\u201ckeep_*\u201d]", "straight quotes"},
      {"exclude: [scratch.\"Keep\"]", "as it is stored"},
      {"rules:\n- preset: dbt\n  name: \"dbt\n  exclude: keep_*\n", "closing quote missing"},
      {"rules: []\n---\nexclude: keep_*", "gc.yaml:3: the file has several YAML documents"},
      {"windows: []", "the list is empty"},
      {"windows: [{}]", "needs both from and to"},
      {"managed_schemas: []", "the list is empty"},
  });
}

TEST(Config, ValueOutOfRangeOrOfTheWrongKindIsRefused) {
  ExpectRefusals({
      {"limits: {connections: 0}", "0 is too little: the least is 1"},
      {"limits: {connections: 99999999999999999999999}", "the most is 64"},
      {"limits: {connections: 1.5}", "not a whole number"},
      {"limits: {connections: 3, total_connections: 2}",
       "total_connections: it must be at least 3"},
      {"standbys: host=b\nlimits: {total_connections: 1}", "one more to ask the standbys"},
      {"limits: {lock_share: 50}", "like 0.5 or 50%"},
      {"limits: {max_share_per_run: 0%}", "like 0.5 or 50%"},
      {"limits: {max_stall: 0s}", "the least is 10 milliseconds"},
      {"limits: 3", "expected keys"},
      {"interval: 0s", "too little"},
      {"interval: [1m]", "found a list"},
      {"embedded: {shared_buffers: 128}", "not a size"},
      {"start_paused: maybe", "neither true nor false"},
      {"databases: [app, app]", "app is listed twice"},
      {"databases: " + std::string(64, 'd'), "at most 63 bytes"},
      {"listen: 7450", "HOST:PORT"},
      {"metrics_listen: localhost:65536", "HOST:PORT"},
      {"windows: {days: mo-fr}", "names no days"},
      {"windows: {from: '22:00'}", "needs both from and to"},
      {"windows: {from: '22:00', to: '24:01'}", "not a time of day"},
      {"windows: {days: sun, time_zone: Mars/Olympus}", "not a time zone"},
      {"windows: {days: sun, time_zone: localtime}", "not a time zone"},
      {WithRule("name: r, regex: '('"), "not a valid pattern"},
  });
}

TEST(Config, RuleThatContradictsItselfIsRefused) {
  const std::string quarantine = "preset: dbt, action: quarantine, ";
  ExpectRefusals({
      {WithRule("name: r"), "needs tables, regex or a preset"},
      {WithRule("tables: t"), "needs a name"},
      {"rules:\n- preset: dbt\n- preset: dbt", "gc.yaml:3: rules[1]: the rule on line 2"},
      {WithRule("name: r, tables: t, age_from: name"), "needs a date_format"},
      {WithRule("name: r, tables: t, age_from: server, date_format: '%Y'"), "can only be name"},
      {WithRule("name: r, tables: t, bound_column: at"), "needs age_from: partition_bound"},
      {WithRule("name: r, tables: t, extended: true"), "only with a preset"},
      {WithRule("name: r, tables: t, unless_in: ' ;'"), "it is empty"},
      {WithRule("name: r, tables: t, keep_archives_for: 1d"), "needs archive_to"},
      {WithRule("name: r, tables: t, archive_to: 's3://key:secret@bucket'"), "rclone's own"},
      {WithRule("name: r, tables: t, archive_to: ':s3,secret_access_key=x:b'"), "rclone's own"},
      {WithRule("preset: dbt, idle_for: 0s"), "reuses names"},
      {WithRule(quarantine + "drop_empty_schemas: true"), "drop_empty_schemas: it cannot go"},
      {WithRule(quarantine + "allow_replicated: true"), "allow_replicated: it cannot go"},
      {WithRule(quarantine + "allow_extension_tables: true"), "extension_tables: it cannot go"},
  });
}

TEST(Config, RuleIsReadBackInWords) {
  for (const auto& [keys, words] : Cases<std::string, std::string>{
           {"older_than: 1m", "older than 1 minute"},
           {"regex: 'u\\d'", "report t, u\\d in"},
           {"owners: [etl], exclude: []", "managed schemas, owned by etl"},
           {"schemas: elsewhere", "in elsewhere"},
           {"date_format: '%Y%m', time_zone: Asia/Tokyo", "date in the name (%Y%m, Asia/Tokyo)"},
           {"age_from: partition_bound", "by the partition's upper bound"},
           {"action: drop, keep_last: 3, keep_for: 1h", "sparing each family's last 3"},
           {"action: drop, idle_for: 2d, drop_empty_schemas: true", "2 days; remove the schemas"},
       }) {
    EXPECT_THAT(RuleInWords("name: r, tables: t, " + keys), HasSubstr(words));
  }
}

TEST(Config, PresetCanBeOverriddenButKeepsItsCautions) {
  EXPECT_EQ(RuleInWords("older_than: 1h, tables: _airbyte_*, exclude: x, preset: airbyte"),
            "report _airbyte_* in managed schemas, except _airbyte_raw_*, x, older than 1 hour, "
            "idle for 7 days");
  EXPECT_THAT(RuleInWords("preset: airbyte, exclude: []"), HasSubstr("except _airbyte_raw_*"));
  EXPECT_FALSE(PolicyOf(WithRule("preset: airflow, age_from: server")).rules.at(0).date_format);
  EXPECT_EQ(PolicyOf(WithRule("preset: dbt")).rules.at(0).name, "dbt");
}

TEST(Config, OnlyLoopbackNeedsNoConsent) {
  for (const std::string host : {"127.0.0.1", "127.8.9.255", "localhost", "[::1]"}) {
    EXPECT_TRUE(Parse("listen: '" + host + ":0'").ok()) << host;
  }
  for (const std::string host :
       {"0.0.0.0", "[::]", "192.0.2.1", "127.0.0.1.example", "127.0.0.256", "localhost.example"}) {
    EXPECT_THAT(Refusal(Parse("listen: '" + host + ":1'")), HasSubstr("allow_remote_without"));
  }
}

TEST(Config, BadYamlSaysWhatToDo) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 30; ++i) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  }
  ExpectRefusals({
      {"interval: 1m\nexclude: *_keep", "gc.yaml:2: YAML reads a leading * as an alias. Quote"},
      {"exclude: [*]", "Quote the pattern"},
      {WithRule(R"(regex: "t\d")"), "Use single ones"},
      {"exclude: [a\ninterval: 1m", "not valid YAML"},
      {"just some words", "expected keys"},
      {",", "gc.yaml:1: "},
      {"exclude: " + std::string(5000, '[') + std::string(5000, ']'), "nested too deeply"},
      {"exclude: &a [*a]", "contains itself"},
      {bomb, "too many values"},
  });
}

TEST(Config, NoErrorQuotesAConnectionString) {
  for (const char* yaml : {
           "postgres: [password=hunter2]",
           "postgres: {hunter2: a, hunter2: b}",
           "postgres: password=hunter2\npostgres: password=hunter2",
           "postgres: *hunter2",
           "postgres: !hunter2",
           R"(postgres: "password=\Uhunter2!")",
           "postgres: password=hunter2: x",
           "postgres password=hunter2",
           "postgres:password=hunter2: x",
           "postgres: host=db\npassword=hunter2\n",
           "{postgres: host=db,password=hunter2}",
           "postgresql: password=hunter2",
           "standbys: [{password: hunter2}]",
           "limits: {postgres: password=hunter2}",
       }) {
    EXPECT_THAT(Refusal(Parse(yaml)),
                testing::AllOf(StartsWith("gc.yaml:"), Not(HasSubstr("hunter"))))
        << yaml;
  }
}

TEST(Config, FileThatCannotBeAConfigurationIsNamed) {
  const std::string folder = testing::TempDir();
  const std::string path = fmt::format("{}tablegc_config_{}.yaml", folder, getpid());
  const auto load = [](const std::string& file) { return LoadConfig(file, BackEnd::kPostgres); };
  EXPECT_EQ(Refusal(load(path)), path + ": cannot read it: No such file or directory");
  EXPECT_EQ(Refusal(load(folder)), folder + ": cannot read it: Is a directory");
  std::ofstream(path) << kSample;
  EXPECT_TRUE(load(path).ok());
  std::ofstream(path, std::ios::app) << std::string(1 << 20, '#');
  EXPECT_THAT(Refusal(load(path)), StartsWith(path + ": it is over 1"));
  std::filesystem::remove(path);
}

// A sweep has no `notice`, because only a configuration can name the program that tells owners.
TEST(RuleOptions, ASweepHasAnOptionForEveryKeyOfARule) {
  std::set<std::string> covered = {"name", "databases", "schemas", "action", "keep_for", "notice"};
  for (const config::RuleOption& option : config::RuleOptions())
    EXPECT_TRUE(covered.insert(option.key).second) << option.name;
  Rule rule;
  std::set<std::string> keys;
  for (const config::Key& key : config::RuleKeys(rule)) keys.emplace(key.name);
  EXPECT_EQ(covered, keys);
}

}  // namespace
}  // namespace tablegc
