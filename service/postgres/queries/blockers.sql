-- Returns other sessions' locks on the relations $1 and on their TOAST tables, indexes and
-- sequences, and on the schemas $2 and anything in them. The advisory locks of leases are included.
-- Their first keys are the two numbers after $3.
WITH locks AS MATERIALIZED (
  SELECT locktype, relation, classid, objid, pid FROM pg_locks
  WHERE granted AND mode <> 'SIReadLock' AND pid IS DISTINCT FROM pg_backend_pid()
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
),
held AS MATERIALIZED (SELECT DISTINCT relation, pid FROM locks WHERE locktype = 'relation'),
found(root, pid) AS (
  -- This starts from the locks, and looks up the table that each locked index, TOAST table or
  -- sequence belongs to. A join of the locks with all parts of $1 may be planned as a nested loop,
  -- whose time grows with the number of locks times the number of tables.
  SELECT root::bigint, pid
  FROM held,
       LATERAL (SELECT relation
                UNION ALL
                SELECT refobjid
                FROM (SELECT refclassid, refobjid, deptype FROM pg_depend
                      WHERE classid = 'pg_class'::regclass AND objid = relation OFFSET 0) d
                WHERE refclassid = 'pg_class'::regclass AND deptype IN ('a', 'i')
                  AND NOT (SELECT relispartition AND relkind NOT IN ('i', 'I') FROM pg_class WHERE oid = relation)
               ) tables(root)
  WHERE (root IN (SELECT unnest($1::oid[]))) IS TRUE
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
