-- This query is appended to naming.sql. It returns the time since which each relation has had its
-- present name.
SELECT oid, date_part('epoch', pg_xact_commit_timestamp(coalesce(schema_named, named))) FROM naming
WHERE current_setting('track_commit_timestamp')::boolean
