// The Helm chart and the Kustomize example, on a real API server.

#include "absl/strings/str_replace.h"
#include "tests/deploy/cluster.h"
#include "tests/deploy/guarded.h"

namespace tablegc::testing {
namespace {

const std::string kConfig = "/etc/tablegc/config/tablegc.yaml";
const std::string kServicePod = "app.kubernetes.io/component=service";
const std::string kCronPod = "app.kubernetes.io/component=cron";

// The first block of commands under a heading of the manual.
std::string Manual(const std::string& heading) {
  const std::string page = ReadFile(Source("docs/deployment.md"));
  const std::string section = page.substr(page.find("## " + heading + "\n"));
  const std::string block = section.substr(section.find("```sh\n") + 6);
  return block.substr(0, block.find("```"));
}

class Kubernetes : public ::testing::Test {
 protected:
  Kubernetes() { cluster_.Run(Manual("Secrets on Kubernetes")); }

  Container AwaitContainer(const std::string& label, const Replacements& elsewhere = {}) const {
    return {cluster_.AwaitPod(label), "tablegc", cluster_.Contents(), elsewhere};
  }

  // From a package, which has left the repository's dashboards behind.
  void InstallEveryOption(const std::string& postgres) const {
    cluster_.CreateTlsSecret("service-tls");
    cluster_.CreateTlsSecret("cron-tls");
    cluster_.Run(fmt::format(R"(helm package deploy/helm/tablegc -d ~
        chart=(tablegc ~/tablegc-*.tgz -f tests/deploy/every_option.yaml --set config.postgres='{}')
        helm template "${{chart[@]}}" | kubectl apply --dry-run=server --validate=strict -f -
        helm install "${{chart[@]}}")",
                             postgres));
  }

  std::string Selected(const std::string& kind, const YAML::Node& labels) const {
    std::string selector;
    for (const auto& label : labels) {
      selector +=
          (selector.empty() ? "" : ",") + label.first.Scalar() + "=" + label.second.Scalar();
    }
    return cluster_.Run(fmt::format("kubectl get {} -o name -l {}", kind, selector));
  }

