cluster_name: example # The label pg_cluster of every metric. Give each cluster its own.
postgres: host=127.0.0.1 port=5432 user=gc dbname=app
password_file: /etc/tablegc/postgres/password
configuration_name: sidecar # The same in every pod, whatever its host name.
listen: 0.0.0.0:7450
metrics_listen: 0.0.0.0:9450
log_format: json
# With a Secret named tablegc-tls:
# tls: {certificate: /etc/tablegc/tls/tls.crt, key: /etc/tablegc/tls/tls.key}
callers:
  - {name: admin, role: operator, token_file: /etc/tablegc/tokens/admin}
managed_schemas: [scratch]
interval: 10m
rules:
  - {name: leftovers, tables: ["tmp_*"], older_than: 7d, action: quarantine}
limits:
  max_tables_per_run: 10000
