-- Returns the same columns as objects.sql, for the schemas $1.
SELECT (tableoid::bigint << 32) + oid::bigint, 0, oid, '', nspowner FROM pg_namespace WHERE oid = ANY ($1::oid[])
