postgres: host=postgres user=gc dbname=app
password_file: /etc/tablegc/postgres/password
configuration_name: compose # The same in every container, whatever its host name.
listen: 0.0.0.0:7450
metrics_listen: 0.0.0.0:9450
callers:
  - {name: admin, role: operator, token_file: /etc/tablegc/tokens/admin}
managed_schemas: [scratch]
# Minutes, so that there is something to watch. Real tables deserve days.
interval: 1m
survey_interval: 15s
rules:
  - {name: leftovers, tables: ["tmp_*"], older_than: 2m, action: quarantine, keep_for: 5m}
limits:
  max_tables_per_run: 10000
