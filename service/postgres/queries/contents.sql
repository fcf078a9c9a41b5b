-- Returns the objects in the schemas $1, except for those that are parts of another object.
SELECT CASE WHEN c.relkind <> 'S' THEN 0 ELSE d.classid::bigint << 32 END + d.objid::bigint
FROM unnest($1::oid[]) s(oid),
     LATERAL (SELECT classid, objid FROM pg_depend
              WHERE refclassid = 'pg_namespace'::regclass AND refobjid = s.oid OFFSET 0) d
LEFT JOIN LATERAL (SELECT relkind FROM pg_class
                   WHERE d.classid = 'pg_class'::regclass AND oid = d.objid OFFSET 0) c ON true
WHERE CASE WHEN c.relkind IN ('r', 'p', 'v', 'm', 'f') THEN true
           WHEN (SELECT true FROM (SELECT deptype, refclassid FROM pg_depend
                                   WHERE classid = d.classid AND objid = d.objid OFFSET 0) whole
                 WHERE deptype = 'i' OR deptype = 'a' AND refclassid = 'pg_class'::regclass LIMIT 1) THEN false
           ELSE (SELECT true FROM objects WHERE catalog = d.classid AND oid = d.objid) END