  Cluster cluster_;
};

TEST_F(Kubernetes, AdmitsTheExampleWithItsSidecar) {
  cluster_.Run(Manual("A sidecar"));
  const YAML::Node pod = cluster_.AwaitPod("app.kubernetes.io/name=postgres");
  EXPECT_EQ(Named(pod["initContainers"], "tablegc")["restartPolicy"].Scalar(), "Always");
  ExpectValidAndGuarded(Container(pod, "tablegc", cluster_.Contents()).Local(kConfig));
  EXPECT_EQ(Selected("pods", cluster_.Get("service tablegc")["spec"]["selector"]),
            "pod/postgres-0\n");

  // A change to the rules must not restart the database.
  cluster_.Run(R"(cp -r deploy/kustomize ~
      sed -i s/7d/8d/ ~/kustomize/example/tablegc.yaml
      kustomize build ~/kustomize/example | kubectl apply -f -)");
  EXPECT_THAT(cluster_.Contents()["ConfigMap/tablegc"]["tablegc.yaml"], HasSubstr("8d"));
  EXPECT_EQ(cluster_.Get("statefulset postgres")["metadata"]["generation"].as<int>(), 1);
}

TEST_F(Kubernetes, AdmitsTheChartAndRollsItOnANewConfiguration) {
  cluster_.Run(Manual("The Helm chart") + "kubectl create job now --from cronjob/tablegc");
  ExpectValidAndGuarded(AwaitContainer(kServicePod).Local(kConfig));
  EXPECT_EQ(ReadFile(AwaitContainer(kCronPod).Local("/etc/tablegc/client/token")),
            cluster_.Contents()["Secret/tablegc-tokens"]["cron"]);

  cluster_.Run("helm upgrade tablegc deploy/helm/tablegc --reuse-values --set config.interval=1h");
  cluster_.Await("(($(kubectl get replicasets -o name | wc -l) == 2))");
}

TEST_F(Kubernetes, AdmitsTheChartsDefaults) {
  cluster_.Run("helm install gc deploy/helm/tablegc");
  ExpectValidAndGuarded(AwaitContainer(kServicePod).Local(kConfig));
}

TEST_F(Kubernetes, WouldRefuseAPodThatIsNotRestricted) {
  cluster_.Run("helm install gc deploy/helm/tablegc --set podSecurityContext.runAsNonRoot=false");
  cluster_.Await("kubectl get events | grep 'violates PodSecurity \"restricted'");
  EXPECT_THAT(cluster_.Run("kubectl get pods -o name"), IsEmpty());
}

TEST_F(Kubernetes, TheChartsOptionsFindEachOtherAndCarryTheDashboards) {
  InstallEveryOption("host=127.0.0.1 dbname=app");
  cluster_.Run("kubectl create job now --from cronjob/tablegc");
  ExpectValidAndGuarded(AwaitContainer(kServicePod).Local(kConfig));
  cluster_.AwaitPod(kCronPod);

  const std::string service = cluster_.Run("kubectl get pods -o name -l " + kServicePod);
  const YAML::Node policy = cluster_.Get("networkpolicy tablegc")["spec"];
  const YAML::Node monitor = cluster_.Get("servicemonitor tablegc")["spec"];
  EXPECT_EQ(Selected("pods", cluster_.Get("service tablegc")["spec"]["selector"]), service);
  EXPECT_EQ(Selected("pods", policy["podSelector"]["matchLabels"]), service);
  EXPECT_EQ(Selected("pods", policy["ingress"][0]["from"][0]["podSelector"]["matchLabels"]),
            cluster_.Run("kubectl get pods -o name -l " + kCronPod));
  EXPECT_EQ(Selected("services", monitor["selector"]["matchLabels"]), "service/tablegc\n");

  EXPECT_EQ(cluster_.Contents()["ConfigMap/tablegc-dashboards"],
            (Files{{"tablegc-fleet.json", ReadFile(Source("dashboards/fleet.json"))},
                   {"tablegc-instance.json", ReadFile(Source("dashboards/instance.json"))}}));
  const auto each_alert = [](const YAML::Node& rules) {
    std::vector<std::string> alerts;
    for (const YAML::Node& group : rules["groups"]) {
      for (const YAML::Node& rule : group["rules"]) {
        alerts.push_back(rule["expr"].Scalar() + rule["annotations"]["summary"].Scalar() +
                         rule["annotations"]["runbook_url"].Scalar());
      }
    }
    return alerts;
  };
  const std::string shipped = absl::StrReplaceAll(ReadFile(Source("dashboards/alerts.yaml")),
                                                  {{"docs/runbook.md", "https://wiki.example/gc"}});
  EXPECT_THAT(each_alert(cluster_.Get("prometheusrule tablegc")["spec"]),
              AllOf(Not(IsEmpty()), each_alert(YAML::Load(shipped))));
}

TEST_F(Kubernetes, TheChartTakesExtrasAndAVolumeForArchives) {
  cluster_.Run(
      R"(helm install gc deploy/helm/tablegc --set archives.claim=dumps,archives.rcloneSecret=cold \
      --set-json 'extraEnv=[{"name": "PGSSLMODE", "value": "require"}]' \
      --set-json 'extraVolumes=[{"name": "socket", "emptyDir": {}}]' \
      --set-json 'extraVolumeMounts=[{"name": "socket", "mountPath": "/socket"}]' \
      --set-json 'extraContainers=[{"name": "proxy", "image": "proxy"}]')");

  EXPECT_THAT(YAML::Dump(cluster_.Get("deployment gc-tablegc")["spec"]["template"]["spec"]),
              AllOf(HasSubstr("PGSSLMODE"), HasSubstr("RCLONE_CONFIG"), HasSubstr("/socket"),
                    HasSubstr("proxy"), HasSubstr("dumps"), HasSubstr("/var/lib/tablegc")));
}

TEST_F(Kubernetes, TheCronJobCollectsOverMutualTlsAndFailsAtTheBreaker) {
  const PostgresServer server;
  InstallEveryOption(server.Conninfo());
  cluster_.Run("kubectl create job now --from cronjob/tablegc");
  // The server's port stays, even if it has the digits of one of the container's.
  const Container service = AwaitContainer(kServicePod, {{server.Conninfo(), server.Conninfo()}});
  const Container job =
      AwaitContainer(kCronPod, {{"tablegc.gc.svc:7450", service.Local("0.0.0.0:7450")}});
  const Process tablegcd(service.Main());
  const YAML::Node spec = cluster_.AwaitPod(kServicePod)["containers"][0];
  ASSERT_TRUE(Eventually([&] { return service.Passes(spec["readinessProbe"]); })) << tablegcd.err();

  Sql app = server.Connect();
  const std::string tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'scratch'";
  app.Repeat(1, 3, "CREATE TABLE scratch.tmp_# (a int)");
  app("CREATE VIEW scratch.report AS TABLE scratch.tmp_1");
  const Ended first = Execute(job.Main());
  EXPECT_EQ(first.status, 0) << first.out << first.err;
  EXPECT_THAT(app.Column(tables), ElementsAre("tmp_1"));

  app.Repeat(2, 10, "CREATE TABLE scratch.tmp_# (a int)");
  const Ended second = Execute(job.Main());
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.out + second.err, HasSubstr("max_tables_per_run"));
  EXPECT_THAT(app.Column(tables), SizeIs(10));
  EXPECT_TRUE(service.Passes(spec["livenessProbe"]));
}

TEST(Chart, RefusesValuesThatWouldLeaveItOpenOrBroken) {
  const TempDir home;
  MustExecute(Script(home, "helm lint --strict deploy/helm/tablegc"));
  const Replacements complaints = {
      {"--set-json 'callers=[]'", "callers"},
      {"--set config.limits.max_tables_per_run=null", "max_tables_per_run"},
      {"--set config.allow_remote_without_authentication=true", "allow_remote"},
      {"--set cronjob.enabled=true", "cronjob"},
      {"--set tls.mutual=true", "tls.mutual needs tls.secret"},
      {"--set tls.mutual=true,tls.secret=a,cronJob.enabled=true", "needs cronJob.tlsSecret"},
  };
  for (const auto& [values, complaint] : complaints) {
    const Ended ended = Execute(Script(home, "helm template deploy/helm/tablegc " + values));
    EXPECT_EQ(ended.status, 1) << values;
    EXPECT_THAT(ended.err, HasSubstr(complaint));
  }
}

TEST(Chart, AndTheSidecarNameThisVersion) {
  const YAML::Node chart = YAML::LoadFile(Source("deploy/helm/tablegc/Chart.yaml"));
  const std::string version = chart["appVersion"].Scalar();
  EXPECT_EQ(MustExecute({{Tablegcd(), "--version"}}), "tablegcd " + version + "\n");
  const TempDir home;
  EXPECT_THAT(MustExecute(Script(home, "kustomize build deploy/kustomize/example")),
              HasSubstr("image: tablegc:" + version + "\n"));
}

}  // namespace
}  // namespace tablegc::testing
