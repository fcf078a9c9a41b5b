-- Returns the relations and sequences in the schemas $1. The last column says whether the relation
-- is among $2, or is a sequence that belongs to a table among $2.
WITH wanted AS MATERIALIZED (
  SELECT oid FROM unnest($2::oid[]) t(oid)
  UNION
  SELECT objid FROM unnest($2::oid[]) t(oid),
       LATERAL (SELECT classid, objid, deptype FROM pg_depend
                WHERE refclassid = 'pg_class'::regclass AND refobjid = t.oid AND refobjsubid > 0 OFFSET 0) d
  WHERE classid = 'pg_class'::regclass AND deptype IN ('a', 'i')
)
SELECT n.nspname, c.relname, c.oid IN (TABLE wanted)
FROM pg_namespace n,
     LATERAL (SELECT classid, objid FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND refobjid = n.oid OFFSET 0) d,
     LATERAL (SELECT oid, relname, relkind FROM pg_class WHERE d.classid = 'pg_class'::regclass AND oid = d.objid OFFSET 0) c
WHERE n.nspname = ANY ($1::name[]) AND c.relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
