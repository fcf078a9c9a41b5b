-- Returns the transactions of our role with the application_name $1 that block another session,
-- each with one blocked session. If our role may not see what a session waits for,
-- pg_blocking_pids() is called for that session in any case.
WITH sessions AS MATERIALIZED (
  SELECT pid, xact_start, application_name = $1::text AND pg_get_userbyid(usesysid) = session_user AS ours,
         wait_event_type = 'Lock' OR state IS NULL AS may_wait
  FROM pg_stat_get_activity(NULL)
  WHERE datid = (SELECT oid FROM pg_database WHERE datname = current_database())
),
waits AS MATERIALIZED (
  SELECT pid, unnest(pg_blocking_pids(pid)) AS blocker FROM sessions WHERE may_wait AND ours IS NOT TRUE
)
SELECT own.pid, own.xact_start, min(waits.pid)
FROM waits JOIN sessions own ON own.pid = blocker AND own.ours
GROUP BY 1, 2
