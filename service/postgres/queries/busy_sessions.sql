-- Returns the sessions of this database that may have counts which they have not reported yet. Our
-- own sessions are left out, since they do no work on users' rows. If our role may not see a
-- session's state, only its locks show that it is in a transaction. Before version 15, an idle
-- session can hold back its last counts until its next transaction.
SELECT pg_stat_clear_snapshot();
WITH locks AS MATERIALIZED (
  SELECT pid, array_agg(DISTINCT relation) FILTER (WHERE relation >= 16384) AS relations
  FROM pg_locks WHERE granted AND mode <> 'SIReadLock' AND locktype IN ('relation', 'virtualxid')
  GROUP BY pid
),
sessions AS MATERIALIZED (
  SELECT *, state IS NULL OR state = 'disabled' AS hidden
  FROM pg_stat_get_activity(NULL)
  WHERE datid = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND usesysid IS NOT NULL
    AND (state IS DISTINCT FROM 'idle'
         OR query_start IS NOT NULL AND current_setting('server_version_num')::int < 150000)
    AND backend_type IS DISTINCT FROM 'walsender'
    AND NOT (pg_get_userbyid(usesysid) = session_user
             AND application_name IN (current_setting('application_name'), 'tablegc archive'))
)
SELECT CASE WHEN hidden THEN 'since'
            WHEN state <> 'active' THEN 'before'
            -- Only a procedure starts a transaction later than its statement.
            WHEN xact_start > query_start THEN 'ongoing'
            -- A string of statements can commit too, and then the times do not show it.
            WHEN query ~* '\mcall\M|(^|;)\s*(commit|end|rollback|abort)\M[^;]*;\s*\S'
              THEN CASE WHEN query_start < clock_timestamp() - interval '1 s' THEN 'ongoing' ELSE 'since' END
            WHEN xact_start IS NULL OR query ~* '\m(commit|end|rollback|abort)\M' AND query ~* ';\s*\S'
              OR octet_length(query) + 4 >= pg_size_bytes(current_setting('track_activity_query_size'))
              THEN 'since'
            ELSE 'before' END,
       date_part('epoch', CASE WHEN hidden THEN '-infinity'
                               WHEN state <> 'active' AND query ~* '\m(call|commit|end)\M.*;\s*\S' THEN state_change
                               ELSE least(xact_start, query_start, state_change) END),
       format('process %s (%s)', pid,
              concat_ws(', ', nullif(application_name, ''), 'role ' || usesysid::regrole)),
       usesysid,
       hidden OR xact_start > query_start OR least(xact_start, query_start) < clock_timestamp() - interval '1 s',
       (SELECT relations FROM locks WHERE pid = s.pid)
FROM sessions s
WHERE NOT hidden OR pid IN (SELECT pid FROM locks)
