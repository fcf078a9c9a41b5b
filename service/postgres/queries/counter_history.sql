-- Returns whether this database existed when the counters started, whether every other session has
-- reported its counts, and whether our role may read the times of files.
--
-- The database existed if its counters have been reset, or if fewer databases have been created
-- since the start than exist now with the same or a later OID. A session reports within ten seconds
-- of going idle.
SELECT pg_stat_get_db_stat_reset_time(d.oid) IS NOT NULL
         OR pg_stat_get_tuples_inserted('pg_database'::regclass) < (SELECT count(*) FROM pg_database WHERE oid >= d.oid),
       NOT EXISTS (SELECT FROM pg_stat_get_activity(NULL)
                   WHERE datid = d.oid AND usesysid IS NOT NULL AND pid <> pg_backend_pid()
                     AND (state = 'idle' AND state_change < now() - interval '15 s') IS NOT TRUE),
       has_function_privilege('pg_stat_file(text, boolean)', 'EXECUTE')
FROM pg_database d WHERE datname = current_database()
