// The real programs without a server: test mode, the API itself, and bad input.

#include <algorithm>
#include <csignal>
#include <set>

#include "absl/strings/str_split.h"
#include "client/client.h"
#include "client/lease.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "service/core/report/doctor.h"
#include "service/rpc/convert.h"
#include "tests/support/empty_call.h"
#include "tests/support/service.h"

namespace tablegc::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

const std::string kRules = "rules: [{name: tmp, tables: 'tmp_*', older_than: 7d, action: drop}]\n";

class TestModeTest : public ::testing::Test {
 protected:
  std::vector<std::string> Tables() const { return service_.Ask({"list"}).Each("tables", "name"); }

  Service service_{kRules + "limits: {retry_for: 200ms}", {"--embedded"}};
};

TEST_F(TestModeTest, TwentyThousandTablesFallDueWhenTheClockMovesAndGo) {
  service_.Ask({"sandbox", "create", "scratch.tmp_bare_", "--count", "10000"});
  service_.Ask({"sandbox", "create", "scratch.tmp_typical_", "--count", "10000", "--indexes", "1",
                "--toast", "--sequence", "--pages", "2"});
  service_.Ask({"sandbox", "touch", "scratch.tmp_typical_1", "--pages", "2", "--write"});
  service_.Ask({"sandbox", "lock", "scratch.tmp_bare_7"});
  EXPECT_EQ(service_.Ask({"run", "--yes"}).Int("runs.0.planned_count"), 0);

  service_.Ask({"sandbox", "advance", "7d"});

  const Json result = service_.Ask({"run", "--yes"}, 3);
  EXPECT_EQ(result.Int("runs.0.dropped_count"), 19'999);
  EXPECT_EQ(result.Text("runs.0.set_aside.0.reason"), "REASON_LOCKED");
  EXPECT_THAT(Tables(), ElementsAre("scratch.tmp_bare_7"));
  EXPECT_EQ(service_.Metric("tablegc_tables_dropped_total"), 19'999);
}

TEST_F(TestModeTest, WholeSchemasAndViewsGoAndReturn) {
  service_.Reload(
      "managed_schemas: [scratch, 'pr_*']\nlimits: {retry_for: 200ms}\nrules:\n"
      "- {name: prs, whole_schemas: 'pr_*', idle_for: 3d, action: quarantine}\n"
      "- {name: tmp, tables: 'tmp_*', take_along: views, older_than: 3d, action: drop}");
  service_.Ask(
      {"sandbox", "create", "pr_1.t", "pr_2.t", "pr_3.t", "scratch.tmp_t", "--pages", "1"});
  service_.Ask({"sandbox", "create", "pr_1.many_", "--count", "3000"});
  service_.Ask({"sandbox", "create", "--whole-schema", "pr_4"});
  for (const auto& [table, view] :
       {std::pair("pr_1.t", "pr_1.v"), {"pr_2.t", "pr_2.v"}, {"scratch.tmp_t", "scratch.v"}}) {
    service_.Ask({"sandbox", "depend", table, "--view", view});
  }
  service_.Ask({"sandbox", "advance", "3d"});
  service_.Ask({"sandbox", "touch", "pr_2.v"});
  const Json lock = service_.Ask({"sandbox", "lock", "pr_3.t"});

  EXPECT_THAT(service_.Cli({"run", "--yes"}).out, HasSubstr("2 schemas, 3,001 tables and 1 view"));
  EXPECT_THAT(Tables(),
              ElementsAre(HasSubstr("quarantine"), "pr_2", "pr_3", HasSubstr("quarantine")));

  service_.Ask({"restore", "--whole-schema", "pr_1"});
  service_.Ask({"sandbox", "touch", "pr_1.v"});
  service_.Ask({"unhold", "--whole-schema", "pr_1"});
  service_.Ask({"sandbox", "unlock", lock.Text("lock_id")});
  for (int round = 0; round < 3; ++round) {
    service_.Ask({"sandbox", "advance", "4d"});
    service_.Ask({"run", "--yes"});
  }
  EXPECT_THAT(Tables(), IsEmpty());
  EXPECT_EQ(service_.Metric(R"(tablegc_objects_dropped_total{database="app",kind="schema"})"), 4);
}

TEST_F(TestModeTest, LongListsArePrintedWholeAndInOrder) {
  service_.Ask({"sandbox", "create", "scratch.tmp_", "--count", "2500"});
  service_.Ask({"sandbox", "advance", "7d"});
  const std::vector<std::string> all = Tables();
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 2500);
  EXPECT_TRUE(std::ranges::is_sorted(all));
  EXPECT_EQ(service_.Ask({"plan"}).Each("plans.0.due_tables", "name"), all);

  const Json first = service_.Ask({"list", "--limit", "1200"});
  EXPECT_EQ(first.Int("total_size"), 2500);
  EXPECT_EQ(first.Each("tables", "name"), std::vector(all.begin(), all.begin() + 1200));
  const std::string token = first.Text("next_page_token");
  EXPECT_EQ(service_.Ask({"list", "--page-token", token}).Each("tables", "name"),
            std::vector(all.begin() + 1200, all.end()));
  EXPECT_THAT(service_.Cli({"list", "--page-token", token, "--match", "tmp_7*"}).err,
              HasSubstr("from another list"));
  EXPECT_THAT(service_.Cli({"history", "--page-token", token}).err, HasSubstr("from another list"));
}

TEST_F(TestModeTest, AListThatBreaksOffIsStillJsonAndSaysSo) {
  service_.Ask({"sandbox", "create", "scratch.tmp_", "--count", "5000"});
  service_.Ask({"sandbox", "advance", "7d"});
  // The pipe fills, and while it is full the plan expires.
  const std::string script = R"("$0" --server "$1" --json "$2" |
      { head -c 1; for _ in $(seq 20); do "$0" --server "$1" plan >/dev/null; done; cat; })";
  for (const std::string command : {"list", "plan"}) {
    const Ended ended =
        Execute({{"bash", "-o", "pipefail", "-c", script, Tablegc(), service_.address(), command}});
    EXPECT_EQ(ended.status, 1) << command;
    EXPECT_THAT(Json(ended.out).Text("errors.0.message"), HasSubstr("expired"));
  }
}

