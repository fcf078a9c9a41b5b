-- Returns the statements that move the statistics objects of the tables $1 along with their tables:
-- into the quarantine schema, whose name starts with $2, or back. In quarantine each object gets a
-- unique name, since the objects can come from any schema. An object that our role could not move
-- back stays where it is.
WITH s AS MATERIALIZED (
  SELECT x.oid, x.stxname, x.stxnamespace,
         (SELECT nspname FROM pg_namespace WHERE oid = x.stxnamespace) AS here,
         (SELECT nspname FROM pg_namespace
          WHERE oid = (SELECT relnamespace FROM pg_class WHERE oid = x.stxrelid)) AS table_schema
  FROM pg_statistic_ext x
  WHERE x.stxrelid = ANY (ARRAY(SELECT unnest($1::oid[]))) AND pg_has_role(x.stxowner, 'USAGE')
),
leaving AS (
  INSERT INTO tablegc.moved_statistics
  SELECT table_schema, 'statistics_' || oid, here, stxname FROM s
  WHERE starts_with(table_schema, $2) AND NOT starts_with(here, $2)
    AND has_schema_privilege(stxnamespace, 'USAGE') AND has_schema_privilege(stxnamespace, 'CREATE')
  RETURNING *
),
back AS (
  SELECT s.oid, m.moved_to, m.moved_as, m.name,
         coalesce((SELECT nspname FROM pg_namespace
                   WHERE nspname = m.schema_name AND has_schema_privilege(oid, 'CREATE')),
                  s.table_schema) AS home
  FROM tablegc.moved_statistics m, s
  WHERE (m.moved_to, m.moved_as) = (s.here, s.stxname) AND NOT starts_with(s.table_schema, $2)
)
SELECT unnest(ARRAY[format('ALTER STATISTICS %I.%I SET SCHEMA %I', schema_name, name, moved_to),
                    format('ALTER STATISTICS %I.%I RENAME TO %I', moved_to, name, moved_as)])
FROM leaving
UNION ALL
SELECT unnest(ARRAY[format('ALTER STATISTICS %I.%I RENAME TO %I', moved_to, moved_as, free_name),
                    format('ALTER STATISTICS %I.%I SET SCHEMA %I', moved_to, free_name, home)])
FROM (SELECT *, CASE WHEN row_number() OVER (PARTITION BY home, name ORDER BY oid) > 1 OR EXISTS (
                            SELECT FROM pg_statistic_ext
                            WHERE stxname = back.name
                              AND stxnamespace = (SELECT oid FROM pg_namespace WHERE nspname = home))
                     THEN 'restored_' || oid ELSE name END AS free_name
      FROM back) named
