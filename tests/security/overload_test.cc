// Clients that take all they can get must not cost a job its tables.

#include <netinet/in.h>
#include <sys/socket.h>

#include <list>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "client/client.h"
#include "tests/security/keys.h"
#include "tests/server/fixture.h"
#include "tests/support/crowd.h"

namespace tablegc::testing {
namespace {

constexpr char kRenew[] = "/tablegc.v1.TableService/RenewLeases";

std::string OfLane(const std::string& metric, const std::string& lane) {
  return fmt::format(R"(tablegc_rpc_{}{{lane="{}"}})", metric, lane);
}

class OverloadTest : public ServerTest {
 protected:
  void Start(const std::string& more = "") {
    app_("CREATE TABLE scratch.work ()");
    InstallWithCalibration(server_.Conninfo());
    service_.emplace(Config(more + "\ncallers:\n" + keys_.Caller("dba", "operator") +
                            keys_.Caller("viewer", "reader") +
                            keys_.Caller("etl", "worker, schemas: scratch, owners: app")));
    ASSERT_TRUE(
        Eventually([&] { return service_->Metric("tablegc_last_survey_timestamp_seconds") > 0; }));
  }

  Json As(const std::string& caller, const Service::Arguments& arguments, int status = 0) {
    return service_->Ask(keys_.As(caller, arguments), status);
  }
  void Lease(const std::string& ttl) {
    As("etl", {"register", "scratch.work", "--ttl", ttl, "--owner", "job"});
  }
  // Makes one attempt, and does not retry.
  grpc::Status RenewOnce(absl::Duration deadline = absl::Minutes(1)) {
    v1::RenewLeasesRequest request;
    request.set_owner("job");
    return CallWithBytes(OwnChannel(service_->address()), kRenew, request.SerializeAsString(),
                         Keys::Token("etl"), deadline);
  }
  // Makes the lease end now, without waiting for its ttl.
  void EndLease() {
    admin_("DELETE FROM tablegc.heartbeats; UPDATE tablegc.marks SET ends_at = clock_timestamp()");
  }
  void ExpectGrace() {
    EXPECT_EQ(As("dba", {"run", "--yes"}).Int("runs.0.dropped_count"), 0);
    EXPECT_EQ(As("dba", {"why", "scratch.work"}).Text("table.reason"), "REASON_LEASE_GRACE");
    EXPECT_TRUE(RenewOnce().ok());
    EXPECT_EQ(As("dba", {"why", "scratch.work"}).Text("table.reason"), "REASON_LEASED");
  }
  bool Reaches(const std::string& series, double value) {
    return Eventually([&] { return service_->Metric(series) == value; });
  }
  bool LogsAFlood() {
    return Eventually(
        [&] { return service_->log().find("counted, but not logged") != std::string::npos; });
  }

