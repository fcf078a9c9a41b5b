-- Returns the tables among $1 and the schemas among $2 that are known to have rows, in themselves
-- or in a table below them. The size of the file is used only if there are no statistics at all. It
-- is not read for an exclusively locked table, since that would wait for the lock.
WITH RECURSIVE below(root, oid) AS (
  SELECT oid::bigint, oid FROM unnest($1::oid[]) t(oid)
  UNION
  SELECT (2615::bigint << 32) + s.oid::bigint, objid
  FROM unnest($2::oid[]) s(oid),
       LATERAL (SELECT classid, objid FROM pg_depend
                WHERE refclassid = 'pg_namespace'::regclass AND refobjid = s.oid OFFSET 0) d
  WHERE classid = 'pg_class'::regclass
  UNION
  SELECT b.root, inhrelid
  FROM below b, LATERAL (SELECT inhrelid FROM pg_inherits WHERE inhparent = b.oid OFFSET 0) i
)
SELECT DISTINCT root
FROM below b, LATERAL (SELECT reltuples FROM pg_class WHERE oid = b.oid AND relkind IN ('r', 'm') OFFSET 0) c
WHERE CASE WHEN pg_stat_get_live_tuples(oid) > 0 THEN true
           WHEN pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_deleted(oid) > 0 THEN false
           WHEN reltuples > 0 THEN true
           WHEN oid IN (SELECT relation FROM pg_locks
                        WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL
                          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                          AND pid IS DISTINCT FROM pg_backend_pid()) THEN false
           ELSE pg_relation_size(oid) > 0 END
