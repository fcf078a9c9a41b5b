-- Returns the tables among $1 that are not empty, take at most 8 MB, and have no rows that are
-- hidden from our role.
SELECT oid
FROM unnest($1::oid[]) t(oid)
WHERE CASE WHEN oid IN (SELECT relation FROM pg_locks
                        WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL) THEN false
           WHEN pg_relation_size(oid) BETWEEN 1 AND 8 * 1024 * 1024
           THEN has_table_privilege(oid, 'SELECT') AND NOT row_security_active(oid) END
