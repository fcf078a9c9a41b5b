-- This follows naming.sql. A table is at least as old as the last write to its file, which is known
-- to the second. That says nothing about a name that the table has been given since.
SELECT oid, date_part('epoch', (pg_stat_file(pg_relation_filepath(oid), true)).modification) + 1 FROM naming
WHERE named = created AND schema_named IS NULL
