# Values for the Helm chart that turn everything on.
image: {pullSecrets: [{name: registry}]}
config:
  cluster_name: Orders (EU)
  postgres: POSTGRES # The test's server.
  windows: [{days: mon-sun, time_zone: Europe/Berlin}]
  rules: [{name: leftovers, tables: ["tmp_*"], older_than: 0s, action: drop}]
  limits:
    max_tables_per_run: 5
    vacuum_after_tables: 2000000 # Helm must not write it as 2e+06.
callers:
  - {name: admin, role: operator}
  - {name: etl, role: worker, certificate_name: etl.example, databases: [app], schemas: [scratch], owners: [app]}
tls: {secret: service-tls, mutual: true}
cronJob: {enabled: true, args: [--max-time, 30m], tlsSecret: cron-tls}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true, labels: {release: prometheus}, runbookUrl: "https://wiki.example/gc"}
dashboards: {enabled: true}
networkPolicy:
  enabled: true
  apiFrom: [{podSelector: {matchLabels: {team: etl}}}]
  metricsFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
commonLabels: {cost-center: "42", release: common, app.kubernetes.io/name: ignored}
commonAnnotations: {contact: dba, tier: common}
serviceAnnotations: {tier: service}
deploymentAnnotations: {tier: deployment}
priorityClassName: system-cluster-critical
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}
podAnnotations: {owner: platform}
podLabels: {team: platform}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: dedicated, operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: spot, operator: DoesNotExist}]}]
