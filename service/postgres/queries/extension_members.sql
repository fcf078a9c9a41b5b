-- Returns the objects that belong to an extension, among those whose OIDs lie in the spans from $1
-- to $2. A drop with RESTRICT fails for these objects too.
SELECT CASE WHEN classid = 'pg_class'::regclass AND (SELECT relkind FROM pg_class WHERE oid = objid) <> 'S'
            THEN 0 ELSE classid::bigint << 32 END + objid::bigint,
       pg_describe_object(refclassid, refobjid, 0)
FROM (SELECT * FROM pg_depend WHERE refclassid = 'pg_extension'::regclass OFFSET 0) d
WHERE deptype = 'e' AND objid BETWEEN ($1::oid[])[1] AND ($2::oid[])[cardinality($2::oid[])]
