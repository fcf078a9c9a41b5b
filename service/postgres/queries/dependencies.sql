-- Returns what depends on the objects of the catalogs $1 in the spans from $2 to $3, and whether
-- the dependent object is dropped automatically. Partitions and inheritance children are left out,
-- since they count as tables of their own.
SELECT refclassid, refobjid, classid, objid, deptype <> 'n', nullif(objsubid, 0)
FROM unnest($1::oid[], $2::oid[], $3::oid[]) s(catalog, low, high),
     LATERAL (SELECT * FROM pg_depend
              WHERE refclassid = catalog AND refobjid BETWEEN low AND high OFFSET 0) d
WHERE deptype IN ('a', 'i', 'n')
  AND CASE WHEN (classid, refclassid) = ('pg_class'::regclass::oid, 'pg_class'::regclass::oid)
                AND refobjsubid = 0 AND deptype <> 'i'
           THEN refobjid NOT IN (SELECT inhparent FROM pg_inherits WHERE inhrelid = objid)
           ELSE true END
