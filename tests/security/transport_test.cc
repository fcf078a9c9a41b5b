// TLS, mutual TLS and the Unix socket.

#include <csignal>

#include "client/client.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/security/keys.h"
#include "tests/support/hang_up.h"

namespace tablegc::testing {
namespace {

using ::testing::HasSubstr;

class TransportTest : public ::testing::Test {
 protected:
  TransportTest() {
    for (const std::string ca : {"ca", "other_ca"}) keys_.Issue(ca, ca);
    keys_.Issue("server", "gc.test", "ca");
  }

  std::string Tls(const std::string& more = "") const {
    return fmt::format("tls: {{certificate: {}, key: {}, {}}}\n", keys_ / "server.crt",
                       keys_ / "server.key", more);
  }

  client::Credentials Trusting(const std::string& ca, const std::string& own = "") const {
    client::Credentials credentials = {.files = {.ca = keys_ / (ca + ".crt")},
                                       .server_name = "gc.test"};
    if (!own.empty()) {
      credentials.files.certificate = keys_ / (own + ".crt");
      credentials.files.key = keys_ / (own + ".key");
    }
    return credentials;
  }

  // One attempt, on a new connection.
  static absl::StatusCode Pause(const Service& service, const client::Credentials& credentials) {
    const auto client =
        client::Client::Connect(service.address(), credentials, {.patience = absl::ZeroDuration()});
    return client.value().Pause({}).status().code();
  }

  Command Daemon(const std::string& config) const {
    return {{Tablegcd(), "--embedded", "--config",
             keys_.Write("tablegc.yaml", config + "\nmetrics_listen: 127.0.0.1:0")}};
  }
  Ended Check(const std::string& config) const {
    Command command = Daemon(config);
    command.arguments.emplace_back("--check-config");
    return Execute(command);
  }

