// The Compose file, the systemd unit and the protos, each checked by the tool that reads it.

#include "absl/strings/str_replace.h"
#include "tests/deploy/cluster.h"
#include "tests/deploy/guarded.h"

namespace tablegc::testing {
namespace {

TEST(Compose, MountsFilesThatExistAndPublishesOnLoopback) {
  const TempDir home;
  const YAML::Node project = YAML::Load(MustExecute(Script(home, R"(cp -r dashboards deploy ~
      ~/deploy/compose/make-secrets
      docker-compose -f ~/deploy/compose/compose.yaml config)")));

  std::map<std::string, Replacements> mounts;
  for (const auto& service : project["services"]) {
    Replacements& files = mounts[service.first.Scalar()];
    for (const YAML::Node& volume : service.second["volumes"]) {
      if (volume["type"].Scalar() != "bind") continue;
      files[volume["target"].Scalar()] = volume["source"].Scalar();
    }
    for (const YAML::Node& secret : service.second["secrets"]) {
      files[secret["target"].Scalar()] =
          project["secrets"][secret["source"].Scalar()]["file"].Scalar();
    }
    for (const auto& [target, source] : files) EXPECT_NE(ReadFile(source), "") << source;
    for (const YAML::Node& port : service.second["ports"]) {
      EXPECT_EQ(port["host_ip"].Scalar(), "127.0.0.1");
    }
  }
  EXPECT_THAT(mounts, SizeIs(4));

  const auto as_seen_by = [&](const std::string& service, const std::string& path) {
    const Replacements& files = mounts.at(service);
    return home.Write(service, absl::StrReplaceAll(ReadFile(files.at(path)), files));
  };
  ExpectValidAndGuarded(as_seen_by("tablegc", "/etc/tablegc/config/tablegc.yaml"));
  MustExecute({{"promtool", "check", "config",
                as_seen_by("prometheus", "/etc/prometheus/prometheus.yml")}});
}

TEST(Systemd, VerifiesTheUnitAndFindsItConfined) {
  const TempDir home;
  const auto install = [&](const std::string& name) {
    return home.Write(name, absl::StrReplaceAll(ReadFile(Source("deploy/systemd/" + name)),
                                                {{"/usr/bin/tablegcd", Tablegcd()},
                                                 {"/etc/tablegc", home.path()}}));
  };
  home.Write("password", "a password\n");
  home.Write("admin.token", "the-token-of-the-admin\n");
  ExpectValidAndGuarded(install("tablegc.yaml"));

  const std::string unit = install("tablegc.service");
  const Ended verified = Execute({{"systemd-analyze", "verify", unit}});
  EXPECT_EQ(verified.status, 0) << verified.err;
  // An unknown key causes only a warning, so the exit status alone would not show it.
  EXPECT_THAT(verified.err, Not(HasSubstr("tablegc.service")));
  // The exposure score must be at most 20 out of 100. A unit with no sandbox scores about 90.
  MustExecute({{"systemd-analyze", "security", "--offline=true", "--threshold=20", unit}});
}

TEST(Protos, PassBufLint) {
  const TempDir home;
  const Ended ended = Execute(Script(home, "buf lint proto"));
  EXPECT_EQ(ended.status, 0) << ended.out << ended.err;
}

}  // namespace
}  // namespace tablegc::testing
