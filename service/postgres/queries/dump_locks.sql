-- How many locks pg_dump holds for each of the objects $1: one for a relation, one for each of its
-- sequences, and for a view one for each relation that it reads.
SELECT CASE t.id >> 32
  WHEN 0 THEN 1 + (SELECT count(*) FROM (SELECT classid, objid FROM pg_depend
                                         WHERE refclassid = 'pg_class'::regclass AND refobjid = t.bare
                                           AND refobjsubid > 0 OFFSET 0) d
                   WHERE classid = 'pg_class'::regclass AND (SELECT true FROM pg_sequence WHERE seqrelid = d.objid))
                + (SELECT count(DISTINCT refobjid)
                   FROM pg_rewrite r, LATERAL (SELECT refclassid, refobjid FROM pg_depend
                                               WHERE classid = 'pg_rewrite'::regclass AND objid = r.oid OFFSET 0) d
                   WHERE ev_class = t.bare AND refclassid = 'pg_class'::regclass AND refobjid <> t.bare)
  WHEN 1259 THEN 1  -- A sequence that belongs to no table.
  ELSE 0 END
FROM (SELECT id, (id & 4294967295)::oid, place FROM unnest($1::bigint[]) WITH ORDINALITY u(id, place)) t(id, bare, place)
ORDER BY place
