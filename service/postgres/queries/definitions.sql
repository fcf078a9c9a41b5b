-- For the objects $2 of the catalogs $1, none of which has a file to date it: the transaction that
-- last defined it, when that committed, and the relations that a view reads. Replacing an object
-- writes these rows anew, and a GRANT on it does not. A schema's row also changes with its name.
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
