-- Returns the physical standbys that stream from this node. Logical subscribers, which are
-- connected to a database, are left out. So are programs that only copy the log and replay none of
-- it. Without pg_read_all_stats, only the application name tells such a program from a standby.
SELECT pg_stat_clear_snapshot();
SELECT hashtextextended(concat(pg_postmaster_start_time(), w.pid), 0), a.application_name
FROM pg_stat_get_wal_senders() w, pg_stat_get_activity(w.pid) a
WHERE a.datid IS NULL
  AND CASE WHEN w.state IS NULL THEN a.application_name !~ '^(pg_basebackup|pg_receivewal|barman_)'
           ELSE w.replay_lsn IS NOT NULL END
