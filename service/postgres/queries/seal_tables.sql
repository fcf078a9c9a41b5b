-- Returns a digest of the name, the definition, the parents and the replication of the relations
-- $1, of what depends on the relations $2, and of the usage counters of the tables $3. DDL that
-- renames, moves or attaches a relation writes a new version of its row in pg_class.
SELECT md5(concat(
  ARRAY(SELECT ROW(c.oid, c.xmin, (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace),
                   ARRAY(SELECT i.xmin::text FROM pg_inherits i WHERE inhrelid = c.oid ORDER BY inhseqno),
                   (SELECT count(*) FROM pg_publication_rel WHERE prrelid = c.oid),
                   (SELECT count(*) FROM pg_subscription_rel WHERE srrelid = c.oid))::text
        FROM pg_class c WHERE c.oid = ANY (ARRAY(SELECT unnest($1::oid[]))) ORDER BY c.oid),
  ARRAY(SELECT ROW(t, classid, objid)::text
        FROM unnest($2::oid[]) t,
             LATERAL (SELECT classid, objid FROM pg_depend
                      WHERE refclassid = 'pg_class'::regclass AND refobjid = t OFFSET 0) d
        ORDER BY t, classid, objid),
  ARRAY(SELECT pg_stat_get_numscans(t) + pg_stat_get_tuples_returned(t) + pg_stat_get_tuples_inserted(t)
               + pg_stat_get_tuples_updated(t) + pg_stat_get_tuples_deleted(t)
               + (SELECT coalesce(sum(pg_stat_get_numscans(indexrelid)), 0) FROM pg_index WHERE indrelid = t)
        FROM unnest($3::oid[]) t)))
