-- Returns the schemas that have temporary tables, the name of one such table, and whether their
-- session has ended. Before version 16 the server does not show which session uses which schema, so
-- the query looks for any session of the tables' owners instead. Another session may have got the
-- number of one that crashed. But a restart removes the files of temporary tables, so a btree
-- index without its first page also shows that the session is gone.
SELECT n.nspname, min(c.relname), count(*), max(age(c.relfrozenxid)),
       EXISTS (SELECT FROM (SELECT i.indexrelid FROM pg_index i
                            WHERE i.indrelid = ANY (array_agg(c.oid) || array_agg(c.reltoastrelid))
                              AND i.indexrelid NOT IN (SELECT relation FROM pg_locks
                                                       WHERE relation IS NOT NULL AND database = db.oid)
                            LIMIT 1) one
               WHERE pg_relation_size(indexrelid) = 0) OR
       CASE WHEN current_setting('server_version_num')::int >= 160000
            THEN NOT EXISTS (SELECT FROM pg_stat_get_backend_idset() b
                             WHERE n.nspname = 'pg_temp_' || b AND pg_stat_get_backend_dbid(b) = db.oid
                               AND pg_stat_get_backend_pid(b) <> pg_backend_pid())
            ELSE NOT EXISTS (SELECT FROM pg_stat_get_activity(NULL) a
                             WHERE a.datid = db.oid AND a.usesysid = ANY (array_agg(c.relowner))) END
FROM pg_database db, pg_namespace n,
     LATERAL (SELECT objid FROM pg_depend
              WHERE refclassid = 'pg_namespace'::regclass AND refobjid = n.oid
                AND classid::int8 = 'pg_class'::regclass::int8 OFFSET 0) d,
     LATERAL (SELECT oid, relname, relowner, reltoastrelid, relfrozenxid FROM pg_class WHERE oid = d.objid AND relkind = 'r' OFFSET 0) c
WHERE db.datname = current_database() AND starts_with(n.nspname, 'pg_temp_')
GROUP BY n.nspname, db.oid