TEST_F(TestModeTest, ATreeGoesIntoQuarantineAndReturnsAsOne) {
  service_.Ask({"sandbox", "create", "scratch.events", "--partition-by", "range"});
  service_.Ask({"sandbox", "create", "scratch.day_", "--count", "5000", "--parent",
                "scratch.events", "--range", "2001-01-01", "2001-01-02"});
  service_.Ask({"sandbox", "create", "scratch.rest", "--parent", "scratch.events", "--default",
                "--partition-by", "list"});
  service_.Ask({"sandbox", "create", "--parent", "scratch.rest", "--value", "it's", "scratch.odd"});
  service_.Ask({"register", "scratch.events", "--ttl", "1h", "--take-along", "partitions",
                "--action", "quarantine"});
  service_.Ask({"sandbox", "advance", "2h"});

  const Json run = service_.Ask({"run", "--yes"});
  EXPECT_EQ(run.Int("runs.0.quarantined_count"), 5003);
  EXPECT_GT(run.Int("runs.0.batch_count"), 1);
  EXPECT_THAT(service_.Ask({"history"}).Each("entries", "member_count"), ElementsAre("5002"));

  service_.Ask({"restore", "scratch.events"});
  EXPECT_THAT(Tables(), ElementsAre("scratch.events"));
  EXPECT_EQ(service_.Ask({"list", "--state", "held"}).Int("tables.0.member_count"), 5002);
  EXPECT_THAT(service_.Cli({"sandbox", "drop", "scratch.events"}).err,
              HasSubstr("the lock table is full"));
}

TEST_F(TestModeTest, TheSandboxRefusesTreesThatPostgresWouldRefuse) {
  const auto sandbox = [&](const std::string& words) {
    return service_.Cli(absl::StrSplit("sandbox " + words, ' '));
  };
  for (const char* words :
       {"create s.days --partition-by range", "create s.rest --parent s.days --default",
        "create s.may --parent s.days --range 2001-05-01 2001-06-01",
        "create s.april --parent s.days --range 2001-04-01 2001-05-01",
        "create s.kinds --partition-by list", "create s.k --count 2 --parent s.kinds --value v",
        "create s.a s.b", "create s.heir --parent s.a --parent s.b"}) {
    const Ended ended = sandbox(words);
    ASSERT_EQ(ended.status, 0) << words << ": " << ended.err;
  }
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {"create s.x --parent s.days --range 2001-05-31 2001-06-02", 1, "overlap partition s.may"},
      {"create s.x --parent s.days --range 2001-01-01 2002-01-01", 1, "overlap partition s.april"},
      {"create s.x --parent s.kinds --value v2", 1, "overlap partition s.k2"},
      {"create s.x --parent s.days --default", 1, "existing default partition s.rest"},
      {"create s.x --parent s.days --range 2001-02-30 2001-03-09", 1, "is not a date"},
      {"create s.x --parent s.days --range 2001-02-01 2001-02-01", 1, "is empty"},
      {"create s.x --parent s.days --value v", 1, "partitioned by range"},
      {"create s.x --parent s.days", 1, "s.days is partitioned"},
      {"create s.x --parent s.may", 1, "s.may is a partition"},
      {"create s.x --parent s.a --value v", 1, "s.a is not partitioned"},
      {"create s.x --parent s.a --parent s.a", 1, "inherits from s.a already"},
      {"create s.x --parent s.days --parent s.kinds --default", 1, "exactly one parent"},
      {"create s.x --partition-by list --pages 1", 1, "no pages"},
      {"create s.x --default", 2, "--parent"},
      {"touch s.days --write", 1, "one of its partitions"},
      {"drop s.b", 1, "child table s.heir depends on it"},
  };
  for (const auto& [words, status, message] : cases) {
    const Ended ended = sandbox(words);
    EXPECT_EQ(ended.status, status) << words;
    EXPECT_THAT(ended.err, HasSubstr(message));
  }
  EXPECT_EQ(sandbox("touch s.days").status, 0);
  EXPECT_EQ(sandbox("drop s.days").status, 0);
  EXPECT_THAT(sandbox("touch s.may").err, HasSubstr("no table s.may"));
}

