-- Returns a text that changes whenever a user's function changes or its schema is renamed. Also
-- returns whether our role may read pg_partman's configuration and pg_cron's jobs.
WITH extension_tables AS (
  SELECT e.extname, n.nspname, has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AS readable
  FROM (VALUES ('pg_partman', 'part_config'), ('pg_cron', 'job')) t(extname, relname)
  JOIN pg_extension e ON e.extname = t.extname
  JOIN pg_namespace n ON n.oid = CASE t.extname WHEN 'pg_cron' THEN to_regnamespace('cron') ELSE e.extnamespace END
  JOIN pg_class c ON (c.relname, c.relnamespace) = (t.relname::name, n.oid)
)
SELECT (SELECT concat_ws(' ', sum(functions), sum(versions), sum(hashtext(pronamespace::regnamespace::text)))
        FROM (SELECT pronamespace, count(*) AS functions, sum(hashtext(concat(oid, ' ', xmin))) AS versions
              FROM pg_proc WHERE oid >= 16384 GROUP BY pronamespace) s),
       (SELECT nspname FROM extension_tables WHERE extname = 'pg_partman'),
       (SELECT readable FROM extension_tables WHERE extname = 'pg_partman'),
       (SELECT readable FROM extension_tables WHERE extname = 'pg_cron'),
       current_user
