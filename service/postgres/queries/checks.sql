-- Returns the valid single-column CHECK constraints of the tables $1, each with its column as the
-- expression spells it. Reading an expression locks the table, so a table that another session has
-- locked exclusively is skipped.
SELECT t.oid, attname, quote_ident(attname), pg_get_expr(conbin, t.oid)
FROM unnest($1::oid[]) t(oid),
     LATERAL (SELECT conbin, conkey FROM pg_constraint
              WHERE conrelid = t.oid AND contype = 'c' AND convalidated AND cardinality(conkey) = 1
                AND NOT (connoinherit AND (SELECT relhassubclass FROM pg_class WHERE oid = t.oid)) OFFSET 0) k,
     LATERAL (SELECT attname FROM pg_attribute WHERE attrelid = t.oid AND attnum = conkey[1] OFFSET 0) a
WHERE t.oid NOT IN (SELECT relation FROM pg_locks
                    WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL
                      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                      AND pid IS DISTINCT FROM pg_backend_pid())
