-- Returns other sessions' locks on the relations $1 and on their TOAST tables, indexes and
-- sequences, and on the schemas $2 and anything in them. The advisory locks of leases are included.
-- Their first keys are the two numbers after $3.
WITH locks AS MATERIALIZED (
  SELECT locktype, relation, classid, objid, pid FROM pg_locks
  WHERE granted AND mode <> 'SIReadLock' AND pid IS DISTINCT FROM pg_backend_pid()
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
),
held AS MATERIALIZED (SELECT DISTINCT relation, pid FROM locks WHERE locktype = 'relation'),
parts(root, relation) AS (
  SELECT oid, oid FROM unnest($1::oid[]) t(oid)
  UNION ALL
  SELECT t.oid, d.objid
  FROM unnest($1::oid[]) t(oid),
       LATERAL (SELECT classid, objid, deptype FROM pg_depend
                WHERE refclassid = 'pg_class'::regclass AND refobjid = t.oid OFFSET 0) d
  WHERE d.classid = 'pg_class'::regclass AND d.deptype IN ('a', 'i')
    -- The test for a lock comes first, since a parent can have thousands of partitions and few of
    -- them are locked.
    AND CASE WHEN d.objid IN (SELECT relation FROM held) THEN
          NOT (SELECT relispartition AND relkind NOT IN ('i', 'I') FROM pg_class WHERE oid = d.objid) END
),
found(root, pid) AS (
  SELECT root::bigint, pid FROM parts JOIN held USING (relation)
  UNION ALL
  SELECT objid::bigint, pid FROM locks
  WHERE locktype = 'advisory' AND classid = ($3::int + 1)::oid AND objid = ANY ($1::oid[])
  UNION ALL
  SELECT ('pg_namespace'::regclass::oid::bigint << 32) + schema::bigint, pid
  FROM (SELECT (SELECT relnamespace FROM pg_class WHERE oid = relation), pid FROM held
        UNION ALL
        SELECT objid, pid FROM locks
        WHERE (locktype, classid) IN (('object', 'pg_namespace'::regclass::oid), ('advisory', ($3::int + 2)::oid))
       ) s(schema, pid)
  WHERE cardinality($2::oid[]) > 0 AND schema = ANY ($2::oid[])
)
SELECT DISTINCT h.root, h.pid, a.application_name,
       date_part('epoch', statement_timestamp() - a.xact_start) AS age,
       a.pid IS NOT NULL AND a.usesysid IS NULL AS autovacuum,
       a.pid IS NOT NULL AND a.usesysid IS NULL AND a.query NOT LIKE '%to prevent wraparound%'
FROM found h LEFT JOIN pg_stat_get_activity(NULL) a ON a.pid = h.pid
ORDER BY age DESC NULLS LAST, h.pid