TEST_F(TestModeTest, AScopeBoundLeaseKeepsItsTablesUntilItEnds) {
  service_.Ask({"sandbox", "create", "scratch.work"});
  {
    client::Lease lease(client::Client(service_.address()), {.ttl = absl::Minutes(1)});
    ASSERT_EQ(lease.Add({"scratch.work"}), absl::OkStatus());
    EXPECT_EQ(service_.Ask({"run", "--yes"}).Int("runs.0.dropped_count"), 0);
  }
  EXPECT_EQ(service_.Ask({"run", "--yes"}).Int("runs.0.dropped_count"), 1);
  EXPECT_THAT(service_.Cli({"why", "scratch.work"}).err, HasSubstr("run 2 dropped it"));
}

TEST_F(TestModeTest, ListsFilterSortAndPageOverOneSurvey) {
  service_.Ask({"sandbox", "create", "scratch.tmp_", "--count", "3"});
  service_.Ask({"sandbox", "create", "scratch.big", "--pages", "9"});
  service_.Ask({"hold", "scratch.tmp_2"});
  EXPECT_THAT(service_.Ask({"list", "--state", "held"}).Each("tables", "name"),
              ElementsAre("scratch.tmp_2"));

  const client::Client client(service_.address());
  v1::ListTablesRequest request;
  request.set_order(v1::TABLE_ORDER_LARGEST);
  request.set_page_size(3);
  const v1::ListTablesResponse first = client.ListTables(request).value();
  EXPECT_EQ(first.tables(0).name(), "scratch.big");
  service_.Ask({"sandbox", "create", "scratch.a_newcomer"});
  request.set_page_token(first.next_page_token());
  const v1::ListTablesResponse second = client.ListTables(request).value();
  EXPECT_EQ(second.tables(0).name(), "scratch.tmp_3");
  EXPECT_THAT(second.next_page_token(), IsEmpty());

  request.set_page_token("-1.x");
  EXPECT_TRUE(absl::IsInvalidArgument(client.ListTables(request).status()));
}

TEST_F(TestModeTest, PagesOfAnySizeJoinIntoTheSameOrder) {
  service_.Ask({"sandbox", "create", "scratch.tmp_z", "--count", "20"});
  service_.Ask({"sandbox", "advance", "1h"});
  service_.Ask({"sandbox", "create", "scratch.tmp_a", "--count", "20"});
  service_.Ask({"sandbox", "create", "scratch.tmp_m", "--count", "20", "--pages", "2"});
  const client::Client client(service_.address());
  const auto names = [&](v1::TableOrder order, int page_size) {
    v1::ListTablesRequest request;
    request.set_order(order);
    request.set_page_size(page_size);
    const v1::ListTablesResponse all = client.ListAll(request).value();
    std::vector<std::string> listed;
    for (const v1::Table& table : all.tables()) listed.push_back(table.name());
    return listed;
  };
  for (const auto& [order, first] : {std::pair{v1::TABLE_ORDER_UNSPECIFIED, "scratch.tmp_a1"},
                                     {v1::TABLE_ORDER_LARGEST, "scratch.tmp_m1"},
                                     {v1::TABLE_ORDER_OLDEST, "scratch.tmp_z1"},
                                     {v1::TABLE_ORDER_DUE_FIRST, "scratch.tmp_z1"}}) {
    SCOPED_TRACE(v1::TableOrder_Name(order));
    const std::vector<std::string> whole = names(order, 60);
    ASSERT_EQ(whole.size(), 60);
    EXPECT_EQ(whole.front(), first);
    for (const int page_size : {1, 7, 59}) EXPECT_EQ(names(order, page_size), whole);
  }
}

