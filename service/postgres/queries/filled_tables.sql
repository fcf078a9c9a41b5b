-- Returns the tables among $1 that may have rows, and whether each is small. A small table takes at
-- most 8 MB, and has no rows that are hidden from our role. An empty file proves that a table has
-- no rows only under the access method `heap`, whose OID is 2.
SELECT oid, CASE WHEN bytes BETWEEN 1 AND 8 * 1024 * 1024
                 THEN has_table_privilege(oid, 'SELECT') AND NOT row_security_active(oid) END
FROM (SELECT oid, CASE WHEN oid NOT IN (SELECT relation FROM pg_locks
                                        WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL)
                       THEN pg_relation_size(oid) END AS bytes
      FROM unnest($1::oid[]) t(oid) OFFSET 0) t
WHERE bytes IS DISTINCT FROM 0 OR (SELECT relam FROM pg_class WHERE oid = t.oid) <> 2
