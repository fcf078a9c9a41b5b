-- This query must run on any version, so that a server that is too old gets a clear refusal.
SELECT has_database_privilege(current_database(), 'CREATE'),
       'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1),
       current_setting('server_version_num')::int / 10000,
       pg_is_in_recovery(),
       pg_size_bytes(current_setting('shared_buffers')) / current_setting('block_size')::int,
       current_setting('max_locks_per_transaction'),
       extract(epoch FROM current_setting('deadlock_timeout')::interval),
       current_user, (SELECT rolinherit FROM pg_roles WHERE rolname = current_user),
       current_setting('track_commit_timestamp')::boolean
         OR has_function_privilege('pg_stat_file(text, boolean)', 'EXECUTE'),
       (SELECT oid FROM pg_database WHERE datname = current_database()),
       (SELECT min(pubname::text) FROM pg_publication WHERE puballtables)