TEST_F(TestModeTest, AnotherCallWithTheSameRequestIdIsNoRepeat) {
  service_.Ask({"sandbox", "create", "scratch.t", "--count", "2"});
  for (const char* table : {"scratch.t1", "scratch.t2"}) {
    v1::HoldTablesRequest request;
    request.set_request_id("job-7");
    request.add_tables(table);
    EXPECT_EQ(client::Client(service_.address()).HoldTables(request).status(), absl::OkStatus());
  }
  EXPECT_EQ(service_.Ask({"list", "--state", "held"}).Int("total_size"), 2);
}

TEST_F(TestModeTest, HealthAndReflectionAreOnAndTheSandboxOnlyInTestMode) {
  EXPECT_EQ(CallEmpty(service_.address(), "/grpc.health.v1.Health/Check"), grpc::OK);
  EXPECT_EQ(CallEmpty(service_.address(),
                      "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"),
            grpc::OK);
  EXPECT_EQ(CallEmpty(service_.address(), "/no.Such/Method"), grpc::UNIMPLEMENTED);

  const Service real(fmt::format(
      "managed_schemas: scratch\npostgres: host=127.0.0.1 port={} dbname=app", FreePort()));
  EXPECT_NE(real.Cli({"sandbox", "create", "scratch.t"}).status, 0);
  EXPECT_TRUE(absl::IsUnimplemented(client::Client(real.address()).AdvanceClock({}).status()));
}

TEST_F(TestModeTest, BadInputGetsAClearError) {
  const TempDir files;
  const auto start = [&](const std::string& config) {
    return Execute({{Tablegcd(), "--embedded", "--config", files.Write("bad.yaml", config)}});
  };
  const std::vector<std::tuple<Ended, int, std::string>> cases = {
      {start("\nmanaged_shemas: [a]"), 1, "bad.yaml:2"},
      {start("managed_shemas: [a]"), 1, "managed_schemas"},
      {start("interval: soon"), 1, "interval"},
      {start("metrics_listen: 127.0.0.1:0\nlisten: " + service_.address()), 1,
       "the port is in use"},
      {start("listen: 127.0.0.1:0\nmetrics_listen: " + service_.address()), 1,
       "the port is in use"},
      {service_.Cli({"register", "scratch.missing", "--ttl", "1h"}), 1, "no table scratch.missing"},
      {service_.Cli({"register", "scratch.t", "--ttl", "2"}), 2, "--ttl"},
      {service_.Cli({"--database", "other", "list"}), 1, "it has: app"},
  };
  for (const auto& [ended, status, words] : cases) {
    EXPECT_EQ(ended.status, status) << words;
    EXPECT_THAT(ended.err, HasSubstr(words));
  }

  const Ended malformed = Execute(
      {{Tablegcd(), "--check-config", "--config",
        files.Write("uri.yaml", "managed_schemas: a\npostgres: postgresql://u:hunter%2@h/db")}});
  EXPECT_EQ(malformed.status, 1);
  EXPECT_THAT(malformed.err, AllOf(HasSubstr("postgres"), Not(HasSubstr("hunter"))));

  service_.process().Signal(SIGTERM);
  EXPECT_EQ(service_.process().Wait().status, 0);
  const Ended alone = service_.Cli({"status"});
  EXPECT_EQ(alone.status, 1);
  EXPECT_THAT(alone.err, HasSubstr(service_.address()));
}

TEST(SimulateTest, ItObeysAnExplicitBatchAndCountsItsScans) {
  const Json report(MustExecute({{Tablegcd(), "simulate", "--shared-buffers", "16MB", "--tables",
                                  "10000", "--batch", "5000", "--json"}}));
  EXPECT_EQ(report.Int("pool_scans"), 2);
  EXPECT_GT(report.Seconds("drop_seconds"), 0);
  EXPECT_GT(report.Seconds("replay_seconds"), 0);
}

template <typename Proto, typename E>
void ExpectEachHasItsValue() {
  for (E value : tablegc::AllOf<E>())
    EXPECT_EQ(rpc::ToEnum<Proto>(value) == 0, Name(value) == "none") << Name(value);
}

TEST(ApiTest, EveryWordOfTheCoreHasItsValueInTheApi) {
  ExpectEachHasItsValue<v1::TableState, State>();
  ExpectEachHasItsValue<v1::Reason, Reason>();
  ExpectEachHasItsValue<v1::Action, Action>();
  ExpectEachHasItsValue<v1::AgeEvidence, Evidence>();
  ExpectEachHasItsValue<v1::BatchLimit, BatchLimit>();
  ExpectEachHasItsValue<v1::RunState, RunState>();
  ExpectEachHasItsValue<v1::Event, Event>();
  ExpectEachHasItsValue<v1::DatabaseState, Availability>();
  ExpectEachHasItsValue<v1::Severity, Severity>();
}

}  // namespace
}  // namespace tablegc::testing
