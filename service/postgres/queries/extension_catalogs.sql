-- Returns whether TimescaleDB's catalog exists, and whether Citus's catalog exists.
SELECT coalesce(bool_or(relname = 'hypertable'), false),
       coalesce(bool_or(relname = 'pg_dist_partition'), false)
FROM pg_class
WHERE relname IN ('hypertable', 'pg_dist_partition')
  AND relnamespace::regnamespace::text IN ('_timescaledb_catalog', 'pg_catalog')
