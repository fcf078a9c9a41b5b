-- The first column is the number of connections that batches may use, if $1 connections are to stay
-- free under the limits of the server and of the database, and one under the limit of the role. The
-- other columns count the other sessions that are working, and those of them that wait for the
-- disk.
WITH others AS MATERIALIZED (
  SELECT datid, usesysid, state, wait_event_type, wait_event FROM pg_stat_get_activity(NULL)
  WHERE datid IS NOT NULL AND usesysid IS NOT NULL
    AND (pg_get_userbyid(usesysid), application_name)
        <> (session_user, current_setting('application_name'))
)
SELECT least(current_setting('max_connections')::int
               - current_setting('superuser_reserved_connections')::int
               - coalesce(current_setting('reserved_connections', true)::int, 0)
               - (SELECT count(*) FROM others) - $1,
             (SELECT datconnlimit - (SELECT count(*) FROM others WHERE datid = d.oid) - $1
              FROM pg_database d WHERE datname = current_database() AND datconnlimit >= 0),
             (SELECT rolconnlimit - (SELECT count(*) FROM others WHERE usesysid = r.oid) - 1
              FROM pg_roles r WHERE rolname = session_user AND rolconnlimit >= 0)),
       count(*), count(*) FILTER (WHERE wait_event_type = 'IO' OR wait_event = 'WALWrite')
FROM others
WHERE state = 'active' AND coalesce(wait_event_type IN ('IO', 'LWLock'), true)
