# Prometheus alerting rules for tablegc. Each runbook_url is relative to the repository's root.
#
# What a survey found is trusted only while the database is ready. A database that is out of reach
# has one alert of its own, and a standby has none.
groups:
  - name: tablegc-service
    rules:
      # A target is ours if it has answered as tablegc within a day, or if its job is named so.
      - alert: TablegcDown
        expr: |
          up == 0 and on (job, instance)
          (max_over_time(tablegc_build_info[1d]) or on (job, instance) up{job=~".*tablegc.*"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "tablegc at {{ $labels.instance }} does not answer scrapes."
          runbook_url: docs/runbook.md#tablegcdown

      - alert: TablegcAbsent
        expr: absent(tablegc_build_info)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Prometheus has metrics from no tablegc at all.
          runbook_url: docs/runbook.md#tablegcabsent

      - alert: TablegcReloadFailed
        expr: tablegc_config_reload_failed == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "tablegc at {{ $labels.instance }} has rejected its new configuration, and would not start with it."
          runbook_url: docs/runbook.md#tablegcreloadfailed

      - alert: TablegcCallsDenied
        expr: increase(tablegc_rpc_errors_total{code=~"UNAUTHENTICATED|PERMISSION_DENIED"}[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "tablegc at {{ $labels.instance }} keeps answering {{ $labels.code }}. A job that cannot renew its leases loses its tables."
          runbook_url: docs/runbook.md#tablegccallsdenied

      - alert: TablegcCallsFailing
        expr: increase(tablegc_rpc_errors_total{code=~"INTERNAL|UNKNOWN"}[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Calls to tablegc at {{ $labels.instance }} keep failing with {{ $labels.code }}."
          runbook_url: docs/runbook.md#tablegccallsfailing

  - name: tablegc-database
    rules:
      - alert: TablegcDatabaseUnavailable
        expr: tablegc_database_state{state="unavailable"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "tablegc at {{ $labels.instance }} cannot reach {{ $labels.database }}."
          runbook_url: docs/runbook.md#tablegcdatabaseunavailable

      - alert: TablegcDatabaseRefused
        expr: tablegc_database_state{state="refused"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "tablegc at {{ $labels.instance }} cannot work on {{ $labels.database }} until someone acts."
          runbook_url: docs/runbook.md#tablegcdatabaserefused

      # The timestamp is 0 until the first survey, which `for` leaves time for.
      - alert: TablegcSurveyStale
        expr: |
          time() - tablegc_last_survey_timestamp_seconds > 15 * 60
          and ignoring (state) tablegc_database_state{state="ready"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "tablegc at {{ $labels.instance }} finishes no survey of {{ $labels.database }}, so its figures are old."
          runbook_url: docs/runbook.md#tablegcsurveystale

      - alert: TablegcLockTableFull
        expr: increase(tablegc_errors_total{kind="lock_table"}[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "The server of {{ $labels.database }} at {{ $labels.instance }} has run out of locks. The application's queries may be failing."
          runbook_url: docs/runbook.md#tablegclocktablefull

      - alert: TablegcCatalogBloat
        expr: |
          tablegc_catalog_dead_rows > 1e6
          and ignoring (catalog, state) tablegc_database_state{state="ready"} == 1
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.catalog }} in {{ $labels.database }} at {{ $labels.instance }} keeps {{ $value | humanize }} dead rows."
          runbook_url: docs/runbook.md#tablegccatalogbloat

  - name: tablegc-collection
    rules:
      # Two days let a nightly run miss once.
      - alert: TablegcGarbageOverdue
        expr: |
          tablegc_oldest_overdue_seconds > 2 * 86400
          and ignoring (state) tablegc_database_state{state="ready"} == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "A table in {{ $labels.database }} at {{ $labels.instance }} has been due for {{ $value | humanizeDuration }}."
          runbook_url: docs/runbook.md#tablegcgarbageoverdue

      - alert: TablegcTablesBlocked
        expr: |
          tablegc_blocked_tables > 0
          and ignoring (reason, state) tablegc_database_state{state="ready"} == 1
        for: 6h
        labels: {severity: info}
        annotations:
          summary: "Due tables in {{ $labels.database }} at {{ $labels.instance }} are blocked ({{ $labels.reason }}): {{ $value }}."
          runbook_url: docs/runbook.md#tablegctablesblocked

      - alert: TablegcTablesFlagged
        expr: |
          tablegc_tables{state="flagged"} > 0
          and ignoring (state) tablegc_database_state{state="ready"} == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Tables in {{ $labels.database }} at {{ $labels.instance }} were taken for garbage, and may be in use: {{ $value }}."
          runbook_url: docs/runbook.md#tablegctablesflagged

      - alert: TablegcBreakerTripped
        expr: |
          tablegc_breaker_tripped == 1
          and ignoring (state) tablegc_database_state{state="ready"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "So much is due in {{ $labels.database }} at {{ $labels.instance }} that no run collects it without approval."
          runbook_url: docs/runbook.md#tablegcbreakertripped

      - alert: TablegcRuleInDoubt
        expr: |
          tablegc_rules_in_doubt > 0
          and ignoring (state) tablegc_database_state{state="ready"} == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "A rule in {{ $labels.database }} at {{ $labels.instance }} cannot trust its registry."
          runbook_url: docs/runbook.md#tablegcruleindoubt

      - alert: TablegcArchiveFailing
        expr: |
          tablegc_archive_failing == 1
          and ignoring (state) tablegc_database_state{state="ready"} == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Tables of {{ $labels.database }} at {{ $labels.instance }} cannot be archived."
          runbook_url: docs/runbook.md#tablegcarchivefailing

      - alert: TablegcPaused
        expr: |
          tablegc_paused == 1
          and ignoring (state) tablegc_database_state{state="ready"} == 1
        for: 12h
        labels: {severity: info}
        annotations:
          summary: "Collection in {{ $labels.database }} at {{ $labels.instance }} is still paused."
          runbook_url: docs/runbook.md#tablegcpaused

      - alert: TablegcRunsFailing
        expr: |
          increase(tablegc_runs_total{state="failed"}[1h]) > 0
          and ignoring (state) increase(tablegc_runs_total{state="succeeded"}[1h]) == 0
          and ignoring (state) tablegc_breaker_tripped == 0
          and ignoring (state) tablegc_database_state{state="ready"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A run in {{ $labels.database }} at {{ $labels.instance }} has failed, and none has succeeded for an hour."
          runbook_url: docs/runbook.md#tablegcrunsfailing

      - alert: TablegcRunsThrottled
        expr: avg_over_time(tablegc_throttled{cause=~"replica_lag|synchronous_standby|lock_table"}[1h]) > 0.25
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Runs in {{ $labels.database }} at {{ $labels.instance }} have waited for {{ $value | humanizePercentage }} of the last hour ({{ $labels.cause }})."
          runbook_url: docs/runbook.md#tablegcrunsthrottled
