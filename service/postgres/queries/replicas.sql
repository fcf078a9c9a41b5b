-- Returns the standbys, and the logical slots that are decoding this database. Without
-- pg_read_all_stats, the server shows only a standby's name, and the rest is null.
WITH logical AS MATERIALIZED (
  SELECT * FROM pg_get_replication_slots() WHERE slot_type = 'logical' AND active
)
SELECT (SELECT application_name FROM pg_stat_get_activity(w.pid)), false,
       w.sync_state IN ('sync', 'quorum'),
       CASE WHEN w.pid NOT IN (SELECT active_pid FROM logical) THEN w.replay_lsn - '0/0' END,
       CASE WHEN w.state IS NOT NULL THEN coalesce(w.flush_lsn - '0/0', 0) END,
       date_part('epoch', w.replay_lag)
FROM pg_stat_get_wal_senders() w
UNION ALL
SELECT slot_name::text, true, false, confirmed_flush_lsn - '0/0', NULL, NULL
FROM logical
WHERE datoid = (SELECT oid FROM pg_database WHERE datname = current_database())
