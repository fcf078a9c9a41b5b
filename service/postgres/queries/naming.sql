-- For each of the relations $1, finds the transaction that created it and the transaction that gave
-- it its present name.
--
-- No DDL rewrites the pg_attribute row of a system column, so that row dates the creation. A
-- table's row type is rewritten when the table gets another name, schema or owner. A schema's row
-- is rewritten when the schema gets another name, owner or privilege. A first grant to a role, or a
-- new owner, also writes a row in pg_shdepend, which tells such a change from a rename. Any other
-- change may have been a rename.
WITH schemas AS MATERIALIZED (
  SELECT oid, xmin FROM pg_namespace n
  WHERE oid IN (SELECT (SELECT relnamespace FROM pg_class WHERE oid = t) FROM unnest($1::oid[]) t)
    AND nspname <> 'public'
    AND NOT EXISTS (SELECT FROM pg_shdepend d
                    WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
                      AND classid = 'pg_namespace'::regclass AND objid = n.oid AND d.xmin = n.xmin OFFSET 0)
), naming AS (
  SELECT c.oid, coalesce(a.created, y.xmin) AS created, y.xmin AS named,
         CASE WHEN age(s.xmin) < age(y.xmin) THEN s.xmin END AS schema_named
  FROM unnest($1::oid[]) t(oid)
  CROSS JOIN LATERAL (SELECT oid, reltype, relnamespace FROM pg_class WHERE oid = t.oid OFFSET 0) c
  CROSS JOIN LATERAL (SELECT xmin FROM pg_type WHERE oid = c.reltype OFFSET 0) y
  CROSS JOIN LATERAL (SELECT (SELECT xmin FROM pg_attribute WHERE attrelid = c.oid AND attnum = -1)) a(created)
  LEFT JOIN schemas s ON s.oid = c.relnamespace
)