  Keys keys_;
};

TEST_F(OverloadTest, WithoutOverloadALeaseThatEndsGetsNoGrace) {
  Start();
  Lease("1h");
  EXPECT_TRUE(RenewOnce().ok());
  As("etl", {"renew", "--owner", "nobody"}, 1);
  EXPECT_EQ(CallWithBytes(OwnChannel(service_->address()), kRenew, "").error_code(),
            grpc::UNAUTHENTICATED);
  EndLease();
  EXPECT_EQ(As("dba", {"run", "--yes"}).Int("runs.0.dropped_count"), 1);
}

TEST_F(OverloadTest, IdleStreamsWithoutATokenStopNoRenewalAndNoHealthCheck) {
  Start();
  Lease("1h");
  // Newer versions of gRPC drop calls once 1,000 wait for the service to take them, and the service
  // could not count those. So the streams come in smaller waves.
  constexpr int kWave = 550;
  constexpr char kWatch[] = "/grpc.health.v1.Health/Watch";
  std::list<IdleStreams> waves;
  for (const char* method : {kReflection, kReflection, kWatch, kWatch}) {
    waves.emplace_back(service_->address(), method, kWave);
    ASSERT_TRUE(Reaches(OfLane("refused_total", "open"), std::ssize(waves) * kWave - 32));
  }
  // These are more than the lane `urgent` could hold.
  for (int sent : {kWave, 2 * kWave}) {
    waves.emplace_back(service_->address(), kRenew, kWave);
    ASSERT_TRUE(Reaches(R"(tablegc_rpc_errors_total{code="UNAUTHENTICATED"})", sent));
  }

  ASSERT_TRUE(RenewOnce().ok());
  EXPECT_TRUE(
      CallWithBytes(OwnChannel(service_->address()), "/grpc.health.v1.Health/Check", "").ok());
  EXPECT_EQ(service_->Metric(OfLane("refused_total", "urgent")), 0);
  EXPECT_TRUE(LogsAFlood());
  EndLease();
  ExpectGrace();
}

TEST_F(OverloadTest, AFloodOfCallsWithoutATokenOrToNoMethodGivesGrace) {
  Start();
  Lease("1h");
  const IdleStreams without_token(service_->address(), kRenew, 400);
  const IdleStreams to_no_method(service_->address(), "/no.Such/Method", 400);
  EXPECT_TRUE(LogsAFlood());

  EndLease();
  ExpectGrace();
}

TEST_F(OverloadTest, ALeaseGetsItsGraceIfItsRenewalWasRefused) {
  Start();
  Lease("1h");
  {
    const IdleStreams stalled(service_->address(), kRenew, 1024, Keys::Token("etl"));
    ASSERT_TRUE(Reaches(OfLane("waiting", "urgent"), 1024 - 32));
    EXPECT_EQ(RenewOnce().error_code(), grpc::UNAVAILABLE);
  }
  ASSERT_TRUE(Reaches(OfLane("in_flight", "urgent"), 0));
  EndLease();
  ExpectGrace();
}

TEST_F(OverloadTest, OtherInstancesLearnOfAnOverloadWithoutAnyFurtherCall) {
  Start("survey_interval: 1h");
  Lease("1h");
  const Service other(Config("survey_interval: 1h"));
  ASSERT_TRUE(
      Eventually([&] { return other.Metric("tablegc_last_survey_timestamp_seconds") > 0; }));
  const IdleStreams reflection(service_->address(), kReflection, 40);
  ASSERT_TRUE(Eventually(
      [&] { return admin_.Text("SELECT away_until > now() FROM tablegc.control") == "t"; }));
  EndLease();
  EXPECT_EQ(other.Ask({"run", "--yes"}).Int("runs.0.dropped_count"), 0);
  EXPECT_EQ(other.Ask({"why", "scratch.work"}).Text("table.reason"), "REASON_LEASE_GRACE");
}

TEST_F(OverloadTest, ALeaseGetsItsGraceIfItsRenewalIsOverdueOrHasFailed) {
  Start();
  Lease("1h");
  {
    Sql blocker = server_.Connect("postgres");
    blocker("BEGIN; LOCK tablegc.heartbeats IN SHARE MODE");
    // The service gives up after five seconds, and the job after three.
    EXPECT_EQ(RenewOnce(absl::Seconds(3)).error_code(), grpc::DEADLINE_EXCEEDED);
    admin_("UPDATE tablegc.marks SET ends_at = clock_timestamp()");
    As("dba", {"plan"});
    EXPECT_EQ(admin_.Text("SELECT away_until > now() FROM tablegc.control"), "t");
    ASSERT_TRUE(Reaches(OfLane("in_flight", "urgent"), 0));
  }
  EndLease();
  ExpectGrace();
}

TEST_F(OverloadTest, ARenewalThatTheServerRefusesGivesGraceButNotForEver) {
  Start("lease_grace: 4s");
  Lease("1h");
  admin_("ALTER TABLE tablegc.heartbeats ADD CHECK (false) NOT VALID");
  EXPECT_FALSE(RenewOnce().ok());
  EndLease();
  EXPECT_EQ(As("dba", {"run", "--yes"}).Int("runs.0.dropped_count"), 0);
  EXPECT_TRUE(
      Eventually([&] { return As("dba", {"run", "--yes"}).Int("runs.0.dropped_count") == 1; }));
}

TEST_F(OverloadTest, ReadersThatHoldEveryOtherConnectionDelayNoRenewalHoldOrPause) {
  Start();
  Lease("1h");
  app_("CREATE TABLE scratch.other ()");
  Sql blocker = server_.Connect("postgres");
  blocker("BEGIN; LOCK tablegc.set_aside, tablegc.runs");
  std::vector<std::jthread> readers;
  readers.reserve(8);
  for (int i = 0; i < 8; ++i) {
    readers.emplace_back([&](const std::stop_token& stop) {
      while (!stop.stop_requested())
        CallWithBytes(OwnChannel(service_->address()), "/tablegc.v1.CollectorService/ListRuns", "",
                      Keys::Token("viewer"));
    });
  }
  const std::string stuck =
      "SELECT count(*) FROM pg_stat_activity WHERE usename = 'gc' AND wait_event = 'relation'";
  ASSERT_TRUE(Eventually([&] { return admin_.Int(stuck) >= 7; }));

  EXPECT_TRUE(RenewOnce().ok());
  As("dba", {"hold", "scratch.other"});
  As("dba", {"pause"});
  // Of the eight connections, the readers have never had the last.
  EXPECT_LE(admin_.Int(stuck), 7);
  EXPECT_EQ(service_->Metric(OfLane("in_flight", "urgent")), 0);
  for (std::jthread& reader : readers) reader.request_stop();
  blocker("COMMIT");
  readers.clear();
  EXPECT_GT(service_->Metric("tablegc_pool_waits_total"), 0);
}

TEST_F(OverloadTest, CallsWhoseCallersHaveGoneDoNoMoreWork) {
  Start(
      "survey_interval: 1h\nlimits: {registry_timeout: 10m}\n"
      "rules: [{name: a, tables: '*', older_than: 0s, only_in: 'SELECT public.ask(1)'},"
      " {name: b, tables: '*', older_than: 0s, only_in: 'SELECT public.ask(2)'}]");
  admin_(
      "CREATE FUNCTION public.ask(rule int) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RAISE LOG "
      "'rule % was asked', rule;"
      "WHILE EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 7) LOOP PERFORM "
      "pg_sleep(0.05); END LOOP; RETURN ''; END $$;"
      "SELECT pg_advisory_lock(7)");
  {
    const GreedyReaders readers(service_->address(), 40, Keys::Token("viewer"));
    ASSERT_TRUE(Eventually([&] { return readers.unanswered() >= 40; }));
    Lease("1h");
    EXPECT_TRUE(RenewOnce().ok());
  }
  // Only the call whose statement is running still has a thread.
  ASSERT_TRUE(Reaches(OfLane("in_flight", "survey"), 1));
  EXPECT_EQ(service_->Metric(OfLane("waiting", "survey")), 0);
  admin_("SELECT pg_advisory_unlock(7)");
  ASSERT_TRUE(Reaches(OfLane("in_flight", "survey"), 0));
  EXPECT_THAT(server_.log(),
              AllOf(HasSubstr("LOG:  rule 1 was asked"), Not(HasSubstr("LOG:  rule 2 was asked"))));
  EXPECT_EQ(As("dba", {"status"}).Text("databases.0.state"), "DATABASE_STATE_READY");
}

TEST(OverloadOfTestModeTest, AMessageOfEmptyNamesIsRefusedBeforeItIsParsed) {
  const Keys keys;
  const Service service("callers:\n" + keys.Caller("dba", "operator"), {"--embedded"});
  std::string names;
  for (int i = 0; i < 2'000'000; ++i) names.append("\x1a\x00", 2);
  // The parser would find this damage at the very end.
  names += "\xff";
  const auto call = [&](const std::string& method, const std::string& token) {
    return CallWithBytes(OwnChannel(service.address()), method, names, token);
  };
  const std::string hold = "/tablegc.v1.TableService/HoldTables";
  EXPECT_EQ(call(hold, "").error_code(), grpc::UNAUTHENTICATED);
  EXPECT_THAT(call(hold, Keys::Token("dba")).error_message(), HasSubstr("at most 10000 tables"));
  EXPECT_THAT(call("/grpc.health.v1.Health/Check", "").error_message(),
              HasSubstr("at most 4096 bytes"));
  names = "\xff";
  EXPECT_THAT(call(hold, Keys::Token("dba")).error_message(), HasSubstr("not a valid"));
}

TEST(OverloadOfTestModeTest, ReadersThatWaitTogetherShareASurveyButSeeEveryEarlierChange) {
  const Service service("", {"--embedded"});
  service.Ask({"sandbox", "create", "scratch.t_", "--count", "1500"});
  const GreedyReaders readers(service.address(), 8, "");
  for (int i = 1; i <= 5; ++i) {
    service.Ask({"hold", fmt::format("scratch.t_{}", i)});
    EXPECT_EQ(service.Ask({"list", "--state", "held"}).Int("total_size"), i);
  }
  EXPECT_TRUE(Eventually([&] { return readers.answered() > 0; }));
}

TEST(OverloadOfTestModeTest, SlowClientsOfTheMetricsPortCannotKeepAProbeOut) {
  const Service service("", {"--embedded"});
  const std::string& address = service.metrics_address();
  const sockaddr_in peer = {.sin_family = AF_INET,
                            .sin_port = htons(std::stoi(address.substr(address.rfind(':') + 1))),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  std::vector<int> sockets;
  const absl::Cleanup close_all = [&] { std::ranges::for_each(sockets, close); };
  while (sockets.size() < 600) {
    const int client = sockets.emplace_back(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    ASSERT_EQ(connect(client, reinterpret_cast<const sockaddr*>(&peer), sizeof(peer)), 0);
    send(client, "GET /", 5, MSG_NOSIGNAL);
    if (sockets.size() % 100 == 30) {
      ASSERT_NO_THROW(HttpGet("http://" + address + "/healthz")) << sockets.size();
    }
  }
}

}  // namespace
}  // namespace tablegc::testing
