-- A table gets no signpost if its old name has been taken, or if its old schema is gone. For each such
-- table among ($1, $2), this deletes the row that asks for a signpost.
DELETE FROM tablegc.signposts s
USING unnest($1::name[], $2::name[]) t(moved_to, table_name)
WHERE (s.moved_to, s.table_name) = (t.moved_to, t.table_name) AND s.placed_at IS NULL
  AND NOT EXISTS (
    SELECT FROM pg_namespace n
    WHERE nspname = s.schema_name
      AND (SELECT true FROM pg_class WHERE relname = s.table_name AND relnamespace = n.oid) IS NULL
      AND (SELECT true FROM pg_type WHERE typname = s.table_name AND typnamespace = n.oid AND typelem = 0) IS NULL)
