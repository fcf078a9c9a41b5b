-- Returns the tables among $1 that may have rows, and whether each may be small. A table is small
-- if it takes at most 8 MB and our role can see all of its rows. The size of an exclusively locked
-- table stays unknown, since reading it would wait for the lock. An empty file proves that a table
-- has no rows only under the access method `heap`, whose OID is 2.
SELECT oid, CASE WHEN bytes IS NULL OR bytes BETWEEN 1 AND 8 * 1024 * 1024
                 THEN has_table_privilege(oid, 'SELECT') AND NOT row_security_active(oid) END
FROM (SELECT oid, CASE WHEN oid NOT IN (
                         SELECT relation FROM pg_locks
                         WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL
                           AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
                       THEN pg_relation_size(oid) END AS bytes
      FROM unnest($1::oid[]) t(oid) OFFSET 0) t
WHERE bytes IS DISTINCT FROM 0 OR (SELECT relam FROM pg_class WHERE oid = t.oid) <> 2
