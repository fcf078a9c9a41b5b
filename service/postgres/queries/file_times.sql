-- This query is appended to naming.sql. A table is at least as old as the last write to its file,
-- which is known to the second. That time says nothing about the age of a later name, so a table
-- that may have been renamed is left out.
SELECT oid, date_part('epoch', (pg_stat_file(pg_relation_filepath(oid), true)).modification) + 1 FROM naming
WHERE named = created AND schema_named IS NULL