  Keys keys_;
};

TEST_F(TransportTest, TlsServesOnlyThoseWhoSpeakItAndTrustTheCertificate) {
  const Service service(Tls(), {"--embedded"});
  service.Ask({"status", "--ca", keys_ / "ca.crt", "--server-name", "gc.test"});

  client::Credentials misnamed = Trusting("ca");
  misnamed.server_name = "other.test";
  for (const client::Credentials& wrong : {client::Credentials(), Trusting("other_ca"), misnamed}) {
    EXPECT_EQ(Pause(service, wrong), absl::StatusCode::kUnavailable);
  }
}

TEST_F(TransportTest, AClientCertificateGivesTheRoleOfItsName) {
  for (const char* name : {"dba", "grafana", "unlisted"}) keys_.Issue(name, name, "ca");
  keys_.Issue("foreign", "dba", "other_ca");
  const Service service(Tls("client_ca: " + keys_ / "ca.crt") +
                            "callers: [{name: dba, role: operator, certificate_name: dba},"
                            "          {name: grafana, role: reader, certificate_name: grafana}]",
                        {"--embedded"});

  EXPECT_EQ(Pause(service, Trusting("ca", "dba")), absl::StatusCode::kOk);
  EXPECT_EQ(Pause(service, Trusting("ca", "grafana")), absl::StatusCode::kPermissionDenied);
  EXPECT_EQ(Pause(service, Trusting("ca", "unlisted")), absl::StatusCode::kUnauthenticated);
  EXPECT_EQ(Pause(service, Trusting("ca", "foreign")), absl::StatusCode::kUnavailable);
  EXPECT_EQ(Pause(service, Trusting("ca")), absl::StatusCode::kUnavailable);
}

TEST_F(TransportTest, CertificatesAndAuthoritiesRotateWithoutARestart) {
  keys_.Issue("old", "job", "ca");
  keys_.Issue("next", "job", "other_ca");
  const std::string clients = keys_.Write("clients.crt", ReadFile(keys_ / "ca.crt"));
  const Service service(Tls("client_ca: " + clients), {"--embedded"});
  ASSERT_EQ(Pause(service, Trusting("ca", "old")), absl::StatusCode::kOk);

  keys_.Issue("server", "gc.test", "other_ca");
  keys_.Write("clients.crt", ReadFile(keys_ / "other_ca.crt"));

  EXPECT_TRUE(Eventually(
      [&] { return Pause(service, Trusting("other_ca", "next")) == absl::StatusCode::kOk; }));
  EXPECT_EQ(Pause(service, Trusting("other_ca", "old")), absl::StatusCode::kUnavailable);
}

TEST_F(TransportTest, AKeyThatDoesNotFitLeavesTheOldPairInForce) {
  const Service service(Tls(), {"--embedded"});
  EXPECT_NEAR(service.Metric("tablegc_tls_certificate_expiry_timestamp_seconds"),
              absl::ToUnixSeconds(absl::Now() + absl::Hours(48)), 600);
  keys_.Write("server.key", ReadFile(keys_ / "ca.key"));
  ASSERT_TRUE(Eventually([&] { return service.Metric("tablegc_tls_reload_failed") == 1; }));

  // gRPC gives no sign when it reads the files again. A second service that takes up two new
  // certificates in turn shows that a whole period between two readings has passed.
  keys_.Issue("witness", "gc.test", "ca");
  const Service witness(fmt::format("tls: {{certificate: {}, key: {}}}", keys_ / "witness.crt",
                                    keys_ / "witness.key"),
                        {"--embedded"});
  for (const std::string ca : {"other_ca", "ca"}) {
    keys_.Issue("witness", "gc.test", ca);
    ASSERT_TRUE(Eventually([&] { return Pause(witness, Trusting(ca)) == absl::StatusCode::kOk; }));
  }
  EXPECT_EQ(Pause(service, Trusting("ca")), absl::StatusCode::kOk);
  EXPECT_THAT(service.log(), HasSubstr("not the key of that certificate"));

  keys_.Issue("server", "gc.test", "ca");
  EXPECT_TRUE(Eventually([&] { return service.Metric("tablegc_tls_reload_failed") == 0; }));
}

TEST_F(TransportTest, MetricsAreServedOnIpv6Loopback) {
  const std::string address = fmt::format("[::1]:{}", FreePort());
  Process service(
      {{Tablegcd(), "--embedded", "--config",
        keys_.Write("v6.yaml", "listen: 127.0.0.1:0\nmetrics_listen: '" + address + "'")}});
  Eventually(
      [&] { return !service.Running() || service.err().find("listening") != std::string::npos; });
  ASSERT_THAT(service.err(), HasSubstr("metrics at http://" + address));
  EXPECT_THAT(HttpGet("http://" + address + "/metrics"), HasSubstr("tablegc_build_info"));
}

TEST_F(TransportTest, ACommandNoticesAServiceThatStartsAfterIt) {
  Service service("", {"--embedded"});
  service.process().Signal(SIGTERM);
  service.process().Wait();
  Process status(service.CliCommand({"status"}));
  ASSERT_TRUE(HangUpOnOneClient(service));
  service.Start();
  EXPECT_EQ(status.Wait().status, 0);
}

TEST_F(TransportTest, BadTlsFilesAreNamedBeforeAnythingListens) {
  keys_.Write("server.key", ReadFile(keys_ / "ca.key"));
  EXPECT_THAT(Execute(Daemon(Tls())).err, HasSubstr("server.key"));
  keys_.Write("server.crt", "no certificate");
  EXPECT_THAT(Check(Tls()).err, HasSubstr("server.crt"));
  EXPECT_THAT(Execute({{Tablegc(), "status", "--ca", keys_ / "missing.crt"}}).err,
              HasSubstr("missing.crt"));
}

TEST_F(TransportTest, BeyondLoopbackItNeedsAuthenticationOrToBeToldOutright) {
  for (const std::string listen : {"listen: 0.0.0.0:7450\n", "listen: ['[::1]:1', '[::]:2']\n"}) {
    for (const std::string& too_little : {std::string(), Tls()}) {
      const Ended refused = Check(listen + too_little);
      EXPECT_EQ(refused.status, 1);
      EXPECT_THAT(refused.err, HasSubstr("allow_remote_without_authentication"));
    }
    for (const std::string& enough :
         {std::string("allow_remote_without_authentication: true"),
          Tls("client_ca: " + keys_ / "ca.crt"), "callers:\n" + keys_.Caller("dba", "operator")}) {
      EXPECT_EQ(Check(listen + enough).status, 0) << enough;
    }
  }
}

TEST_F(TransportTest, AUnixSocketNeedsTheTokenTooAndIsNeverTakenFromALiveService) {
  const std::string socket = "unix:" + keys_ / "gc.sock";
  const Command daemon = Daemon(fmt::format("listen: ['{}', '127.0.0.1:0']\n{}callers:\n{}", socket,
                                            Tls(), keys_.Caller("dba", "operator")));
  const Command status = {keys_.As("dba", {Tablegc(), "--server", socket, "status"})};
  Process first(daemon);
  EXPECT_EQ(Execute(status).status, 0);
  EXPECT_THAT(Execute({{Tablegc(), "--server", socket, "status"}}).err, HasSubstr("needs a token"));
  EXPECT_THAT(Execute(daemon).err, HasSubstr("the socket is in use"));

  first.Signal(SIGKILL);
  first.Wait();
  const Process second(daemon);
  EXPECT_EQ(Execute(status).status, 0);
}

}  // namespace
}  // namespace tablegc::testing
