-- The objects $2 of the catalogs $1 have no file that could date them. For each, this returns the
-- transaction that last defined the object, the time of that commit, and for a view the relations
-- that it reads. Replacing an object rewrites the catalog rows that are read here, and a GRANT on
-- the object does not. A schema's row is also rewritten when the schema is renamed.
SELECT (t.catalog::bigint << 32) + t.oid::bigint, d.xmin,
       CASE WHEN current_setting('track_commit_timestamp')::boolean
            THEN date_part('epoch', pg_xact_commit_timestamp(d.xmin)) END,
       d.reads
FROM unnest($1::oid[], $2::oid[]) t(catalog, oid),
     LATERAL (
       SELECT r.xmin, ARRAY(SELECT DISTINCT refobjid FROM pg_depend
                            WHERE classid = 'pg_rewrite'::regclass AND objid = r.oid
                              AND refclassid::bigint = 'pg_class'::regclass::oid::bigint AND refobjid <> t.oid)
       FROM pg_rewrite r WHERE t.catalog = 0 AND ev_class = t.oid AND rulename = '_RETURN'
       UNION ALL
       SELECT xmin, NULL FROM pg_namespace WHERE t.catalog = 'pg_namespace'::regclass AND oid = t.oid
       UNION ALL
       SELECT xmin, NULL FROM (SELECT xmin, refclassid FROM pg_depend
                               WHERE t.catalog <> 0 AND classid = t.catalog AND objid = t.oid OFFSET 0) p
       WHERE refclassid = 'pg_namespace'::regclass
       LIMIT 1) d(xmin, reads)
