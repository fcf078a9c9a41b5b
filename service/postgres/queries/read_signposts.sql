-- Returns the signposts of the tables in quarantine that have the names ($1, $2). The fourth column
-- says whether someone has tried to use the signpost: its counter shows an attempt on this node, or
-- an object other than its own rule depends on it.
-- migrations/003_protections.sql explains the counter.
SELECT s.moved_to, s.table_name, date_part('epoch', s.placed_at),
       pg_stat_get_tuples_returned(v.counter) > pg_stat_get_numscans(v.counter) OR EXISTS (
         SELECT FROM (SELECT * FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = v.oid OFFSET 0) d
         WHERE deptype = 'n' AND (SELECT ev_class FROM pg_rewrite WHERE tableoid = d.classid AND oid = d.objid)
                                 IS DISTINCT FROM v.oid),
       s.failure
FROM unnest($1::name[], $2::name[]) t(moved_to, table_name),
     LATERAL (SELECT * FROM tablegc.signposts WHERE (moved_to, table_name) = (t.moved_to, t.table_name) OFFSET 0) s,
     LATERAL (SELECT tablegc.signpost_of(s.counter)::oid, to_regclass('tablegc.' || s.counter) OFFSET 0) v(oid, counter)
